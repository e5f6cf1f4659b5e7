"""The requests that start, move and stop a program."""

from __future__ import annotations

import os
import re
import struct

from . import channel, crashes
from .catches import StepCatchBreakpoint
from .inspection import Inspection
from .model import BACKWARDS, Debugger, Frame, StoppedThread, Json, Breakpoint
from .sites import Functions, Sites
from .watches import Watches

AT_ENTRY = 9
IO_UNBUFFERED = 2

#: Where a runtime announces a crash, what reads the cause there, and the modes that stop for it.
CRASH_POINTS = {
    "rust": [("rust_panic", crashes.of_panic, ("uncaught", "all"))],
    "cpp": [("__cxa_throw", crashes.of_throw, ("all",))],
    "sanitizer": [("__sanitizer_report_error_summary", crashes.of_sanitizer, ("uncaught", "all"))],
}


class Execution:
    def __init__(self, debugger: Debugger, inspection: Inspection, runtimes: list[str], libraries: str) -> None:
        self._debugger = debugger
        self._inspection = inspection
        self._runtimes = runtimes
        self._functions = Functions(debugger, "rust" in runtimes, re.compile(libraries).search)
        self._sites = Sites(debugger, self._functions, self._remember)
        self._watches = Watches(debugger, "rust" in runtimes)
        self._catches = StepCatchBreakpoint(debugger) if "cpp" in runtimes else None
        self._crash_breakpoints: list[Breakpoint] = []
        self._entry_breakpoint: Breakpoint | None = None
        self._remembered: dict[int, Json] = {}
        self._motion = "continue"
        self._has_ended = False

    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> bool:
        """Runs until the libraries are loaded, but none of the program's own code. Returns whether it got there."""
        # The debug session's marks came with the debugger's environment, and the program must carry them too.
        marks = {name: value for name, value in os.environ.items() if name.startswith("BREAKWATER_")}
        self._debugger.launch(argv, cwd, {**marks, **env})
        with open(f"/proc/{self._debugger.pid}/auxv", "rb") as auxv:
            entry = dict(struct.iter_unpack("QQ", auxv.read()))[AT_ENTRY]
        channel.send("started", self._debugger.pid)
        self._debugger.stop_at_crashes(True)
        if self._debugger.top().register("pc") != entry:
            self._debugger.run_to(entry)
        if self._debugger.exit() is not None:
            return False
        self._unbuffer_stdout()
        return self._debugger.top().register("pc") == entry

    def attach(self, pid: int) -> bool:
        self._debugger.attach(pid)
        channel.send("started", pid)
        return True

    def openCore(self, core: str, program: str) -> Json:
        return self._describe(self._debugger.open_core(core, program))

    def detach(self, kill: bool) -> None:
        self._sites.flush()
        self._debugger.detach(kill)

    def setSites(self, group: str, sites: list[Json]) -> list[Json]:
        return self._sites.replace(group, sites)

    def setWatches(self, sites: list[Json], thread: int | None = None, level: int = 0) -> list[Json]:
        return self._watches.replace(sites, None if thread is None else self._inspection.frame(thread, level))

    def setExceptions(self, mode: str) -> None:
        self._debugger.stop_at_crashes(mode != "none")
        while self._crash_breakpoints:
            self._crash_breakpoints.pop().delete()
        for runtime in self._runtimes:
            for symbol, describe, modes in CRASH_POINTS.get(runtime, []):
                if mode in modes:
                    self._break_at_crash(symbol, describe)

    def stopAtMain(self) -> None:
        def on_pass(frame: Frame) -> bool:
            self._remember(frame, {"entry": True})
            return True

        self._entry_breakpoint, found = self._functions.break_in("main", None, on_pass)
        if not found:
            channel.note("The program has no symbol main, so it could not be stopped there.")

    def record(self) -> None:
        self._debugger.record()

    def move(self, motion: str, thread: int | None = None, level: int = 0) -> None:
        self._watches.refresh()
        frame = self._debugger.top() if thread is None else self._inspection.frame(thread, level)
        self._motion = motion
        if self._catches:
            self._catches.follow(motion, frame)
        self._debugger.move(motion, frame)

    def pause(self) -> None:
        self._debugger.pause()

    def report(self) -> None:
        """Sends what has happened since the program last moved, if anything has."""
        exit = self._debugger.exit()
        stops = self._debugger.take_stops()
        if exit is not None and not self._has_ended:
            self._has_ended = True
            self._sites.flush()
            channel.send("exited", exit)
        elif stops and exit is None:
            self._sites.flush()
            channel.send("threadsStopped", [self._describe(stop) for stop in stops])
            self._remembered.clear()

    def _remember(self, frame: Frame, facts: Json) -> None:
        known = self._remembered.setdefault(frame.thread, {})
        for name, value in facts.items():
            known[name] = known.get(name, []) + value if isinstance(value, list) else value

    def _break_at_crash(self, symbol: str, describe: crashes.Describe) -> None:
        def on_pass(frame: Frame) -> bool:
            exception = describe(self._debugger, frame)
            if exception:
                self._remember(frame, {"exception": exception})
            return exception is not None

        self._crash_breakpoints.append(self._debugger.break_at_symbol(symbol, on_pass))

    def _describe(self, stop: StoppedThread) -> Json:
        facts: Json = {"thread": stop.thread, "reason": stop.reason, **self._remembered.get(stop.thread, {})}
        if facts.get("entry") and self._entry_breakpoint:
            self._entry_breakpoint.delete()
            self._entry_breakpoint = None
        if stop.reason == "signal":
            facts["exception"] = crashes.of_signal(self._debugger, stop.thread, stop.signal)
        written = self._watches.written(self._motion in BACKWARDS) if stop.reason == "watch" else None
        if written:
            facts.update(data=written["data"], sites=facts.get("sites", []) + written["sites"])
        if written and self._motion not in BACKWARDS:
            # The processor stops after the write, which may be on the next line already.
            top = self._debugger.top(stop.thread)
            file, line = self._debugger.place_of(top.register("pc") - 1)
            if file == top.place()[0] and line:
                facts["writtenAt"] = line
        return facts

    def _unbuffer_stdout(self) -> None:
        """On a pipe, glibc would hold `printf`'s text back until the exit, and lose it in a crash."""
        flags = self._debugger.address_of("_IO_2_1_stdout_")
        if flags:
            self._debugger.write(flags, (self._debugger.word(flags, 4) | IO_UNBUFFERED).to_bytes(4, "little"))
