from __future__ import annotations

import re
import time
from typing import Iterator

import lldb

from ..model import Child, Frame, Local, RequestError, ResultType, Value, error_kind
from ..names import shorten
from .values import LldbValue, result_type
from .variable_arrays import refuse_wrong_sizes, value_of

#: The error of an expression that succeeded and has no value.
NO_RESULT = 0x1001


class LldbFrame(Frame):
    def __init__(self, frame: lldb.SBFrame) -> None:
        self.raw = frame
        self.thread = frame.GetThread().GetIndexID()

    def function(self) -> str:
        name = self.raw.GetFunctionName() or ""
        if not name or name.startswith("___lldb_unnamed"):
            module = self.raw.GetModule().GetFileSpec().GetFilename()
            return f"?? ({module})" if module else "??"
        return shorten(name)

    def place(self) -> tuple[str | None, int]:
        return place_of(self.raw.GetLineEntry())

    def register(self, name: str) -> int:
        if name in ("pc", "sp"):
            return int(self.raw.GetPC() if name == "pc" else self.raw.GetSP())
        return int(self.raw.FindRegister(name).GetData().GetUnsignedInt64(lldb.SBError(), 0))

    def result_type(self) -> ResultType | None:
        type = self.raw.GetFunction().GetType()
        return result_type(self.raw.GetThread().GetProcess().GetTarget(), type) if type.IsValid() else None

    def older(self) -> Frame | None:
        older = self.raw.GetThread().GetFrameAtIndex(self.raw.GetFrameID() + 1)
        return LldbFrame(older) if older.IsValid() else None

    def line_starts(self) -> Iterator[tuple[int, str | None, int]]:
        target, function = self.raw.GetThread().GetProcess().GetTarget(), self.raw.GetFunction()
        address = function.GetStartAddress().GetLoadAddress(target)
        while address < function.GetEndAddress().GetLoadAddress(target):
            stretch = target.ResolveLoadAddress(address).GetLineEntry()
            yield (address, *place_of(stretch))
            address = max(stretch.GetEndAddress().GetLoadAddress(target), address + 1)

    def is_inlined(self) -> bool:
        return bool(self.raw.IsInlined())

    def base(self) -> int:
        return int(self.raw.GetCFA())

    def locals(self) -> list[Local]:
        found = self.raw.GetVariables(True, True, True, True, lldb.eNoDynamicValues)
        return [
            Local(
                value.GetName(),
                value_of(value, self.raw),
                value.GetDeclaration().GetLine(),
                value.GetValueType() == lldb.eValueTypeVariableArgument,
            )
            for value in found
            if value.GetName() and value.GetValueType() != lldb.eValueTypeVariableGlobal and self._is_own(value)
        ]

    def globals(self) -> list[Child]:
        found = self.raw.GetVariables(False, False, True, False, lldb.eNoDynamicValues)
        named = ((re.sub(r"^::|::h[\da-f]{16}$", "", value.GetName() or ""), value) for value in found)
        return [(name, LldbValue(value)) for name, value in named if not re.search(r"^std::|^__|\{vtable\}|^$", name)]

    def lookup(self, name: str) -> Value | None:
        value = self.raw.FindVariable(name, lldb.eNoDynamicValues)
        if not value.IsValid():
            value = self.raw.FindVariable("this", lldb.eNoDynamicValues).GetChildMemberWithName(name)
        if not value.IsValid():
            target = self.raw.GetThread().GetProcess().GetTarget()
            candidates = list(target.FindGlobalVariables(name, 2))
            if len(candidates) != 1:
                return None  # The compiler knows which one this file means.
            value = candidates[0]
        return value_of(value, self.raw)

    def declaration_line(self, name: str) -> int | None:
        value = self.raw.FindVariable(name, lldb.eNoDynamicValues)
        return value.GetDeclaration().GetLine() if value.GetValueType() == lldb.eValueTypeVariableLocal else None

    def evaluate(self, expression: str, seconds: float) -> Value:
        refuse_wrong_sizes(expression, self.raw)
        options = lldb.SBExpressionOptions()
        options.SetTimeoutInMicroSeconds(min(int(seconds * 1e6), 0xFFFFFFFF))
        options.SetIgnoreBreakpoints(True)
        options.SetUnwindOnError(True)
        options.SetSuppressPersistentResult(True)
        options.SetLanguage(lldb.eLanguageTypeC_plus_plus_14 if self.is_rust() else lldb.eLanguageTypeUnknown)
        deadline = time.monotonic() + seconds
        value = self.raw.EvaluateExpression(expression, options)
        error = value.GetError()
        if error.Success() or error.GetError() == NO_RESULT:
            return LldbValue(value)
        text = error.GetCString() or ""
        if "interrupted" in text and time.monotonic() >= deadline:
            raise RequestError("It did not finish in time, so the call was abandoned.", "timeout")
        if "interrupted" in text:
            raise RequestError("The call crashed, and was abandoned. The program is where it was.", "exception")
        if "look up symbols" in text:
            raise RequestError(
                "That function is not in the program: it was inlined, or is never used. Read the fields."
            )
        first = re.search(r"error: (?:<user expression \d+>:\d+:\d+: )?(.*)", text)
        message = first.group(1) if first else text.strip()
        raise RequestError(message, error_kind(message))

    def _is_own(self, value: lldb.SBValue) -> bool:
        """LLDB 19 lists the file's statics along with the function's."""
        if value.GetValueType() != lldb.eValueTypeVariableStatic:
            return True
        start = self.raw.GetFunction().GetStartAddress().GetLineEntry()
        declared = value.GetDeclaration()
        return bool(declared.GetFileSpec() == start.GetFileSpec() and declared.GetLine() >= start.GetLine())


def place_of(entry: lldb.SBLineEntry) -> tuple[str | None, int]:
    return (entry.GetFileSpec().fullpath, entry.GetLine()) if entry.IsValid() else (None, 0)
