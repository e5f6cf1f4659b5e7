"""Divides a definition's lines into statements, each of which is one step."""

from __future__ import annotations

import ast
import sys
from typing import Any

from .source import DEFINITIONS, Definition, blocks_of, first_line, last_name

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_WITHS = (ast.With, ast.AsyncWith)
_ASSERTING = ("assert", "raises", "warns")


class Statement:
    """A simple statement or a compound one's header, with any others that share its lines."""

    __slots__ = ("first", "line", "end", "kind", "body", "is_check", "is_inline_loop", "exit", "is_exit", "accesses")

    def __init__(self, first: int, line: int, end: int, kind: type) -> None:
        # Decorators come before the line that a definition is known by.
        self.first = first
        self.line = line
        self.end = end
        self.kind = kind
        self.body: tuple[int, int] | None = None
        self.is_check = False
        # Its body is on the same line, so each report of that line is another pass.
        self.is_inline_loop = False
        # For a `with`: what stands for the call of its `__exit__`, which is no step of its own.
        self.exit: Statement | None = None
        self.is_exit = False
        # Filled in when its function is first recorded step by step.
        self.accesses: Any = None

    def after(self, previous: Statement | None) -> Statement:
        """From Python 3.10, a `with` line is reported again when its block is left."""
        if self.exit is None or self.body is None or previous is None:
            return self
        return self.exit if previous is self.exit or self.body[0] <= previous.line <= self.body[1] else self


def statements_of(definition: Definition, is_test: bool) -> list[tuple[Statement, list[Any]]]:
    """In the order of the source, each with its syntax nodes."""
    node = definition.parse()
    if definition.lambda_node is not None:
        return [(Statement(node.lineno, node.lineno, node.end_lineno, ast.Return), [ast.Return(node.body)])]
    found: list[tuple[Statement, list[Any]]] = []
    _add_block(found, node.body, definition.source.lines, is_test)
    return found


def _add_block(found: list[tuple[Statement, list[Any]]], nodes: list[Any], lines: list[str], is_test: bool) -> None:
    for node in nodes:
        if _is_inert(node):
            continue
        inner = blocks_of(node) if hasattr(node, "body") or hasattr(node, "cases") else []
        first = first_line(node)
        line = getattr(node, "lineno", first)
        end = _header_end(lines, line, inner[0]) if inner else node.end_lineno
        if found and found[-1][0].end >= first:
            statement, shared = found[-1]
            statement.end = max(statement.end, end)
            statement.is_check |= is_test and statement.kind not in (ast.If, *_LOOPS) and _is_assertion(node)
            shared.append(node)
        else:
            statement = Statement(first, line, end, type(node))
            statement.is_check = is_test and _is_assertion(node)
            found.append((statement, [node]))
        if not inner or isinstance(node, DEFINITIONS):
            continue
        if first_line(inner[0]) <= end:
            statement.is_inline_loop = isinstance(node, _LOOPS)
        elif hasattr(node, "body"):
            statement.body = (first_line(inner[0]), node.body[-1].end_lineno)
        if isinstance(node, _WITHS) and statement.body and sys.version_info >= (3, 10):
            statement.exit = Statement(first, line, end, type(node))
            statement.exit.is_exit = True
            statement.exit.is_check = is_test and any(_asserts(item.context_expr) for item in node.items)
        _add_block(found, inner, lines, is_test)


def _header_end(lines: list[str], first: int, inner: Any) -> int:
    line = first_line(inner)
    before = lines[line - 1].encode()[: getattr(inner, "col_offset", 0)]
    if before.strip() and not hasattr(inner, "decorator_list"):
        return line
    line -= 1
    while line > first and lines[line - 1].lstrip()[:1] in ("", "#"):
        line -= 1
    return max(line, first)


def _is_inert(node: Any) -> bool:
    """It compiles to nothing, and must not be taken for a line that did not run."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, (ast.Global, ast.Nonlocal)) or isinstance(node, ast.AnnAssign) and node.value is None


def _is_assertion(node: Any) -> bool:
    return isinstance(node, ast.Assert) or isinstance(node, ast.Expr) and _asserts(node.value)


def _asserts(expression: Any) -> bool:
    return isinstance(expression, ast.Call) and last_name(expression.func).lstrip("_").startswith(_ASSERTING)
