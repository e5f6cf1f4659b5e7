"""Whose code a frame runs, and how the worker sees it."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from functools import lru_cache
from opcode import opname
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Iterator, List, Tuple

from .channel import Message

# A frame with its line, which for a traceback is not the frame's own any more. Stacks are innermost first.
Position = Tuple[FrameType, int]
Stack = List[Position]

_AGENT = os.path.dirname(os.path.dirname(__file__)) + os.sep
# After an attach by port, the package that holds pydevd: .../debugpy/_vendored/pydevd/pydevd.py
_PYDEVD: str = getattr(sys.modules.get("pydevd"), "__file__", "")
_DEBUGPY = os.path.realpath(_PYDEVD).rpartition("_vendored")[0] or _AGENT
_CYTHON_SOURCES = ("_pydevd_", "<stringsource>", "stringsource")
_STANDARD = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_PACKAGE_FOLDERS = {"site-packages", "dist-packages", "__pypackages__"}
_SCRIPTS = os.path.realpath(os.path.join(sys.prefix, "Scripts" if sys.platform == "win32" else "bin"))
_MAIN_WITHOUT_FILE = ("<string>", "<stdin>")
_FROZEN = "<frozen "
# How the name of a frame that stands for a doctest's example begins.
DOCTEST = "<doctest "


@lru_cache(maxsize=None)
def real_path(filename: str) -> str:
    """Also of a standard module that is built into the interpreter, unless it is part of the import system."""
    if filename.startswith(_FROZEN) and "import" not in filename:
        return _STANDARD + filename[len(_FROZEN) : -1].replace(".", os.sep) + ".py"
    try:
        return filename if filename.startswith("<") else os.path.realpath(filename)
    except (OSError, ValueError):
        return filename  # The working folder is gone, or `compile` was given a name that is no path.


@lru_cache(maxsize=None)
def is_debugger_file(filename: str) -> bool:
    return filename.startswith((_AGENT, *_CYTHON_SOURCES)) or real_path(filename).startswith(_DEBUGPY)


@lru_cache(maxsize=None)
def is_library_file(filename: str) -> bool:
    path = real_path(filename)
    if path.startswith(("<", _STANDARD)) or filename.startswith(_STANDARD) or is_debugger_file(filename):
        return True
    return _is_console_script(path) or not _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


def may_be_user_file(filename: str) -> bool:
    return filename in _MAIN_WITHOUT_FILE or not is_library_file(filename)


def _is_console_script(path: str) -> bool:
    folder = os.path.dirname(path)
    # On Windows it is an archive within an .exe.
    if folder.endswith(".exe"):
        return os.path.dirname(folder) == _SCRIPTS
    return not path.endswith(".py") and folder == _SCRIPTS


def command_name(script: str) -> str:
    """`pytest`, also for what `sys.argv[0]` is on Windows: `pytest.exe`, or `pytest.exe/__main__.py`."""
    return os.path.basename(script.partition(".exe" + os.sep)[0]).partition(".exe")[0]


def is_library(frame: FrameType) -> bool:
    filename = frame.f_code.co_filename
    if filename in _MAIN_WITHOUT_FILE:
        # Generated code, such as a dataclass's methods, goes by the same name as the text of `python -c`.
        return frame.f_globals.get("__name__") != "__main__" or "__file__" in frame.f_globals and filename != "<stdin>"
    return is_library_file(filename)


def has_source(frame: FrameType) -> bool:
    """False for the debugger, the import system and generated code, where no step should end."""
    filename = frame.f_code.co_filename
    return not is_library(frame) or not (is_debugger_file(filename) or real_path(filename).startswith("<"))


def is_debugger_error(error: BaseException) -> bool:
    """Whether it came about in the debugger, or in standard modules that the debugger called."""
    return all(is_standard_file(frame.f_code.co_filename) for frame, _ in stack_of(error.__traceback__))


def is_standard_file(filename: str) -> bool:
    path = real_path(filename)
    return path.startswith(_STANDARD) and _PACKAGE_FOLDERS.isdisjoint(path.split(os.sep))


def loaded_files() -> Iterator[str]:
    for module in list(sys.modules.values()):
        # Not by attribute, which would load a lazy module.
        if issubclass(type(module), ModuleType):
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                yield file


def outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def tops() -> dict[int, FrameType]:
    """Each thread's innermost frame.

    For this thread, the innermost that is not the debugger's: a frame that holds itself would keep all its callers'
    variables alive until a garbage collection.
    """
    found = sys._current_frames()
    own: FrameType | None = found.pop(get_ident())
    while own is not None and is_debugger_file(own.f_code.co_filename):
        own = own.f_back
    return found if own is None else {**found, get_ident(): own}


def of_all_threads() -> Iterator[FrameType]:
    for top in tops().values():
        yield from outwards(top)


def innermost_user(frame: FrameType | None) -> FrameType | None:
    return next((outer for outer in outwards(frame) if not is_library(outer)), None)


def innermost_user_position(stack: Stack) -> Position | None:
    return next((position for position in stack if not is_library(position[0])), None)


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


def instruction(frame: FrameType) -> str:
    return opname[frame.f_code.co_code[frame.f_lasti]]


def line_at(code: CodeType, offset: int) -> int | None:
    """From Python 3.10."""
    return next((line for start, end, line in getattr(code, "co_lines")() if start <= offset < end), None)


def file_of(frame: FrameType) -> str:
    return real_path(frame.f_code.co_filename)


def describe(position: Position) -> Message:
    frame, line = position
    place = {"function": frame.f_code.co_name, "file": file_of(frame), "line": line or 0}
    return {**place, "library": is_library(frame)}
