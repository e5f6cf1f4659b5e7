"""Runs the caller's code in a frame. Evaluations, conditions, records and logs all come through `run`."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from . import frames, scopes, source
from .errors import EXPRESSION_FILE
from .warning_filters import Ignored

_COROUTINE = 0x80
_PRIVATE_NAME = re.compile(r"\b__\w*(?<!__)\b")
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_NEEDS_THE_LOOP = (
    "it waits for the event loop, which is paused, and was cancelled at that wait. "
    "Evaluate `task = asyncio.ensure_future(CALL)`, let the program run past an await, then `task.result()`"
)


class _Compiled(NamedTuple):
    statements: CodeType | None
    result: CodeType | None
    assigns: bool


def run(text: str, frame: FrameType) -> Any:
    """An expression's value. After statements: the last one's value, or what it assigned."""
    compiled = _compile(text, _class_of(frame, text), _receiver_of(frame, text))
    if scopes.is_plain_module(frame):
        return _execute(compiled, frame.f_globals)
    scope = scopes.Scope(frame)
    try:
        return _execute(compiled, scope)
    except NameError as error:
        _explain_uncaptured(error, frame)
        raise
    finally:
        if compiled.assigns:
            scope.store(frame)


def holds(text: str, frame: FrameType) -> bool:
    _check_condition(text)
    return bool(run(text, frame))


@lru_cache(maxsize=256)
def _check_condition(text: str) -> None:
    body = _parse(text).body
    if not body or not isinstance(body[-1], ast.Expr):
        raise SyntaxError("a condition must end in an expression; to compare, write ==", (EXPRESSION_FILE, 1, 1, text))


def _execute(compiled: _Compiled, namespace: dict[str, Any]) -> Any:
    value = None
    for code in (compiled.statements, compiled.result):
        value = code and eval(code, namespace)
        if code and code.co_flags & _COROUTINE:
            value = _finish(value)
    return value


def _finish(coroutine: Any) -> Any:
    """The event loop cannot run, so only what needs no waiting can finish."""
    try:
        while (awaited := coroutine.send(None)) is None:
            pass
    except StopIteration as end:
        return end.value
    if getattr(awaited, "_asyncio_future_blocking", False):
        awaited._asyncio_future_blocking = False  # As a task does. Otherwise the program's own `await` of it fails.
    coroutine.close()
    raise RuntimeError(_NEEDS_THE_LOOP)


def _explain_uncaptured(error: NameError, frame: FrameType) -> None:
    missing = _UNDEFINED.fullmatch(str(error))
    outer = missing and scopes.frame_that_has(missing[1], frame)
    if outer:
        error.args = (f"{error} here, since this function does not use it; the frame of {outer} has it",)


def _class_of(frame: FrameType, text: str) -> str | None:
    return _class_at(frames.file_of(frame), frame.f_lineno) if "__" in text and _PRIVATE_NAME.search(text) else None


@lru_cache(maxsize=256)
def _class_at(file: str, line: int) -> str | None:
    text = source.read(file)
    return text.class_at(line) if text else None


def _receiver_of(frame: FrameType, text: str) -> str | None:
    code = frame.f_code
    return code.co_varnames[0] if "super" in text and "__class__" in code.co_freevars and code.co_argcount else None


def _parse(text: str) -> ast.Module:
    with Ignored(module=EXPRESSION_FILE):
        return ast.parse(text.strip(), EXPRESSION_FILE)


@lru_cache(maxsize=256)
def _compile(text: str, class_name: str | None, receiver: str | None) -> _Compiled:
    tree = _parse_in_class(text, class_name, receiver)
    last = tree.body[-1] if tree.body else None
    shown = None
    if isinstance(last, ast.Expr):
        shown = last.value
        tree.body.pop()
    elif isinstance(last, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and last.value:
        shown = _read_back(_parse_in_class(text, class_name, receiver).body[-1])
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with Ignored(module=EXPRESSION_FILE):
        statements = compile(tree, EXPRESSION_FILE, "exec", flags, dont_inherit=True) if tree.body else None
        result = compile(ast.Expression(shown), EXPRESSION_FILE, "eval", flags, dont_inherit=True) if shown else None
    return _Compiled(statements, result, statements is not None or ":=" in text)


def _parse_in_class(text: str, class_name: str | None, receiver: str | None) -> ast.Module:
    """With what the compiler does inside a class: `__x` is `_Class__x`, and `super()` has its arguments."""
    tree = _parse(text)
    prefix = class_name and class_name.lstrip("_")
    for node in source.walk(tree):
        field = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}.get(type(node))
        if prefix and field and _PRIVATE_NAME.fullmatch(getattr(node, field)):
            setattr(node, field, f"_{prefix}{getattr(node, field)}")
        if receiver and isinstance(node, ast.Call) and getattr(node.func, "id", None) == "super" and not node.args:
            node.args = [ast.Name("__class__", ast.Load()), ast.Name(receiver, ast.Load())]
    return ast.fix_missing_locations(tree)


def _read_back(assignment: Any) -> ast.expr | None:
    """The target of an assignment as an expression, unless reading it would repeat a call."""
    target: ast.expr = assignment.targets[0] if isinstance(assignment, ast.Assign) else assignment.target
    if any(isinstance(node, (ast.Call, ast.Starred)) for node in source.walk(target)):
        return None
    for node in source.walk(target):
        if hasattr(node, "ctx"):
            setattr(node, "ctx", ast.Load())
    return target
