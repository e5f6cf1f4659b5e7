"""Breakpoints on lines."""

from __future__ import annotations

import dis
import os
from types import CodeType, FrameType
from typing import Callable

from . import frames, source
from .channel import Message
from .probes import Probe, Probes
from .reporter import Reporter

DEFINITION_HINT = "a def line runs once, when the function is defined; use {function} to stop in its calls"


class LineSite:
    """All the breakpoints that have bound to one line."""

    def __init__(self, repeats: Callable[[FrameType], bool]) -> None:
        self.keys: list[str] = []
        self.probes: list[Probe] = []
        self.repeats = repeats


class LineSites:
    def __init__(self, reporter: Reporter, probes: Probes) -> None:
        self._reporter = reporter
        self._probes = probes
        # By real path and line. Other threads read it, so it is replaced and never changed.
        self._sites: dict[str, dict[int, LineSite]] = {}
        # The files not seen to run yet: their real path, and the worker's name for them.
        self._awaited: dict[str, str] = {}
        self._compared: set[tuple[str, str]] = set()
        # For an installed file, the project's file of which it is an exact copy.
        self._originals: dict[str, str] = {}

    def replace(self, file: str, sites: list[Message]) -> list[Message]:
        text = source.read(file)
        bindings = [_bind(file, text, site["place"]["line"]) for site in sites]
        by_line: dict[int, LineSite] = {}
        for site, binding in zip(sites, bindings):
            if binding["verified"]:
                line = binding["line"]
                bound = by_line.setdefault(line, LineSite(text.repeat_test(line) if text else lambda _frame: False))
                bound.keys.append(site["key"])
                bound.probes += map(self._probes.get, site["probes"])
        real = frames.real_path(file)
        self._sites = {path: lines for path, lines in {**self._sites, real: by_line}.items() if lines}
        self._awaited[real] = file
        name = os.path.basename(real)
        for loaded in frames.loaded_files():
            if loaded.endswith(name):
                self.running(loaded)
        return bindings

    def clear(self) -> None:
        self._sites = {}

    def numbers(self) -> set[int]:
        return {line for lines in self._sites.values() for line in lines}

    def at(self, frame: FrameType) -> LineSite | None:
        lines = self._lines_of(frame.f_code)
        return lines.get(frame.f_lineno) if lines else None

    def are_in(self, code: CodeType) -> bool:
        lines = self._lines_of(code)
        return lines is not None and any(line in lines for _, line in dis.findlinestarts(code))

    def unreached_in(self, code: CodeType) -> int | None:
        """A line of that code whose breakpoint was never reached."""
        sites = self._lines_of(code) or {}
        lines = (line for _, line in dis.findlinestarts(code) if line in sites)
        return next((line for line in lines if any(probe.passes == 0 for probe in sites[line].probes)), None)

    def running(self, filename: str) -> bool:
        """Code of this file runs. Returns whether it has breakpoints."""
        real = frames.real_path(filename)
        if "-packages" in real and real not in self._originals:
            self._find_original(real)
        names = (real, self._originals.get(real, ""))
        for name in names:
            file = self._awaited.pop(name, None)
            if file is not None:
                self._reporter.event("loaded", {"file": file})
        return any(name in self._sites for name in names)

    def _lines_of(self, code: CodeType) -> dict[int, LineSite] | None:
        real = frames.real_path(code.co_filename)
        return self._sites.get(real) or self._sites.get(self._originals.get(real, ""))

    def _find_original(self, installed: str) -> None:
        """tox and `pip install .` copy the project, and the tests then run that copy."""
        module = installed.rpartition("-packages")[2]
        for file in self._sites:
            if not file.endswith(module) or frames.is_library_file(file) or (installed, file) in self._compared:
                continue
            self._compared.add((installed, file))
            if _have_same_bytes(installed, file):
                self._originals[installed] = file
                self._reporter.note(f"The program runs an installed copy of {module[1:]}, so breakpoints apply there.")
            elif module.count(os.sep) > 1:
                self._reporter.note(
                    f"The program runs {installed}, not {file}. Break in that copy, or install with pip install -e."
                )


def _have_same_bytes(one: str, other: str) -> bool:
    try:
        with open(one, "rb") as first, open(other, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False


def _bind(file: str, text: source.Source | None, line: int) -> Message:
    if text is None:
        if not os.path.exists(file):
            return {"verified": False, "message": f"the program has no file {file}; check path_mappings"}
        return {"verified": True, "line": line}  # Importing it will tell what is wrong with it.
    moved = text.code_line_for(line)
    if moved is None and text.statement_at(line):
        return {"verified": False, "message": f"Python compiles line {line} to nothing, as it does unreachable code"}
    if moved is None:
        return {"verified": False, "message": f"there is no code at or after line {line}"}
    return {"verified": True, "line": moved, **({"message": DEFINITION_HINT} if text.is_definition(moved) else {})}
