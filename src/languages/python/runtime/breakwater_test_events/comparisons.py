"""The two sides of an assertion that failed."""

from __future__ import annotations

from types import FrameType
from typing import Any, Callable, Dict

_MAX_CHARS = 1000
_UNITTEST_METHODS = {
    "assertIs",
    *(f"assert{kind}Equal" for kind in ("", "Almost", "Dict", "List", "MultiLine", "Sequence", "Tuple")),
}

# Given the left side, the right side and the asserting frame with its line, it gives `actual` and `expected`, or nothing.
Compare = Callable[[object, object, FrameType, int], Dict[str, Any]]


def compare_scalars(left: object, right: object, _frame: FrameType, _line: int) -> dict[str, Any]:
    """By both runners' convention the expected value is on the right. It runs none of the program's code."""
    if not all(id(type(side)) in map(id, (str, bytes, float, bool, int)) for side in (left, right)):
        return {}
    try:
        return {"actual": repr(left)[:_MAX_CHARS], "expected": repr(right)[:_MAX_CHARS]}
    except ValueError:
        return {}  # An integer with more digits than Python will print.


def compared_by_unittest(error: BaseException, compare: Compare) -> dict[str, Any]:
    """Read from the frame of the `assertEqual` that raised the error."""
    trace = error.__traceback__ if isinstance(error, AssertionError) else None
    while trace is not None and trace.tb_next is not None:
        callee = trace.tb_next.tb_frame
        if callee.f_globals.get("__name__") == "unittest.case" and callee.f_code.co_name in _UNITTEST_METHODS:
            sides = [callee.f_locals[name] for name in callee.f_code.co_varnames[1:3] if name in callee.f_locals]
            return compare(sides[0], sides[1], trace.tb_frame, trace.tb_lineno) if len(sides) == 2 else {}
        trace = trace.tb_next
    return {}
