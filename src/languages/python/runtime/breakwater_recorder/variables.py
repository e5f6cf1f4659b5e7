"""Where each of a function's names lives."""

from __future__ import annotations

import ast
from types import CodeType
from typing import Iterator

from .functions import Function
from .paths import GLOBAL, LOCAL, SHARED, Path
from .source import DEFINITIONS, Definition

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Variables:
    def __init__(self, function: Function) -> None:
        code = function.code
        self.captured = frozenset(code.co_cellvars).intersection(_captured(code))
        self._function = function
        classes = (each for each in function.definition.enclosing() if each.is_class)
        self._class = next((each.name.lstrip("_") for each in classes), "")
        self._own = {*code.co_varnames, *code.co_cellvars}
        if function.is_class:
            self._own = _bound(function.definition)
        self._owners: dict[str, Definition | None] = {}

    def mangled(self, name: str) -> str:
        is_private = self._class and name.startswith("__") and not name.endswith("__")
        return f"_{self._class}{name}" if is_private else name

    def path(self, written: str) -> Path:
        name = self.mangled(written)
        if name in self.captured or name in self._function.code.co_freevars:
            return Path(written, SHARED, name)
        return Path(written, LOCAL if name in self._own and not self._function.is_module else GLOBAL, name)

    def owner(self, name: str) -> Definition | None:
        """The enclosing function whose variable this is."""
        if name not in self._owners:
            functions = (each for each in list(self._function.definition.enclosing())[1:-1] if not each.is_class)
            self._owners[name] = next((each for each in functions if name in _bound(each)), None)
        return self._owners[name]


def _captured(code: CodeType) -> Iterator[str]:
    """By nested functions. A comprehension is part of its statement."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            is_comprehension = inner.co_name.startswith("<") and inner.co_name != "<lambda>"
            yield from _captured(inner) if is_comprehension else inner.co_freevars


def _bound(definition: Definition) -> set[str]:
    if definition.bound is not None:
        return definition.bound
    names: set[str] = set()
    foreign: set[str] = set()
    pending = list(ast.iter_child_nodes(definition.parse()))
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.Nonlocal, ast.Global)):
            foreign.update(node.names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(getattr(node, "name", None), str):
            names.add(getattr(node, "asname", None) or getattr(node, "name").partition(".")[0])
        if not isinstance(node, (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)):
            pending += ast.iter_child_nodes(node)
    definition.bound = names - foreign
    return definition.bound
