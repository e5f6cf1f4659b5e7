"""A function of the project, as the statements that its lines belong to."""

from __future__ import annotations

import ast
from opcode import opmap
from types import CodeType, FrameType
from typing import Any

from .source import Definition
from .statements import statements_of

_VARARGS, _VARKEYWORDS, _GENERATOR, _COROUTINE, _ASYNC_GENERATOR = 0x4, 0x8, 0x20, 0x80, 0x200
RESUMABLE = _GENERATOR | _COROUTINE | _ASYNC_GENERATOR


def _opcodes(*names: str) -> frozenset[int]:
    return frozenset(opmap[name] for name in names if name in opmap)


_RETURNS = _opcodes("RETURN_VALUE", "RETURN_CONST")
_YIELDS = _opcodes("YIELD_VALUE", "RESUME")
_YIELD_FROM = _opcodes("YIELD_FROM")
_END_ASYNC_FOR = _opcodes("END_ASYNC_FOR")
_ITERATIONS = _opcodes("FOR_ITER", "END_FOR", "SEND", "END_SEND", "YIELD_FROM", "CLEANUP_THROW", "END_ASYNC_FOR")


class Function:
    def __init__(self, number: int, code: CodeType, definition: Definition, is_test: bool) -> None:
        self.number = number
        self.code = code
        self.definition = definition
        self.is_test = is_test
        self.is_module = definition.outer is None
        self.is_class = definition.is_class
        self.is_resumable = bool(code.co_flags & RESUMABLE)
        self.is_generator = bool(code.co_flags & _GENERATOR)
        self.is_async_generator = bool(code.co_flags & _ASYNC_GENERATOR)
        self.shares_variables = bool(code.co_cellvars or code.co_freevars)
        self.parameters = _parameters(code)
        self.is_main = False
        self.statements = [statement for statement, _ in statements_of(definition, is_test)]
        self.statement_at = {line: each for each in self.statements for line in range(each.first, each.end + 1)}
        # Filled in by the pass that first needs them.
        self.entry: Any = None
        self.variables: Any = None
        self.is_prepared = False
        self._bytecode = code.co_code

    @property
    def is_import(self) -> bool:
        if self.is_class:
            # A class that a function declares is part of what that function does.
            return all(each.is_class or each.outer is None for each in self.definition.enclosing())
        return self.is_module and not self.is_main

    def describe(self) -> dict[str, Any]:
        """As a `RecordedFunction`."""
        definition, outer = self.definition, self.definition.outer
        is_method = outer is not None and outer.is_class and not self.is_class and definition.lambda_node is None
        described: dict[str, Any] = {
            "name": f"{outer.name}.{definition.name}" if outer and is_method else definition.name,
            "file": definition.source.path,
            "line": definition.line,
            "end": definition.end,
        }
        if self.is_class and not self.is_import:
            described["name"] = f"<class {definition.name}>"
        if definition.lambda_node is not None:
            described["column"] = definition.lambda_node.col_offset
        if self.is_main or self.is_import:
            described["kind"] = "main" if self.is_main else "import"
        if self.is_test:
            described["test"] = True
        if is_method and self.code.co_argcount and not definition.is_static:
            described["receiver"] = self.parameters[0]
        return described

    def is_returning(self, frame: FrameType) -> bool:
        """Python reports a return, a suspension and an escaping exception alike."""
        return self._bytecode[frame.f_lasti] in _RETURNS

    def is_at_yield(self, frame: FrameType) -> bool:
        offset, bytecode = frame.f_lasti, self._bytecode
        # Before 3.11, a frame that waits in YIELD_FROM points at the instruction before it.
        waits = offset + 2 < len(bytecode) and bytecode[offset + 2] in _YIELD_FROM
        return self.is_resumable and (waits or bytecode[offset] in _YIELDS)

    def is_leaving_async_for(self, frame: FrameType) -> bool:
        """Python 3.9 reports that as another pass of the loop's last line."""
        return self._bytecode[frame.f_lasti] in _END_ASYNC_FOR

    def is_end_of_iteration(self, frame: FrameType, kind: type) -> bool:
        """Python reports the end of a loop or of an `await` as an exception."""
        if kind is StopAsyncIteration:
            statement = self.statement_at.get(frame.f_lineno)
            return statement is not None and statement.kind is ast.AsyncFor
        return kind is StopIteration and self._bytecode[frame.f_lasti] in _ITERATIONS


def _parameters(code: CodeType) -> tuple[str, ...]:
    """In the order of the signature."""
    names, positional = code.co_varnames, code.co_argcount
    named = positional + code.co_kwonlyargcount
    starred = named + bool(code.co_flags & _VARARGS)
    last = starred + bool(code.co_flags & _VARKEYWORDS)
    return names[:positional] + names[named:starred] + names[positional:named] + names[starred:last]
