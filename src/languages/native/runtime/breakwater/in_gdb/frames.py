from __future__ import annotations

import os
import re
import signal
import threading
from typing import Iterator

import gdb

from ..model import Child, Frame, Local, RequestError, ResultType, Value, error_kind
from ..names import shorten
from .values import GdbValue, result_type


class Calls:
    """While the caller's expression runs code in the program, nothing that happens is a stop."""

    active = False


class GdbFrame(Frame):
    def __init__(self, frame: gdb.Frame, thread: gdb.InferiorThread) -> None:
        self._frame = frame
        self._thread = thread
        self.thread = thread.global_num

    def select(self) -> None:
        self._live().select()

    def function(self) -> str:
        frame = self._live()
        library = None if frame.name() else gdb.solib_name(frame.pc())
        return shorten(frame.name() or (f"?? ({os.path.basename(library)})" if library else "??"))

    def place(self) -> tuple[str | None, int]:
        return place_of(self._live().find_sal())

    def register(self, name: str) -> int:
        frame = self._live()
        if name == "pc":
            return int(frame.pc())
        value = frame.read_register(name)
        return int(value["v2_int64"][0] if name.startswith("xmm") else value) % (1 << 64)

    def result_type(self) -> ResultType | None:
        function = self._live().function()
        return result_type(function.type.target()) if function else None

    def older(self) -> Frame | None:
        try:
            older = self._live().older()
        except gdb.error:
            return None
        return older and GdbFrame(older, self._thread)

    def line_starts(self) -> Iterator[tuple[int, str | None, int]]:
        *_, whole = self._blocks()
        address = whole.start
        while address < whole.end:
            stretch = gdb.find_pc_line(address)
            yield (address, *place_of(stretch))
            address = (stretch.last or address) + 1

    def is_inlined(self) -> bool:
        return bool(self._live().type() == gdb.INLINE_FRAME)

    def locals(self) -> list[Local]:
        return [
            Local(symbol.name, value, symbol.line, symbol.is_argument)
            for block in reversed(list(self._blocks()))
            for symbol, value in self._read(block)
        ]

    def globals(self) -> list[Child]:
        symtab = self._live().find_sal().symtab
        blocks = [symtab.global_block(), symtab.static_block()] if symtab else []
        return [
            (symbol.name, value)
            for block in blocks
            for symbol, value in self._read(block)
            if not re.search(r"^std::|^__|\{vtable\}", symbol.name)
        ]

    def lookup(self, name: str) -> Value | None:
        frame = self._live()
        try:
            symbol = gdb.lookup_symbol(name, frame.block())[0] if frame.function() else None
        except RuntimeError:
            symbol = None
        if symbol is None and frame.function() is None:
            symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
        if symbol is None or not (symbol.is_variable or symbol.is_argument):
            return self._member(name)
        is_nested = symbol.needs_frame and frame.language() == "c++"
        if is_nested and not any(own.name == name for block in self._blocks() for own in block):
            # GCC 12 nests a lambda in its function, whose variables GDB would then read from the wrong frame.
            raise RequestError(f"{name} belongs to the enclosing function. Evaluate it in that frame.", "name")
        return GdbValue(symbol.value(frame))

    def declaration_line(self, name: str) -> int | None:
        frame = self._live()
        symbol = gdb.lookup_symbol(name, frame.block())[0] if frame.function() else None
        return symbol.line if symbol and symbol.needs_frame and not symbol.is_argument else None

    def evaluate(self, expression: str, seconds: float) -> Value:
        self.select()
        late = threading.Event()
        timer = threading.Timer(seconds, _interrupt, (gdb.selected_inferior().pid, late))
        if re.search(r"[\w>]\s*\(", expression):
            with gdb.blocked_signals():
                timer.start()
        was_active, Calls.active = Calls.active, True
        try:
            return GdbValue(gdb.parse_and_eval(expression))
        except gdb.error as error:
            if late.is_set():
                raise RequestError("It did not finish in time, so the call was abandoned.", "timeout") from None
            if "while in a function called from GDB" in str(error).replace("\n", " "):
                raise RequestError(
                    "The call crashed, and was abandoned. The program is where it was.", "exception"
                ) from None
            raise RequestError(str(error).strip(), error_kind(str(error))) from None
        finally:
            Calls.active = was_active
            timer.cancel()

    def _live(self) -> gdb.Frame:
        if gdb.selected_thread() != self._thread:
            self._thread.switch()
        return self._frame

    def _member(self, name: str) -> Value | None:
        try:
            return GdbValue(self._frame.read_var("this").dereference()[name])
        except (ValueError, RuntimeError):
            return None

    def _blocks(self) -> Iterator[gdb.Block]:
        try:
            block = self._live().block()
        except RuntimeError:
            return
        while block and not block.is_static:
            yield block
            block = None if block.function else block.superblock

    def _read(self, block: gdb.Block) -> Iterator[tuple[gdb.Symbol, Value]]:
        for symbol in block:
            if symbol.is_argument or symbol.is_variable:
                try:
                    yield symbol, GdbValue(symbol.value(self._frame))
                except gdb.error:
                    continue  # Declared here, but defined nowhere.


def place_of(sal: gdb.Symtab_and_line) -> tuple[str | None, int]:
    return (sal.symtab.fullname(), sal.line) if sal.symtab else (None, 0)


def _interrupt(pid: int, late: threading.Event) -> None:
    late.set()
    os.kill(pid, signal.SIGSTOP)
