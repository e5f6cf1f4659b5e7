"""A variable, or a chain of attributes and entries, whose value can be looked up without side effects."""

from __future__ import annotations

import ast
from typing import Any, Callable, Mapping

from .shapes import MISSING, attribute, entry, shape_of

Variables = Mapping[str, Any]
# Given a frame's locals and globals.
Lookup = Callable[[Variables, Variables], Any]

LOCAL, GLOBAL, SHARED, ATTRIBUTE, ENTRY = range(5)
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {ast.Add: int.__add__, ast.Sub: int.__sub__, ast.Mult: int.__mul__}


class Path:
    """SHARED is a variable that a nested function and its enclosing call both see."""

    def __init__(self, text: str, kind: int, name: str = "", owner: Path | None = None, key: Lookup | None = None):
        self.text = text
        self.kind = kind
        self.name = name
        self.owner: Any = owner
        self.key: Any = key
        self.get: Lookup = self._lookup()

    def _lookup(self) -> Lookup:
        name, key = self.name, self.key
        if self.kind == GLOBAL:
            return lambda _, outer: outer.get(name, MISSING)
        if self.owner is None:
            return lambda own, _: own.get(name, MISSING)
        get_owner = self.owner.get

        def get_attribute(own: Variables, outer: Variables) -> Any:
            owner = get_owner(own, outer)
            return MISSING if owner is MISSING else attribute(owner, name)[1]

        def get_entry(own: Variables, outer: Variables) -> Any:
            owner = get_owner(own, outer)
            return entry(owner, key(own, outer))[1] if shape_of(owner).reads_items_plainly else MISSING

        return get_attribute if self.kind == ATTRIBUTE else get_entry


def key_lookup(node: Any, path_of: Callable[[Any], Path | None]) -> Lookup | None:
    """For what keys are mostly made of: paths, constants, tuples, `len` and whole-number arithmetic."""
    if type(node).__name__ == "Index":  # Python 3.8
        node = node.value
    if isinstance(node, ast.Constant):
        constant = node.value
        return lambda *_: constant
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return _applied(_arithmetic(int.__sub__), [ast.Constant(0), node.operand], path_of)
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        return _applied(_arithmetic(_ARITHMETIC[type(node.op)]), [node.left, node.right], path_of)
    if isinstance(node, ast.Tuple):
        return _applied(lambda *items: items, node.elts, path_of)
    if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "len" and len(node.args) == 1:
        return _applied(_length, node.args, path_of)
    path = path_of(node)
    return path.get if path else None


def _applied(function: Callable[..., Any], nodes: list[Any], path_of: Callable[[Any], Path | None]) -> Lookup | None:
    parts: list[Any] = [key_lookup(node, path_of) for node in nodes]
    if not all(parts):
        return None

    def get(own: Variables, outer: Variables) -> Any:
        values = [part(own, outer) for part in parts]
        return MISSING if any(value is MISSING for value in values) else function(*values)

    return get


def _arithmetic(operation: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    return lambda left, right: operation(left, right) if type(left) is type(right) is int else MISSING


def _length(value: Any) -> Any:
    return len(value) if id(type(value)) in map(id, (list, tuple, dict, str)) else MISSING
