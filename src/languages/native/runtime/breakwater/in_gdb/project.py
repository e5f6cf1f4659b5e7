from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from typing import Iterator, NamedTuple

import gdb

from ..model import OnPass
from ..names import shorten
from ..project import CompiledFunction, Switch, Symbols
from .frames import GdbFrame

ROW = re.compile(r"\d+ +(\d+) +(0x[\da-f]+) +0x[\da-f]+ +Y")


class Row(NamedTuple):
    address: int
    file: str
    line: int
    ends_prologue: bool


class _Entry(gdb.Breakpoint):
    def __init__(self, address: int, on_pass: OnPass) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self._on_pass = on_pass

    def stop(self) -> bool:
        return self._on_pass(GdbFrame(gdb.newest_frame(), gdb.selected_thread()))


class GdbSymbols(Symbols):
    def source_files(self) -> set[str]:
        return {each["fullname"] for each in gdb.execute_mi("-file-list-exec-source-files")["files"] if "fullname" in each}

    def functions_in(self, files: set[str]) -> Iterator[CompiledFunction]:
        # Otherwise each stop takes out all the breakpoints, and each step puts them back.
        gdb.execute("set breakpoint always-inserted on")
        rows = sorted(_line_table(files))
        first = 0
        while first < len(rows):
            block = _function_at(rows[first].address)
            end = first + 1
            while block and end < len(rows) and rows[end].address < block.end:
                end += 1
            symbol, own = block and block.function, rows[first:end]
            first = end
            if not block or not symbol or not symbol.symtab or symbol.symtab.fullname() not in files:
                continue
            file, body = symbol.symtab.fullname(), [row for row in own if row.address > block.start] or own
            entry = next((row for row in own if row.ends_prologue), body[0])
            lines = [row.line for row in own if row.file == file] or [symbol.line]
            yield CompiledFunction(shorten(symbol.name), file, lines[0], entry.address, lines)

    def break_at(self, address: int, on_pass: OnPass) -> Switch:
        return partial(setattr, _Entry(address, on_pass), "enabled")


def _line_table(files: set[str]) -> Iterator[Row]:
    """GDB 17's Python reaches only one of the many tables that a Rust file has, so this reads a listing of all."""
    for file in files:
        with suppress(gdb.error):
            gdb.decode_line(f"'{file}':1")  # Has GDB read those tables.
    pattern = r"\|".join(re.sub(r"[^\w/]", ".", file) for file in files)
    with gdb.with_parameter("filename-display", "absolute"):
        listing = gdb.execute(f"maint info line-table {pattern}", to_string=True)
    file, column = "", 0
    for text in listing.splitlines():
        row = ROW.match(text)
        if row and file in files and row[1] != "0":
            yield Row(int(row[2], 16), file, int(row[1]), text[column : column + 1] == "Y")
        elif text.startswith("symtab: "):
            file = text[len("symtab: ") :].rpartition(" ((struct")[0]
        elif text.startswith("INDEX"):
            column = text.find("PROLOGUE-END")


def _function_at(address: int) -> gdb.Block | None:
    """The outermost, past any that is inlined there."""
    found, block = None, gdb.block_for_pc(address)
    while block and not block.is_static and not block.is_global and block.start <= address < block.end:
        found = block if block.function else found
        block = block.superblock
    return found
