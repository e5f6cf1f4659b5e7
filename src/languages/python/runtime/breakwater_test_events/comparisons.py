"""The two sides of an assertion that failed."""

from __future__ import annotations

import ast
from types import FrameType
from typing import Any, Callable, Dict

from breakwater_agent import source

# A report does the cutting, once it has found where the two differ.
_MAX_CHARS = 100_000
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
        actual, expected = repr(left)[:_MAX_CHARS], repr(right)[:_MAX_CHARS]
    except ValueError:
        return {}  # An integer with more digits than Python will print.
    return {"actual": actual, "expected": expected} if actual != expected else {}


def compared_in_traceback(error: BaseException, compare: Compare) -> dict[str, Any]:
    """Read from the frame of the `assertEqual` or the `assert` that raised the error."""
    trace = error.__traceback__ if isinstance(error, AssertionError) else None
    while trace is not None and trace.tb_next is not None:
        callee = trace.tb_next.tb_frame
        if callee.f_globals.get("__name__") == "unittest.case" and callee.f_code.co_name in _UNITTEST_METHODS:
            sides = [callee.f_locals[name] for name in callee.f_code.co_varnames[1:3] if name in callee.f_locals]
            break
        trace = trace.tb_next
    else:
        sides = _sides_of_assert(trace.tb_frame, trace.tb_lineno) if trace else []
    return compare(sides[0], sides[1], trace.tb_frame, trace.tb_lineno) if trace and len(sides) == 2 else {}


def _sides_of_assert(frame: FrameType, line: int) -> list[object]:
    """Of `assert a == b`, those that are local variables or constants: only they can be read without running code."""
    text = source.read(frame.f_code.co_filename)
    # A `finally` block has run since, and may have changed them.
    statement = text.statement_at(line) if text and text.finally_after(line) is None else None
    test = statement.test if isinstance(statement, ast.Assert) else None
    if not isinstance(test, ast.Compare) or [type(operator) for operator in test.ops] != [ast.Eq]:
        return []
    sides: list[object] = []
    for node in (test.left, *test.comparators):
        if isinstance(node, ast.Constant):
            sides.append(node.value)
        elif isinstance(node, ast.Name) and node.id in frame.f_locals:
            sides.append(frame.f_locals[node.id])
    return sides
