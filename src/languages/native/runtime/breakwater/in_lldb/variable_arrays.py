"""GCC gives a variable-length array's bound as an expression, whose size in bytes LLDB 19 takes for the bound."""

from __future__ import annotations

import linecache
import re

import lldb

from ..model import RequestError, Value
from .values import LldbValue

#: No such expression is longer, so any greater length is a true one.
MAX_MISTAKEN = 16
#: Where a size is taken, which is known without running.
SIZE_OF = re.compile(r"\b(?:sizeof|[A-Z_]*(?:SIZE|LEN|COUNT)[A-Z_]*(?=\s*\())\s*\(?[^)]*")


class VariableArray(LldbValue):
    """Or a pointer to one. Its type has no lengths, as it has from Clang."""

    def __init__(self, value: lldb.SBValue) -> None:
        super().__init__(value)
        self.canonical = _without_lengths(self.canonical)

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return _without_lengths(super().type_name)

    def target(self) -> Value | None:
        return VariableArray(self._value.Dereference()) if self.kind == "pointer" else super().target()


def value_of(variable: lldb.SBValue, frame: lldb.SBFrame) -> Value:
    return VariableArray(variable) if any(_mistaken(variable, frame)) else LldbValue(variable)


def refuse_wrong_sizes(expression: str, frame: lldb.SBFrame) -> None:
    """LLDB would work out a size, or where a row begins, from its wrong length."""
    for name in set(re.findall(r"(?<![.>\w])[A-Za-z_]\w*", expression)):
        mistaken = _mistaken(frame.FindVariable(name, lldb.eNoDynamicValues), frame)
        if any(mistaken[1:]) or (any(mistaken) and re.search(rf"(\bsizeof|&)[\s(]*{name}\b(?!\[)", expression)):
            raise RequestError(
                f"LLDB cannot read the length of {name}, a variable-length array. "
                "Cast its address to one with lengths, as in *(int (*)[2][3])0x7ffe10, or use GDB."
            )


def _mistaken(variable: lldb.SBValue, frame: lldb.SBFrame) -> list[bool]:
    """For each dimension, outermost first, going by the declaration. A pointer counts as one."""
    lengths = [int(length) for length in re.findall(r"\[(\d+)\]", variable.GetTypeName() or "")]
    if not lengths or variable.GetValueType() not in (lldb.eValueTypeVariableLocal, lldb.eValueTypeVariableArgument):
        return []
    declared = variable.GetDeclaration()
    line = linecache.getline(declared.GetFileSpec().fullpath or "", declared.GetLine())
    found = re.search(rf"\b{re.escape(variable.GetName())}[\s)]*\[((?:[^\[\]]|\[[^\]]*\]|\]\s*\[)*)\]", line)
    bounds = re.split(r"\]\s*\[", found[1])[-len(lengths) :] if found else []
    mistaken = [length <= MAX_MISTAKEN and _varies(bound, length, frame) for bound, length in zip(bounds, lengths)]
    return [False, *mistaken] if variable.TypeIsPointerType() else mistaken


def _varies(bound: str, length: int, frame: lldb.SBFrame) -> bool:
    names = re.findall(r"[A-Za-z_]\w*", SIZE_OF.sub("", bound))
    named = [each for each in (frame.FindVariable(name, lldb.eNoDynamicValues) for name in names) if each.IsValid()]
    if all(re.fullmatch(r"const [\w :]+", each.GetTypeName() or "") for each in named):
        # A constant has the value that it had at the declaration. A call must not be run.
        if not named or re.search(r"\w\s*\(", bound):
            return bool(named)
        return frame.EvaluateExpression(bound).GetValueAsSigned(length) != length
    return True


def _without_lengths(type: str) -> str:
    return re.sub(r"\[\d+\]", "[]", type)
