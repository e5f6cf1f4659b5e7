from __future__ import annotations

from typing import Iterator

import lldb

from ..model import OnPass
from ..names import shorten
from ..project import CompiledFunction, Switch, Symbols
from .breakpoints import CodeBreakpoint

SYSTEM_FOLDERS = ("/lib", "/usr/lib", "/System/", "[")


class LldbSymbols(Symbols):
    def __init__(self, debugger: lldb.SBDebugger) -> None:
        self._debugger = debugger
        self._starts: list[tuple[str, lldb.SBAddress]] = []

    def source_files(self) -> set[str]:
        for module in self._debugger.GetSelectedTarget().modules:
            if (module.GetFileSpec().fullpath or "").startswith(SYSTEM_FOLDERS):
                continue
            for index in range(module.GetNumSymbols()):
                symbol = module.GetSymbolAtIndex(index)
                start = symbol.GetStartAddress() if symbol.GetType() == lldb.eSymbolTypeCode else None
                file = start and start.GetLineEntry().GetFileSpec().fullpath
                if file:
                    self._starts.append((file, start))
        return {file for file, _ in self._starts}

    def functions_in(self, files: set[str]) -> Iterator[CompiledFunction]:
        target = self._debugger.GetSelectedTarget()
        # A C++ constructor has two symbols.
        starts = {start.GetLoadAddress(target): (file, start) for file, start in self._starts if file in files}
        for address, (file, start) in starts.items():
            function, first = start.GetFunction(), start.GetLineEntry()
            if not function.IsValid():
                continue
            # Of a function that GCC compiled from one line, LLDB 19 finds no prologue.
            size = function.GetPrologueByteSize()
            entry = address + size if size else first.GetEndAddress().GetLoadAddress(target)
            end = function.GetEndAddress().GetLoadAddress(target)
            name, lines = shorten(function.GetName() or ""), list(_lines(target, address, end, first.GetFileSpec()))
            yield CompiledFunction(name, file, first.GetLine(), entry if entry < end else address, lines)

    def break_at(self, address: int, on_pass: OnPass) -> Switch:
        breakpoint = self._debugger.GetSelectedTarget().BreakpointCreateByAddress(address)
        CodeBreakpoint(breakpoint, on_pass)
        switch: Switch = breakpoint.SetEnabled
        return switch


def _lines(target: lldb.SBTarget, address: int, end: int, file: lldb.SBFileSpec) -> Iterator[int]:
    while address < end:
        entry = target.ResolveLoadAddress(address).GetLineEntry()
        if not entry.IsValid():
            return
        if entry.GetFileSpec() == file:
            yield entry.GetLine()
        address = max(entry.GetEndAddress().GetLoadAddress(target), address + 1)
