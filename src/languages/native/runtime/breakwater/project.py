"""The project's functions, and breakpoints on their entries, for the worker's stepping recorder."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial
from typing import Callable, Iterator, NamedTuple

from . import channel
from .model import Frame, Json, OnPass
from .sites import Remember

#: Turns one breakpoint on or off.
Switch = Callable[[bool], None]


class CompiledFunction(NamedTuple):
    name: str
    file: str
    line: int
    #: The address after its prologue.
    entry: int
    lines: list[int]


class Symbols(ABC):
    """What each debugger provides."""

    @abstractmethod
    def source_files(self) -> set[str]: ...

    @abstractmethod
    def functions_in(self, files: set[str]) -> Iterator[CompiledFunction]: ...

    @abstractmethod
    def break_at(self, address: int, on_pass: OnPass) -> Switch: ...


class Project:
    def __init__(self, symbols: Symbols, remember: Remember) -> None:
        self._symbols = symbols
        self._remember = remember
        #: By index, the copies of each function.
        self._functions: list[list[CompiledFunction]] = []
        self._switches: dict[int, list[Switch]] = {}
        self._modes: dict[int, str] = {}

    def sourceFiles(self) -> list[str]:
        return sorted(self._symbols.source_files())

    def projectFunctions(self, files: list[str]) -> list[Json]:
        copies: dict[tuple[str, int, str], list[CompiledFunction]] = {}
        for function in self._symbols.functions_in(set(files)) if files else ():
            copies.setdefault((function.file, function.line, function.name), []).append(function)
        self._functions = list(copies.values())
        return [
            {"name": name, "file": file, "line": line, "lines": sorted({n for copy in found for n in copy.lines})}
            for (file, line, name), found in copies.items()
        ]

    def keepFunctions(self, indexes: list[int]) -> None:
        """Numbers them anew."""
        self._functions = [self._functions[index] for index in indexes]

    def watchEntries(self, mode: str, indexes: list[int]) -> None:
        for index in indexes if self._functions else ():
            self._watch(index, mode)

    def on_exec(self) -> Json:
        """The entries' addresses mean nothing in the new program. Returns what the stop must tell the recorder."""
        if not self._functions:
            return {}
        self.watchEntries("off", list(self._switches))
        self._functions = []
        return {"sites": ["exec"]}

    def _watch(self, index: int, mode: str) -> None:
        was_on, is_on = self._modes.get(index, "off") != "off", mode != "off"
        self._modes[index] = mode
        if is_on and index not in self._switches:
            on_pass = partial(self._on_pass, index)
            self._switches[index] = [self._symbols.break_at(copy.entry, on_pass) for copy in self._functions[index]]
        elif is_on != was_on:
            for switch in self._switches[index]:
                switch(is_on)

    def _on_pass(self, index: int, frame: Frame) -> bool:
        if self._modes[index] == "stop":
            self._remember(frame, {"sites": [f"entry {index}"]})
            return True
        self._watch(index, "off")
        channel.send("entered", {"index": index})
        return False
