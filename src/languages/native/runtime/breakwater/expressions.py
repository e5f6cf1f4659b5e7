"""Evaluates expressions: the paths into containers here, and all else in the debugger."""

from __future__ import annotations

import json
import operator
import re

from .awaits import look_up
from .constants import is_variant_name, spelled_out
from .model import Debugger, Frame, RequestError, Value
from .values import paths
from .values.literals import quote
from .values.paths import Operand
from .values.raw_pointers import mark_result
from .values.reader import LIMITS, READING_SECONDS, Reader
from .values.shapes import Text

STRING = r'"(?:[^"\\]|\\.)*"'
#: A name that begins a path. The other branches skip literals, members and qualified names.
START = re.compile(STRING + r"|'(?:[^'\\]|\\.)'|(?:\.|->|::|\$)\s*\w+|\d\w*|(?P<name>[A-Za-z_]\w*)\b(?!\s*(?:::|\())")
MEMBER = re.compile(r"(?:\.|->)(\w+)\b(?:(\(\))|(?!\s*\())")
TEXT_TEST = re.compile(rf"\s*(==|!=)\s*({STRING})")
#: `== Mode::Fast`, `!= None` or `== Some(3)`, which neither debugger takes.
VARIANT_TEST = re.compile(
    r"\s*(==|!=)\s*(?:\w+::)*(?P<name>[A-Z]\w*)(?P<held>\((?:0|-?[1-9]\d*|true|false)\))?(?=\s*(?:$|&&|\|\||\)))"
)
NUMBER_TEST = re.compile(r"\s*(==|!=|<=|>=|<|>)\s*(0|[1-9]\d*)$")
ASSIGNMENT = re.compile(r"([^=!<>]+?)\s*[-+*/%|&^]?=(?!=)")
OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
PRINTING = ("p", "print", "po", "call", "expr", "display")
OTHER_COMMANDS = ("info", "bt", "backtrace", "ptype", "whatis", "frame", "x", "set")
COMMAND = re.compile(
    rf"(?P<word>{'|'.join(PRINTING + OTHER_COMMANDS)})(?P<format>/\w+)?"
    r"(?:\s+|(?<=bt)$)(?![=<>?|^%/+])(?P<rest>.*)",
    re.S,
)
#: No expression has one name after another, but for Rust's casts.
NAME_FIRST = re.compile(r"(?!as\b)\w")
#: What precedes a name whose value is not read.
PLACE_ONLY = re.compile(r"((?<!&)&|\bsizeof)[\s(]*$")
#: In C these are macros, which debug information leaves out.
CONSTANTS = {"NULL": "0", "true": "(1==1)", "false": "(1==0)"}


class Evaluator:
    def __init__(self, debugger: Debugger, frame: Frame, timeout_ms: int = 5000, wants_place: bool = False) -> None:
        """With `wants_place`, only where a variable is matters, so it need not be set."""
        self._wants_place = wants_place
        self._frame = frame
        self._seconds = timeout_ms / 1000
        self.reader = Reader(debugger, frame.is_rust(), max(self._seconds, READING_SECONDS))

    def evaluate(self, expression: str) -> Operand:
        text = self._without_command(expression.strip().rstrip(";"))
        rewritten, done = "", 0
        for match in START.finditer(text):
            name, start = match.group("name"), match.start()
            if not name or start < done:
                continue
            root = None if name in CONSTANTS else look_up(self._frame, name)
            if root is None:
                spelled = CONSTANTS.get(name) or spelled_out(self._frame.place()[0] or "", name) or name
                if name == text and re.fullmatch(r'"[^"\\]*"', spelled):
                    return spelled[1:-1]
                rewritten, done = rewritten + text[done:start] + spelled, match.end()
                continue
            self._require_set(name, text[:start])
            result, end, opaque = self._follow(mark_result(self._frame, name, root), text, match.end())
            if start == 0 and end == len(text):
                return result
            comparison = NUMBER_TEST.match(text, end) if start == 0 else None
            number = _whole_number(result) if comparison else None
            if comparison and number is not None:
                # The commonest condition, without the milliseconds that LLDB's compiler takes.
                return bool(OPERATORS[comparison.group(1)](number, int(comparison.group(2))))
            if opaque:
                rewritten, done = rewritten + text[done:start] + _spell(result), end
        value = mark_result(self._frame, text, self._frame.evaluate(rewritten + text[done:], self._seconds))
        assigned = ASSIGNMENT.match(text)
        # In Rust an assignment has no value, but the caller wants to see that it took.
        return self.evaluate(assigned.group(1)) if assigned and self.reader.is_rust else value

    def line(self, expression: str) -> str:
        result = self.evaluate(expression)
        return self.reader.line(result) if isinstance(result, Value) else json.dumps(result)

    def test(self, expression: str) -> bool:
        result = self.evaluate(expression)
        if not isinstance(result, Value):
            return bool(result)
        if result.kind in ("int", "char", "bool", "pointer"):
            return result.integer() != 0
        raise RequestError(f"{expression} is {self.reader.line(result)}, which is neither true nor false.")

    def _require_set(self, name: str, before: str) -> None:
        declared_at = None if self._wants_place or PLACE_ONLY.search(before) else self._frame.declaration_line(name)
        if declared_at and not self._frame.has_declared(declared_at):
            raise RequestError(f"{name} is not set yet: its declaration, at line {declared_at}, has not run.", "name")

    def _without_command(self, text: str) -> str:
        """Those who know a debugger write its commands. The program may have a variable of the same name."""
        command = COMMAND.match(text)
        if not command or (self._frame.lookup(command["word"]) and not NAME_FIRST.match(command["rest"])):
            return text
        if command["word"] not in PRINTING:
            raise RequestError(
                f"{command['word']} is a debugger's command, and this takes an expression, such as a variable's name. "
                "The inspect tool has the stack, variables, threads, memory and disassembly.",
                "syntax",
            )
        if command["format"]:
            raise RequestError(f"Formats are not taken. Give the expression alone: {command['rest']}", "syntax")
        return command["rest"]

    def _follow(self, root: Value, text: str, at: int) -> tuple[Operand, int, bool]:
        """The end of the path, where its text ends, and whether the debugger could not have followed it."""
        current: Operand = root
        opaque = False
        while isinstance(current, Value):
            step = self._step(current, text, at)
            if step is None:
                break
            plain_field = not self.reader.is_rust and text[step[1] - 1] not in ')]"'
            opaque = opaque or not plain_field or current.canonical.startswith("std::")
            current, at = step
        if self.reader.is_rust and isinstance(current, Value) and current.kind in ("int", "bool"):
            opaque = True  # LLDB reads Rust as C++, and may pick a shadowed variable.
        return current, at, opaque

    def _step(self, value: Value, text: str, at: int) -> tuple[Operand, int] | None:
        member, comparison = MEMBER.match(text, at), TEXT_TEST.match(text, at)
        found: Operand | None = None
        if member:
            found = (paths.call if member.group(2) else paths.member)(self.reader, value, member.group(1))
            at = member.end()
        elif comparison:
            shape = self.reader.shape(value)
            if isinstance(shape, Text):
                same = self.reader.text(shape, 0, LIMITS["textPage"])[0] == json.loads(comparison.group(2))
                found, at = same == (comparison.group(1) == "=="), comparison.end()
        elif self.reader.is_rust and VARIANT_TEST.match(text, at):
            return self._is_variant(value, text, at)
        elif text.startswith("[", at) and (self.reader.is_rust or value.kind == "struct"):
            end = _closing_bracket(text, at)
            found, at = paths.element(self.reader, value, self._key(text[at + 1 : end].strip())), end + 1
        return None if found is None else (found, at)

    def _is_variant(self, value: Value, text: str, at: int) -> tuple[bool, int] | None:
        test, file = VARIANT_TEST.match(text, at), self._frame.place()[0] or ""
        value = self.reader.unwrap(value)
        line = self.reader.line(value)
        is_enum = bool(value.variant()) if value.kind == "struct" else value.kind == "other" and line[0].isupper()
        if not test or not is_enum or not is_variant_name(file, test["name"]):
            return None
        return (line == test["name"] + (test["held"] or "")) == (test[1] == "=="), test.end()

    def _key(self, text: str) -> Operand:
        return json.loads(text) if re.fullmatch(rf"{STRING}|0|[1-9]\d*", text) else self.evaluate(text)


def _whole_number(operand: Operand) -> int | None:
    if isinstance(operand, Value):
        return operand.integer() if operand.kind in ("int", "char") else None
    return operand if isinstance(operand, int) else None


def _spell(operand: Operand) -> str:
    if isinstance(operand, Value):
        return operand.expression()
    if isinstance(operand, bool):
        return CONSTANTS["true" if operand else "false"]
    return quote(operand) if isinstance(operand, str) else str(operand)


def _closing_bracket(text: str, start: int) -> int:
    depth = 0
    for match in re.compile(rf"{STRING}|[\[\]]").finditer(text, start):
        depth += {"[": 1, "]": -1}.get(match.group(), 0)
        if depth == 0:
            return match.start()
    raise RequestError(f"A ] is missing in {text}.")
