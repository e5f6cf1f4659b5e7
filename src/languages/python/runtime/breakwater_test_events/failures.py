"""An exception as a `TestFailure`."""

from __future__ import annotations

import os
from typing import Any, Callable

MAX_MESSAGE_CHARS = 4000
MAX_FRAMES = 50
MAX_CAUSES = 8


def describe_failure(error: BaseException, is_project_file: Callable[[str], bool]) -> dict[str, Any]:
    if type(error).__module__ in ("doctest", "_pytest.doctest"):
        described = _describe_example(vars(error), is_project_file)
        if described:
            return described
    causes = [_describe_cause(cause, is_project_file) for cause in all_causes(error)]
    details = "\n".join([*details_of(error).values(), *causes])
    failure = {"type": type(error).__name__, "message": _message(error), "stack": _stack(error, is_project_file)}
    return {**failure, "details": details} if details else failure


def _describe_example(fields: dict[str, Any], is_project_file: Callable[[str], bool]) -> dict[str, Any] | None:
    """The errors that pytest gets from doctest name the doctest, and keep what went wrong in their fields."""
    if fields.get("failures"):
        return describe_failure(fields["failures"][0], is_project_file)
    if "example" not in fields:
        return None
    test, example = fields["test"], fields["example"]
    if "exc_info" in fields:
        failure = describe_failure(fields["exc_info"][1], is_project_file)
    else:
        sides = {"expected": example.want.rstrip("\n"), "actual": fields["got"].rstrip("\n")}
        failure = {"type": "DocTestFailure", "message": f"wrong output from {example.source.strip()}", "stack": [], **sides}
    if test.filename and test.lineno is not None:
        failure["stack"].append({"file": _real(test.filename), "line": test.lineno + example.lineno + 1})
    return failure


def _describe_cause(cause: BaseException, is_project_file: Callable[[str], bool]) -> str:
    places = [f" ({os.path.basename(each['file'])}:{each['line']})" for each in _stack(cause, is_project_file)[:1]]
    return f"caused by {type(cause).__name__}: {_message(cause)}{''.join(places)}"


def all_causes(error: BaseException) -> list[BaseException]:
    """Chained exceptions and the members of groups, nearest first."""
    found: list[BaseException] = []
    pending, seen = _causes_of(error), {id(error)}
    while pending and len(found) < MAX_CAUSES:
        cause = pending.pop(0)
        if id(cause) not in seen:
            seen.add(id(cause))
            found.append(cause)
            pending += _causes_of(cause)
    return found


def _causes_of(error: BaseException) -> list[BaseException]:
    if any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
        return list(getattr(error, "exceptions"))
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    return [] if cause is None else [cause]


def _stack(error: BaseException, is_project_file: Callable[[str], bool]) -> list[dict[str, Any]]:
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
    return stack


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
