"""An exception as a `TestFailure`."""

from __future__ import annotations

import os
from typing import Any, Callable

MAX_MESSAGE_CHARS = 4000
MAX_FRAMES = 50


def describe_failure(error: BaseException, is_project_file: Callable[[str], bool]) -> dict[str, Any]:
    stack: list[dict[str, Any]] = []
    trace = error.__traceback__
    while trace is not None:
        code = trace.tb_frame.f_code
        if is_project_file(code.co_filename):
            stack.append({"file": _real(code.co_filename), "line": trace.tb_lineno or 0, "function": code.co_name})
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename and error.lineno and is_project_file(error.filename):
        stack.append({"file": _real(error.filename), "line": error.lineno})
    stack.reverse()
    if len(stack) > MAX_FRAMES:
        del stack[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    return {"type": type(error).__name__, "message": _message(error), **details_of(error), "stack": stack}


def details_of(error: BaseException) -> dict[str, str]:
    """The notes that a traceback prints under the message. Hypothesis gives its failing example that way."""
    notes = vars(error).get("__notes__")
    text = "\n".join(note for note in notes if type(note) is str) if type(notes) is list else ""
    return {"details": text[:MAX_MESSAGE_CHARS]} if text else {}


def _real(filename: str) -> str:
    return filename if filename.startswith("<") else os.path.realpath(filename)


def _message(error: BaseException) -> str:
    try:
        return without_colours(str(error)[:MAX_MESSAGE_CHARS])
    except Exception:
        return "<its __str__ failed>"


def without_colours(text: str) -> str:
    """pytest colours log levels, and the differences that it appends to an assertion's message."""
    first, *coloured = text.split("\x1b[")
    return first + "".join(part.partition("m")[2] for part in coloured)
