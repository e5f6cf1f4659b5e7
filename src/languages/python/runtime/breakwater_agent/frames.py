"""Whose code a frame runs, and how the worker sees it."""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from types import FrameType, TracebackType
from typing import Iterator, List, Tuple

from .channel import Message

# A frame with its line, which for a traceback is not the frame's own any more. Stacks are innermost first.
Position = Tuple[FrameType, int]
Stack = List[Position]

_AGENT = os.path.dirname(os.path.dirname(__file__)) + os.sep
# The package that holds pydevd: .../debugpy/_vendored/pydevd/pydevd.py
_DEBUGPY = os.path.realpath(sys.modules["pydevd"].__file__ or "").rpartition("_vendored")[0] or _AGENT
_CYTHON_SOURCES = ("_pydevd_", "<stringsource>", "stringsource")
_STANDARD = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_PACKAGE_FOLDERS = {"site-packages", "dist-packages", "__pypackages__"}
_MAIN_WITHOUT_FILE = ("<string>", "<stdin>")


@lru_cache(maxsize=None)
def real_path(filename: str) -> str:
    return filename if filename.startswith("<") else os.path.realpath(filename)


@lru_cache(maxsize=None)
def is_debugger_file(filename: str) -> bool:
    return filename.startswith((_AGENT, *_CYTHON_SOURCES)) or real_path(filename).startswith(_DEBUGPY)


@lru_cache(maxsize=None)
def is_library_file(filename: str) -> bool:
    path = real_path(filename)
    if path.startswith(("<", _STANDARD)) or filename.startswith(_STANDARD) or is_debugger_file(filename):
        return True
    return _is_console_script(path) or not _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


def _is_console_script(path: str) -> bool:
    folder = os.path.dirname(path)
    return not path.endswith(".py") and folder == os.path.realpath(os.path.join(sys.prefix, "bin"))


def is_library(frame: FrameType) -> bool:
    filename = frame.f_code.co_filename
    if filename in _MAIN_WITHOUT_FILE:
        # Generated code, such as a dataclass's methods, goes by the same name as the text of `python -c`.
        return frame.f_globals.get("__name__") != "__main__" or "__file__" in frame.f_globals and filename != "<stdin>"
    return is_library_file(filename)


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def innermost_user(frame: FrameType | None) -> FrameType | None:
    return next((outer for outer in outwards(frame) if not is_library(outer)), None)


def stack_from(frame: FrameType | None) -> Stack:
    return _visible([(outer, outer.f_lineno) for outer in outwards(frame)])


def stack_of(traceback: TracebackType | None) -> Stack:
    """The frames that an exception has passed through."""
    passed = []
    while traceback is not None:
        passed.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    return _visible(passed[::-1])


def _visible(stack: Stack) -> Stack:
    return [position for position in stack if not is_debugger_file(position[0].f_code.co_filename)]


def file_of(frame: FrameType) -> str:
    filename = frame.f_code.co_filename
    if filename.startswith("<frozen ") and "importlib" not in filename:
        filename = frame.f_globals.get("__file__", filename)
    return real_path(filename)


def describe(position: Position) -> Message:
    frame, line = position
    return {"function": frame.f_code.co_name, "file": file_of(frame), "line": line or 0, "library": is_library(frame)}
