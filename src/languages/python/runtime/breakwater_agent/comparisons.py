"""The two sides of a failed assertion, written so that the first difference in the text is a real one."""

from __future__ import annotations

import ast
import re
from types import FrameType
from typing import Any

from . import frames, source
from .channel import Message
from .values import WHOLE_CHARS, Renderer

_EXPECTED = re.compile("expect|want|approx", re.IGNORECASE)
_LITERAL_PARTS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.unaryop, ast.expr_context)
_MAX_DEPTH = 20


def sides(renderer: Renderer, left: object, right: object, frame: FrameType, line: int) -> Message:
    """By convention the expected value is on the right, unless the source shows otherwise."""
    text = source.read(frames.file_of(frame))
    statement = text.statement_at(line) if text else None
    if isinstance(statement, ast.Assert) and not _requires_comparison(statement.test):
        return {}
    operands = _operands(statement)
    is_reversed = len(operands) == 2 and _is_expectation(operands[0]) and not _is_expectation(operands[1])
    actual, expected = (right, left) if is_reversed else (left, right)
    actual_text = renderer.line(_ordered_like(actual, expected), WHOLE_CHARS)
    expected_text = renderer.line(expected, WHOLE_CHARS)
    return {"actual": actual_text, "expected": expected_text} if actual_text != expected_text else {}


def _requires_comparison(test: ast.expr) -> bool:
    """In `assert f(a == b)` or `assert c or a == b`, nobody expects that `a` is `b`."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return all(map(_requires_comparison, test.values))
    return isinstance(test, ast.Compare)


def _operands(statement: ast.stmt | None) -> list[ast.expr]:
    if isinstance(statement, ast.Assert) and isinstance(statement.test, ast.Compare):
        return [statement.test.left, *statement.test.comparators]
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return statement.value.args[:2]
    return []


def _is_expectation(node: ast.expr) -> bool:
    named = node.func if isinstance(node, ast.Call) else node
    name = getattr(named, "id", None) or getattr(named, "attr", "")
    holds_approx = any("approx" in (getattr(part, "id", None), getattr(part, "attr", None)) for part in source.walk(node))
    return bool(_EXPECTED.search(name)) or holds_approx or all(isinstance(part, _LITERAL_PARTS) for part in source.walk(node))


def _ordered_like(value: Any, model: Any, depth: int = 0) -> object:
    """The order of a dictionary's keys is no difference."""
    if type(value) is not type(model) or depth > _MAX_DEPTH:
        return value
    if type(value) is dict:
        shared = {key: _ordered_like(value[key], item, depth + 1) for key, item in model.items() if key in value}
        return {**shared, **{key: item for key, item in value.items() if key not in shared}}
    if type(value) is list:
        return [_ordered_like(item, other, depth + 1) for item, other in zip(value, model)] + value[len(model) :]
    return value
