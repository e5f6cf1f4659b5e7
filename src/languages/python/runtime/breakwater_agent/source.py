"""What a source file's text says about its lines and functions."""

from __future__ import annotations

import ast
import dis
import os
from functools import cached_property, lru_cache
from types import CodeType, FrameType
from typing import Callable, Iterator

from .warning_filters import Ignored

COMPREHENSION_CODE = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_FILENAME = "<source>"
OPTIMIZED = 0x1


def read(file: str) -> Source | None:
    """None if the file is missing or does not compile."""
    try:
        status = os.stat(file)
        return _read(file, status.st_mtime_ns, status.st_size)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


@lru_cache(maxsize=64)
def _read(file: str, _modified: int, _size: int) -> Source:
    # The program's own import gives the warnings.
    with open(file, "rb") as stream, Ignored(module=_FILENAME):
        tree = ast.parse(stream.read(), _FILENAME)
        return Source(tree, compile(tree, _FILENAME, "exec", dont_inherit=True))


def mentions(file: str, words: list[str]) -> bool:
    try:
        with open(file, "rb") as stream:
            content = stream.read()
    except (OSError, ValueError):
        return False
    return all(word.encode() in content for word in words if word.isascii())


def walk(root: ast.AST) -> list[ast.AST]:
    """Outer nodes first. `ast.walk` would import a module into the program."""
    nodes = [root]
    for node in nodes:
        nodes += ast.iter_child_nodes(node)
    return nodes


def is_def(code: CodeType) -> bool:
    """Not a module, a class body, a lambda, a comprehension, or the code that Python 3.14 makes for annotations."""
    return bool(code.co_flags & OPTIMIZED) and code.co_name.isidentifier() and code.co_name != "__annotate__"


def encloses(outer: CodeType, inner: CodeType) -> bool:
    return outer is not inner and any(code is inner for _, code in _nested(outer))


def _nested(code: CodeType, outer: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], CodeType]]:
    yield outer, code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            # Type parameters have a scope of their own, which is no part of a name.
            generic = constant.co_name.startswith("<generic parameters")
            yield from _nested(constant, outer if generic else (*outer, constant.co_name))


class Source:
    def __init__(self, tree: ast.Module, code: CodeType) -> None:
        self._tree = tree
        self._codes = list(_nested(code))

    def code_line_for(self, line: int) -> int | None:
        """The nearest line with code. From within a statement, never one that may run when the statement does not."""
        following = min((start for start in self._code_lines if start >= line), default=None)
        around = self._statements_around(line)
        if following == line or not around:
            return following
        statement, block = around[-1]
        own = [start for start in self._code_lines if _spans(statement, start)]
        if own and following not in own and not hasattr(statement, "body"):
            return min(own)
        return following if following and following <= (block[-1].end_lineno or 0) else None

    def statement_at(self, line: int) -> ast.stmt | None:
        """The innermost that spans this line."""
        return next((statement for statement, _ in reversed(self._statements_around(line))), None)

    def finally_after(self, line: int) -> int | None:
        """The first line of the nearest `finally` block that an exception at this line runs in its own function."""
        for statement, _ in reversed(self._statements_around(line)):
            if isinstance(statement, _FUNCTIONS) or _is_subtest(statement):
                break
            block: list[ast.stmt] = getattr(statement, "finalbody", [])
            if block and line < block[0].lineno:
                return block[0].lineno
        return None

    def functions(self) -> list[tuple[tuple[str, ...], int]]:
        """The qualified name and the first line of each `def`."""
        return [(names, code.co_firstlineno) for names, code in self._codes if is_def(code)]

    def class_at(self, line: int) -> str | None:
        """The innermost class whose body holds this line."""
        classes = (node for node in walk(self._tree) if isinstance(node, ast.ClassDef))
        around = [node for node in classes if node.body[0].lineno <= line <= (node.end_lineno or 0)]
        return around[-1].name if around else None

    def is_definition(self, line: int) -> bool:
        statement = self._statement(line)
        return isinstance(statement, _FUNCTIONS) and statement.body[0].lineno > line

    def repeat_test(self, line: int) -> Callable[[FrameType], bool]:
        """Tells when Python reports this line again within one run of its statement.

        It does so on coming back from a call's later lines, on leaving a `with`, and for each item of a comprehension.
        """
        statement = self._statement(line)
        if statement is None:
            return lambda _frame: False
        whole = isinstance(statement, (ast.With, ast.AsyncWith)) or not hasattr(statement, "body")
        head = statement if whole else getattr(statement, "test", None) or getattr(statement, "iter", None)
        last = getattr(head, "end_lineno", line)
        inlined = head is not None and not isinstance(statement, _LOOPS) and _has_comprehension(head)
        known: dict[CodeType, tuple[set[int], set[int]]] = {}

        def repeats(frame: FrameType) -> bool:
            code = frame.f_code
            if code.co_name in COMPREHENSION_CODE:
                return True
            if last == line and not inlined:
                return False
            entries, returns = known.get(code) or known.setdefault(code, _offsets(code, line, last))
            # A statement may begin on a later line, as in `x = (`. Then every report counts, so that none is lost.
            return bool(entries) and (frame.f_lasti in returns or inlined and frame.f_lasti not in entries)

        return repeats

    @cached_property
    def _code_lines(self) -> set[int]:
        lines = {line for _, code in self._codes for _, line in dis.findlinestarts(code) if line}
        return lines if self._tree.body else set()

    def _statement(self, line: int) -> ast.stmt | None:
        return next((statement for statement, _ in self._statements_around(line) if statement.lineno == line), None)

    def _statements_around(self, line: int) -> list[tuple[ast.stmt, list[ast.stmt]]]:
        """Outermost first, each with the block that it is in."""
        found = []
        nodes: list[ast.AST] = [self._tree]
        for node in nodes:
            for block in (value for _, value in ast.iter_fields(node) if isinstance(value, list)):
                for child in block:
                    if isinstance(child, ast.stmt) and _spans(child, line):
                        found.append((child, block))
                        nodes.append(child)
                        break
                    if type(child).__name__ in ("ExceptHandler", "match_case"):
                        nodes.append(child)
        return found


def _spans(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)


def _is_subtest(statement: ast.stmt) -> bool:
    """Its failure is reported as the `with` ends, before any block around it does."""
    calls = [getattr(item.context_expr, "func", None) for item in getattr(statement, "items", [])]
    return any(getattr(call, "attr", None) in ("subTest", "test") for call in calls)


def _has_comprehension(node: ast.AST) -> bool:
    return any(isinstance(inner, _COMPREHENSIONS) for inner in walk(node))


def _offsets(code: CodeType, line: int, last: int) -> tuple[set[int], set[int]]:
    """Where the code of `line` begins: after other statements, and after its own statement's lines."""
    entries: set[int] = set()
    returns: set[int] = set()
    previous = 0
    for offset, start in dis.findlinestarts(code):
        if start == line:
            (returns if line < previous <= last else entries).add(offset)
        previous = start or previous
    return (entries if code.co_firstlineno != line or code.co_name == "<module>" else set()), returns
