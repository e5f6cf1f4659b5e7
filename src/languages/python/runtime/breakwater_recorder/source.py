"""Finds the definition of a code object in its file."""

from __future__ import annotations

import ast
import gc
import tokenize
from bisect import bisect_left
from types import CodeType
from typing import Any, Iterator

from breakwater_agent.warning_filters import Ignored

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)

_PARSED_AS = "<breakwater>"


def blocks_of(node: Any) -> list[Any]:
    """The statements, handlers and cases directly inside a compound statement."""
    fields = ("body", "handlers", "cases", "orelse", "finalbody")
    return [child for field in fields for child in getattr(node, field, ())]


def walk(node: Any) -> Iterator[Any]:
    """As `ast.walk`, which imports a module each time, and so might find the program's own."""
    yield node
    for child in ast.iter_child_nodes(node):
        yield from walk(child)


def first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    if decorators:
        node = decorators[0]
    # A `case` has no line of its own.
    line: int = node.lineno if hasattr(node, "lineno") else node.pattern.lineno
    return line


def last_name(node: Any) -> str:
    """`c` of `c` or of `a.b.c`."""
    name: str = getattr(node, "attr", None) or getattr(node, "id", "")
    return name


class Definition:
    """A module, class, function or lambda.

    Its syntax tree is parsed again when needed. Keeping the trees of whole files would make each of the program's
    garbage collections many times as long.
    """

    def __init__(self, source: Source, node: Any, outer: Definition | None) -> None:
        self.source = source
        self.outer = outer
        self.is_class = isinstance(node, ast.ClassDef)
        self.name: str = getattr(node, "name", "<lambda>" if outer else "<module>")
        self.line: int = getattr(node, "lineno", 1)
        self.end: int = node.end_lineno if outer else node.body[-1].end_lineno if node.body else 1
        self.is_static = "staticmethod" in map(last_name, getattr(node, "decorator_list", ()))
        self.lambda_node = node if isinstance(node, ast.Lambda) else None
        # Filled in by `variables`.
        self.bound: set[str] | None = None

    def enclosing(self) -> Iterator[Definition]:
        """From itself outwards."""
        definition: Definition | None = self
        while definition is not None:
            yield definition
            definition = definition.outer

    def parse(self) -> Any:
        if self.lambda_node is not None:
            return self.lambda_node
        if self.outer is None:
            return _parse("\n".join(self.source.lines))
        text = "\n".join(self.source.lines[self.line - 1 : self.end]) + "\n\n"
        # What is put before it keeps its lines and columns as they are in the file.
        if text[0] in " \t":
            block: Any = _parse("\n" * (self.line - 2) + "if 1:\n" + text).body[0]
            return block.body[0]
        return _parse("\n" * (self.line - 1) + text).body[0]


class Source:
    def __init__(self, path: str) -> None:
        with tokenize.open(path) as stream:
            text = stream.read()
        self.path = path
        self.lines = text.split("\n")
        self._definitions: dict[tuple[str, int], Definition] = {}
        self._lambdas: dict[int, list[Definition]] = {}
        self._lambda_lines = [number for number, line in enumerate(self.lines, 1) if "lambda" in line]
        with _CollectionPaused():
            self._module = self._index_file(text)

    def find(self, code: CodeType) -> Definition | None:
        """None for a comprehension, and for other code that the compiler or the program made up."""
        name, line = code.co_name, code.co_firstlineno
        if name == "<module>":
            return self._module
        if name == "<lambda>":
            return max(self._lambdas.get(line, ()), key=lambda each: _likeness(each.lambda_node, code), default=None)
        if name.startswith(("<", "__annotate")):
            return None
        # Some decorators give a function's code another name.
        return self._definitions.get((name, line)) or self._definitions.get(("", line))

    def text_of(self, node: Any) -> str:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return " ".join(line.decode(errors="replace").strip() for line in lines)

    def _index_file(self, text: str) -> Definition:
        tree = _parse(text)
        module = Definition(self, tree, None)
        self._index(tree.body, module)
        return module

    def _index(self, nodes: Any, outer: Definition) -> None:
        for node in nodes:
            inner = outer
            if isinstance(node, DEFINITIONS):
                inner = Definition(self, node, outer)
                for key in ((node.name, node.lineno), (node.name, first_line(node)), ("", first_line(node))):
                    self._definitions[key] = inner
            elif isinstance(node, ast.Lambda):
                inner = Definition(self, node, outer)
                self._lambdas.setdefault(node.lineno, []).append(inner)
            if self._may_have_lambda(node):
                self._index(ast.iter_child_nodes(node), inner)
            elif not isinstance(node, ast.expr) and (hasattr(node, "body") or hasattr(node, "cases")):
                self._index(blocks_of(node), inner)

    def _may_have_lambda(self, node: Any) -> bool:
        last = getattr(node, "end_lineno", None)
        if last is None or not self._lambda_lines:
            return bool(self._lambda_lines)
        index = bisect_left(self._lambda_lines, first_line(node))
        return index < len(self._lambda_lines) and self._lambda_lines[index] <= last


class _CollectionPaused:
    """A syntax tree has no cycles, and collecting while it is built takes longer than building it."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()


def _parse(text: str) -> ast.Module:
    # The program's own import gives the warnings.
    with Ignored(module=_PARSED_AS), _CollectionPaused():
        return ast.parse(text, _PARSED_AS)


def _likeness(node: Any, code: CodeType) -> int:
    """Tells lambdas on one line apart, by the names that they use."""
    fields = ("id", "attr", "arg")
    written = {getattr(inner, field) for inner in walk(node) for field in fields if hasattr(inner, field)}
    return -len(written ^ {*code.co_names, *code.co_varnames, *code.co_freevars})
