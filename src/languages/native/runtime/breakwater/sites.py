"""Line and function breakpoints."""

from __future__ import annotations

import os
from contextlib import contextmanager
from typing import Callable, Iterable, Iterator

from . import channel
from .model import Debugger, Frame, Json, Location, OnPass, Breakpoint
from .probes import Probe, run_probes, updated
from .traces import Traces

#: Notes why a thread is about to stop, for the report that follows.
Remember = Callable[[Frame, Json], None]

MAX_CALLS_TRACKED = 10_000


class Functions:
    """Finds functions by name, preferring the program's own to a library's."""

    def __init__(self, debugger: Debugger, rust: bool, is_library: Callable[[str], object]) -> None:
        self._debugger = debugger
        self._rust = rust
        self._is_library = is_library

    def break_in(self, name: str, file: str | None, on_pass: OnPass) -> tuple[Breakpoint, list[Location]]:
        breakpoint = self._debugger.break_in_function(name.replace(".", "::"), self._rust, on_pass)
        found = breakpoint.locations()
        if file:
            kept = [place for place in found if place.file and os.path.realpath(place.file) == file]
        else:
            kept = [place for place in found if place.file and not self._is_library(place.file)] or found
        for place in found:
            if place not in kept:
                place.disable()
        return breakpoint, kept


class Site:
    def __init__(
        self, debugger: Debugger, functions: Functions, traces: Traces, spec: Json, remember: Remember
    ) -> None:
        self._traces = traces
        self._debugger = debugger
        self._key = spec["key"]
        self._remember = remember
        self.probes: dict[int, Probe] = {}
        self._passed: dict[tuple[int, int, str], set[int]] = {}
        place = spec["place"]
        if place["kind"] == "line":
            self.breakpoint = debugger.break_at_line(place["file"], place["line"], self._on_pass)
            found = self.breakpoint.locations()
        else:
            self.breakpoint, found = functions.break_in(place["name"], place.get("file"), self._on_pass)
        self.binding = _bound(found[0].file, found[0].line) if found else {"verified": False, "pending": True}
        self._is_split = place["kind"] == "line" and len(found) != 1

    def update(self, spec: Json) -> None:
        self.probes = updated(self.probes, spec["probes"], self._traces)

    def is_traced(self) -> bool:
        return any(probe.spec.get("trace") for probe in self.probes.values())

    def _on_pass(self, frame: Frame) -> bool:
        if Probe.running:
            return False
        if not self.binding["verified"]:
            self.binding = _bound(*frame.place())
            channel.send("bound", {"key": self._key, "binding": self.binding})
        if self._is_split and self._is_same_pass(frame):
            return False
        if self.is_traced():
            self._traces.enter(frame)
        stopping = run_probes(self.probes, self._debugger, frame)
        if self._debugger.is_in_call():
            _report_skipped(stopping)
            return False
        if stopping:
            self._remember(frame, {"sites": [self._key], "probes": stopping})
        return bool(stopping)

    def _is_same_pass(self, frame: Frame) -> bool:
        """A line such as a `println!` has several addresses. A new pass begins when one of them repeats."""
        if frame.is_inlined():
            return False
        if len(self._passed) > MAX_CALLS_TRACKED:
            self._passed.clear()
        seen = self._passed.setdefault((frame.thread, frame.base(), frame.function()), set())
        address = frame.register("pc")
        same = bool(seen) and address not in seen
        if not same:
            seen.clear()
        seen.add(address)
        return same


def _report_skipped(probes: Iterable[int], more: str = "") -> None:
    for id in probes:
        # The worker's own probes have ids below 1.
        if id > 0:
            channel.note(f"The evaluated call passed breakpoint {id} without stopping.{more}", again=True)


def _bound(file: str | None, line: int) -> Json:
    return {"verified": True, **({"file": file, "line": line} if file else {})}


class Sites:
    def __init__(self, debugger: Debugger, functions: Functions, traces: Traces, remember: Remember) -> None:
        self._create = lambda spec: Site(debugger, functions, traces, spec, remember)
        self._traces = traces
        self._groups: dict[str, dict[str, Site]] = {}

    def replace(self, group: str, specs: list[Json]) -> list[Json]:
        self.flush()
        sites = self._groups.setdefault(group, {})
        for key in set(sites) - {spec["key"] for spec in specs}:
            sites.pop(key).breakpoint.delete()
        bindings = [self._place(sites, spec) for spec in specs]
        if not any(site.is_traced() for site in self._all()):
            self._traces.clear()
        return bindings

    def flush(self) -> None:
        for site in self._all():
            for probe in site.probes.values():
                probe.flush()

    @contextmanager
    def reporting_unseen(self) -> Iterator[None]:
        """Around an evaluation, whose calls may pass breakpoints that the debugger does not run."""
        before = {site: site.breakpoint.unseen_hits() for site in self._all()}
        try:
            yield
        finally:
            self.flush()
            for site, count in before.items():
                if site.breakpoint.unseen_hits() > count:
                    _report_skipped(site.probes, " LLDB neither counts nor records such a pass; GDB does.")

    def _all(self) -> list[Site]:
        return [site for sites in self._groups.values() for site in sites.values()]

    def _place(self, sites: dict[str, Site], spec: Json) -> Json:
        try:
            site = sites[spec["key"]] = sites.get(spec["key"]) or self._create(spec)
        except Exception as error:
            return {"verified": False, "message": str(error)}
        site.update(spec)
        return site.binding
