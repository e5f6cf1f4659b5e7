"""A frame's variables, and running code among them."""

from __future__ import annotations

import ast
import sys
from functools import lru_cache
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

_VARARGS, _VARKEYWORDS = 0x4, 0x8
_DEFINITIONS = (ModuleType, FunctionType, BuiltinFunctionType, type)
_FILENAME = "<expression>"


def arguments(frame: FrameType) -> list[tuple[str, object]]:
    code = frame.f_code
    count = (
        code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & _VARARGS) + bool(code.co_flags & _VARKEYWORDS)
    )
    values = frame.f_locals
    return [(name, values[name]) for name in code.co_varnames[:count] if name in values and name.isidentifier()]


def variables(frame: FrameType, scope: str) -> list[tuple[str, object]]:
    """Without what the compiler and pytest add, and, in a module, without its imports and definitions."""
    names = frame.f_globals if scope == "globals" else frame.f_locals
    in_module = names is frame.f_globals
    return [
        (name, value)
        for name, value in list(names.items())
        if isinstance(name, str)
        and name.isidentifier()
        and not (name.startswith("__") and name.endswith("__"))
        and not (in_module and _is_definition(type(value)))
    ]


def _is_definition(kind: type) -> bool:
    return issubclass(kind, _DEFINITIONS) or kind.__module__ in ("typing", "__future__")


def run(text: str, frame: FrameType, expression_only: bool = False) -> Any:
    """An expression's value. After statements: the last one's value, or what it assigned."""
    statements, result, plain = _compile(text, expression_only)
    if plain and result:
        return eval(result, frame.f_globals, frame.f_locals)
    # Lambdas and comprehensions see only globals, so a function's locals have to pass for globals.
    local = frame.f_locals
    scope = frame.f_globals if local is frame.f_globals else {**frame.f_globals, **local}
    before = dict(scope)
    try:
        if statements:
            exec(statements, scope)
        return eval(result, scope) if result else None
    finally:
        if scope is not frame.f_globals:
            _store(
                frame, {name: value for name, value in scope.items() if name not in before or before[name] is not value}
            )


def _store(frame: FrameType, changed: dict[str, object]) -> None:
    if not changed:
        return
    code = frame.f_code
    local = frame.f_locals
    own = {*local, *code.co_varnames, *code.co_cellvars, *code.co_freevars}
    for name, value in changed.items():
        (local if name in own or name not in frame.f_globals else frame.f_globals)[name] = value
    if sys.version_info < (3, 13):  # Before that, f_locals is a copy.
        import ctypes

        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


@lru_cache(maxsize=256)
def _compile(text: str, expression_only: bool) -> tuple[CodeType | None, CodeType | None, bool]:
    """The statements, the result, and whether it is all one expression that neither binds nor nests."""
    try:
        code = compile(text.strip(), _FILENAME, "eval", dont_inherit=True)
        return None, code, ":=" not in text and not any(isinstance(constant, CodeType) for constant in code.co_consts)
    except SyntaxError:
        if expression_only:
            raise
    tree = ast.parse(text.strip(), _FILENAME)
    last = tree.body[-1] if tree.body else None
    shown = None
    if isinstance(last, ast.Expr):
        shown = last.value
        tree.body.pop()
    elif isinstance(last, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and last.value:
        # The target is read back, unless that would repeat a call.
        target = last.targets[0] if isinstance(last, ast.Assign) else last.target
        if not any(isinstance(node, (ast.Call, ast.Starred)) for node in ast.walk(target)):
            shown = _as_load(target)
    result = compile(ast.Expression(shown), _FILENAME, "eval", dont_inherit=True) if shown else None
    return compile(tree, _FILENAME, "exec", dont_inherit=True), result, False


def _as_load(target: ast.expr) -> ast.expr:
    from copy import deepcopy

    loaded = deepcopy(target)
    for node in ast.walk(loaded):
        if hasattr(node, "ctx"):
            setattr(node, "ctx", ast.Load())
    return loaded
