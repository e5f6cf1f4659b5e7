"""Where the probes sit: on lines and on functions."""

from __future__ import annotations

import os
import sys
from types import FrameType, ModuleType
from typing import Callable, Iterator

from . import frames, source
from .channel import Channel, Message
from .engine import Engine
from .probes import Probes
from .stops import Stops
from .threads import Threads

DEFINITION_HINT = "a def line runs once, when the function is defined; use {function} to stop in its calls"


def loaded_files() -> Iterator[str]:
    for module in list(sys.modules.values()):
        # Not by attribute, which would load a lazy module.
        file = (
            object.__getattribute__(module, "__dict__").get("__file__")
            if issubclass(type(module), ModuleType)
            else None
        )
        if isinstance(file, str):
            yield file


class LineSites:
    def __init__(self, channel: Channel, engine: Engine, probes: Probes, stops: Stops, threads: Threads) -> None:
        self._channel = channel
        self._engine = engine
        self._probes = probes
        self._stops = stops
        self._threads = threads
        # The files not seen to run yet: their real path, and the worker's name for them.
        self._awaited: dict[str, str] = {}
        self._compared: set[str] = set()

    def set(self, file: str, sites: list[Message]) -> list[Message]:
        text = source.read(file)
        bindings = [_bind(file, text, site["place"]["line"]) for site in sites]
        by_line: dict[int, list[Message]] = {}
        for site, binding in zip(sites, bindings):
            if binding["verified"]:
                by_line.setdefault(binding["line"], []).append(site)
        real = frames.real_path(file)
        self._awaited[real] = file
        self._engine.set_lines(file, {line: self._passing(here, text, line) for line, here in by_line.items()})
        name = os.path.basename(real)
        for loaded in loaded_files():
            if loaded.endswith(name):
                self.running(loaded)
        return bindings

    def running(self, filename: str) -> None:
        if not self._awaited:
            return
        real = frames.real_path(filename)
        file = self._awaited.pop(real, None)
        if file is not None:
            self._channel.event("breakwater/loaded", {"file": file})
        elif "-packages" in real and real not in self._compared:
            self._compared.add(real)
            self._warn_of_copy(real)

    def _warn_of_copy(self, installed: str) -> None:
        module = installed.rpartition("-packages")[2]
        for file in list(self._awaited):
            if file.endswith(module) and module.count(os.sep) > 1 and not frames.is_library_file(file):
                text = f"The program runs {installed}, not {file}. Break in that copy, or install with pip install -e."
                self._channel.event("breakwater/note", {"text": text})

    def _passing(self, sites: list[Message], text: source.Source | None, line: int) -> Callable[[FrameType], bool]:
        keys = [site["key"] for site in sites]
        probes = [self._probes.get(spec) for site in sites for spec in site["probes"]]
        repeats = text.repeat_test(line) if text else lambda _frame: False

        def passed(frame: FrameType) -> bool:
            if self._threads.is_debugging() or repeats(frame):
                return False
            stopping = self._probes.run(probes, frame)
            if stopping:
                self._stops.hit(keys, stopping)
            return bool(stopping)

        return passed


def _bind(file: str, text: source.Source | None, line: int) -> Message:
    if text is None:
        if not os.path.exists(file):
            return {"verified": False, "message": f"the program has no file {file}; check path_mappings"}
        return {"verified": True, "line": line}  # Importing it will tell what is wrong with it.
    moved = text.next_code_line(line)
    if moved is None:
        return {"verified": False, "message": f"there is no code at or after line {line}"}
    return {"verified": True, "line": moved, **({"message": DEFINITION_HINT} if text.is_definition(moved) else {})}


class FunctionSite:
    """`total` is any function of that name in the user's code. `Cart.total` and `json.loads` may be anywhere."""

    def __init__(self, site: Message, probes: Probes) -> None:
        self.key: str = site["key"]
        self.probes = [probes.get(spec) for spec in site["probes"]]
        *self._qualifiers, self.name = site["place"]["name"].replace("::", ".").replace(":", ".").split(".")
        self._file: str | None = site["place"].get("file") and frames.real_path(site["place"]["file"])
        self._lines: dict[str, list[int]] = {}
        self.binding: Message | None = None

    def lines_in(self, filename: str) -> list[int]:
        """The first lines of the functions in this file that the site means."""
        if filename not in self._lines:
            self._lines[filename] = self._find(frames.real_path(filename))
        return self._lines[filename]

    def is_likely_in(self, filename: str) -> bool:
        """Whether a file is worth reading before a function of that name is called in it."""
        if (
            frames.is_library_file(filename)
            and not self._file
            and not set(self._qualifiers) & set(_module_parts(filename))
        ):
            return False
        try:
            with open(filename, "rb") as stream:
                return f"def {self.name}".encode() in stream.read()
        except OSError:
            return False

    def _find(self, file: str) -> list[int]:
        eligible = file == self._file if self._file else self._qualifiers or not frames.is_library_file(file)
        text = source.read(file) if eligible and not frames.is_debugger_file(file) else None
        functions = text.functions(self.name) if text else []
        return [line for names, line in functions if self._is_qualified(_module_parts(file), names[:-1])]

    def _is_qualified(self, module: list[str], classes: tuple[str, ...]) -> bool:
        # A package may export what an inner module defines, so parts of the module's name may be left out.
        if self._qualifiers and classes and self._qualifiers[-1] != classes[-1]:
            return False
        parts = iter((*module, *classes))
        return all(qualifier in parts for qualifier in self._qualifiers if qualifier != "__main__")


def _module_parts(file: str) -> list[str]:
    return os.path.splitext(file)[0].split(os.sep)


class FunctionSites:
    def __init__(self, channel: Channel, engine: Engine, probes: Probes, stops: Stops) -> None:
        self._channel = channel
        self._engine = engine
        self._probes = probes
        self._stops = stops
        self._sites: list[FunctionSite] = []

    def set(self, sites: list[Message]) -> list[Message]:
        self._sites = [FunctionSite(site, self._probes) for site in sites]
        for file in loaded_files() if sites else ():
            self._loading(file, announce=False)
        self._engine.watch_calls({"<module>", *(site.name for site in self._sites)} if sites else set())
        return [site.binding or _unbound(site) for site in self._sites]

    def entered(self, frame: FrameType) -> bool:
        code = frame.f_code
        file = frames.file_of(frame)
        if code.co_name == "<module>":
            self._loading(file, announce=True)
            return False
        for site in self._sites:
            if site.name == code.co_name and code.co_firstlineno in site.lines_in(file):
                self._bind(site, file, code.co_firstlineno, announce=True)
                stopping = self._probes.run(site.probes, frame)
                if stopping:
                    self._stops.hit([site.key], stopping, entering=frame)
        return self._probes.is_tracing(frame)

    def _loading(self, file: str, announce: bool) -> None:
        for site in self._sites:
            if not site.binding and site.is_likely_in(file) and site.lines_in(file):
                self._bind(site, frames.real_path(file), site.lines_in(file)[0], announce)

    def _bind(self, site: FunctionSite, file: str, line: int, announce: bool) -> None:
        if not site.binding:
            site.binding = {"verified": True, "file": file, "line": line}
            if announce:
                self._channel.event("breakwater/bound", {"key": site.key, "binding": site.binding})


def _unbound(site: FunctionSite) -> Message:
    message = f"no such function has been loaded; one in a library needs its module or class, as in module.{site.name}"
    return {"verified": False, "pending": True, "message": message}
