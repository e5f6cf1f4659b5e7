"""The requests that start, move and stop a program."""

from __future__ import annotations

import os
import re
import signal
from typing import Callable

from . import channel, crashes, sanitizers
from .awaits import AwaitStep
from .catches import StepCatchBreakpoint
from .failures import FailureHooks
from .model import BACKWARDS, CRASH_SIGNALS, Debugger, Frame, StoppedThread, Json, Breakpoint
from .project import Project, Symbols
from .results import NOT_READ, PendingResult
from .runners.watching import Runners
from .sites import Functions, Sites
from .traces import Traces
from .values.reader import Reader
from .watches import Watches

#: By runtime: what hooks into it, and what is missed if that fails.
CRASH_HOOKS = {
    "rust": (lambda hooks: _watch(hooks, "rust_panic", crashes.of_panic), "a panic"),
    "sanitizer": (sanitizers.watch_summaries, "a sanitizer's finding"),
    "ubsan": (sanitizers.watch_undefined, "undefined behaviour"),
}


def _watch(hooks: FailureHooks, symbol: str, describe: crashes.Describe) -> bool:
    def on_pass(frame: Frame) -> bool:
        exception = describe(hooks.debugger, frame)
        return exception is not None and hooks.stop(frame, exception)

    return hooks.at_symbol(symbol, on_pass)


def _report_child() -> None:
    channel.lost("the program started a child process, which is not debugged; to see into it, attach to it by pid")


def _report_fork() -> None:
    channel.lost("a program started a child process, which is debugged only from its exec of a program of yours")


class Execution:
    def __init__(self, debugger: Debugger, symbols: Symbols, runtimes: list[str], libraries: str) -> None:
        self._debugger = debugger
        self._runtimes = runtimes
        self._functions = Functions(debugger, "rust" in runtimes, re.compile(libraries).search)
        self._traces = Traces(debugger, runtimes[0])
        self.sites = Sites(debugger, self._functions, self._traces, self.remember)
        self.project = Project(symbols, self.remember)
        self._watches = Watches(debugger, "rust" in runtimes, self._traces)
        self._catches = StepCatchBreakpoint(debugger) if "cpp" in runtimes else None
        self._await_step = AwaitStep(debugger)
        self._hooks = FailureHooks(debugger, self.remember)
        self._runners = Runners(self._hooks, runtimes)
        #: Of the Rust call that a `step_out` is leaving, with the stack pointer after it.
        self._leaving: tuple[PendingResult, int] | None = None
        self._entry_breakpoint: Breakpoint | None = None
        self._loaded_breakpoint: Breakpoint | None = None
        self._exceptions = "uncaught"
        self._has_execed = False
        self._remembered: dict[int, Json] = {}
        self._motion = "continue"
        self._moved = 0
        self._has_ended = False

    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> bool:
        """Runs until the libraries are loaded, but none of the program's own code. Returns whether it got there."""
        # The debug session's marks came with the debugger's environment, and the program must carry them too.
        marks = {name: value for name, value in os.environ.items() if name.startswith("BREAKWATER_")}
        self._debugger.launch(argv, cwd, {**marks, **env})
        channel.send("started", {"pid": self._debugger.pid})
        return self._run_to_entry(_report_child)

    def join(self, pid: int) -> None:
        """Attaches to a process that waits in the exec hook. `enter` follows, once its wait is over."""
        self._debugger.attach(pid)
        channel.send("started", {"pid": pid})

    def enter(self, execs: bool) -> bool:
        """As `launch`. With `execs`, the process is still the shell that will execute the program."""
        if execs:
            self._debugger.run_to_exec()
        return self._debugger.exit() is None and self._run_to_entry(_report_fork)

    def _run_to_entry(self, on_child: Callable[[], None]) -> bool:
        entry = self._debugger.entry_address()
        self._debugger.stop_at_crashes(True)
        if self._debugger.top().register("pc") != entry:
            self._debugger.run_to(entry)
        if self._debugger.exit() is not None:
            return False
        self._debugger.unbuffer_stdout()
        self._debugger.on_child(on_child)
        return self._debugger.top().register("pc") == entry

    def attach(self, pid: int) -> bool:
        self._debugger.attach(pid)
        channel.send("started", {"pid": pid})
        self._debugger.on_child(_report_child)
        return True

    def openCore(self, core: str, program: str) -> Json:
        return self._describe(self._debugger.open_core(core, program))

    def detach(self, terminate: bool) -> None:
        self.sites.flush()
        self._debugger.detach(terminate)

    def setLineSites(self, file: str, sites: list[Json]) -> list[Json]:
        return self.sites.replace(file, [{**site, "place": {**site["place"], "file": file}} for site in sites])

    def setFunctionSites(self, sites: list[Json]) -> list[Json]:
        return self.sites.replace("functions", sites)

    def setDataSites(self, sites: list[Json], thread: int | None = None, frame: int = 0) -> list[Json]:
        return self._watches.replace(sites, None if thread is None else self._debugger.frame(thread, frame))

    def setExceptions(self, mode: str) -> None:
        self._exceptions = mode
        self._debugger.stop_at_crashes(mode != "none")
        self._hooks.clear()
        if mode == "none":
            return
        for watch, missed in (CRASH_HOOKS[runtime] for runtime in self._runtimes if runtime in CRASH_HOOKS):
            if not watch(self._hooks) and not self._has_execed:
                tool = f"this program's runtime with {self._debugger.name}"
                self._hooks.missed(tool, f"the program will not stop at {missed}", self._debugger.version())
        if mode == "all" and "cpp" in self._runtimes:
            _watch(self._hooks, "__cxa_throw", crashes.of_throw)
        self._runners.watch(mode == "all")

    def start(self, stopOnEntry: bool) -> None:
        """The first `move` follows."""
        if stopOnEntry:
            self._stop_at_main()

    def _stop_at_main(self) -> None:
        def on_pass(frame: Frame) -> bool:
            self.remember(frame, {"entry": True})
            return True

        self._entry_breakpoint, found = self._functions.break_in("main", None, on_pass)
        if not found:
            channel.note("The program has no symbol main, so it could not be stopped there.")

    def record(self) -> None:
        self._debugger.record()

    def move(self, motion: str, thread: int | None = None, level: int = 0) -> bool:
        """Returns whether the move has become a step over an `.await`, which may end in any thread."""
        self._watches.refresh()
        frame = self._debugger.top() if thread is None else self._debugger.frame(thread, level)
        self._motion, self._moved = motion, frame.thread
        reads_result = motion == "step_out" and frame.is_rust() and not frame.is_inlined()
        self._leaving = (PendingResult(self._debugger, frame, False), frame.base()) if reads_result else None
        if self._catches:
            self._catches.follow(motion, frame)
        awaits = motion == "next" and frame.is_rust() and self._await_step.begin(frame)
        self._debugger.move("continue" if awaits else motion, frame)
        return awaits

    def endStep(self) -> None:
        self._await_step.end()

    def pause(self) -> None:
        self._debugger.pause()

    def report(self) -> None:
        """Sends what has happened since the program last moved, if anything has."""
        exit = self._debugger.exit()
        stops = self._debugger.take_stops()
        if exit is not None and not self._has_ended:
            self._has_ended = True
            self.sites.flush()
            channel.send("finished", {"exit": exit})
        elif stops and exit is None:
            self.sites.flush()
            channel.send("threadsStopped", [self._describe(stop) for stop in stops])
            self._remembered.clear()

    def remember(self, frame: Frame, facts: Json) -> None:
        known = self._remembered.setdefault(frame.thread, {})
        for name, value in facts.items():
            known[name] = known.get(name, []) + value if isinstance(value, list) else value

    def _on_exec(self) -> None:
        """Addresses mean nothing in the new program, and its libraries have yet to load."""

        def on_pass(frame: Frame) -> bool:
            self.remember(frame, {"loaded": True})
            return True

        self._has_execed = True
        self._traces.clear()
        self._hooks.clear()
        self._loaded_breakpoint = self._debugger.break_at_address(self._debugger.entry_address(), on_pass)

    def _on_loaded(self) -> None:
        if self._loaded_breakpoint:
            self._loaded_breakpoint.delete()
            self._loaded_breakpoint = None
        self._debugger.unbuffer_stdout()
        self.setExceptions(self._exceptions)

    def _is_crash(self, name: str) -> bool:
        """Both debuggers stop at every SIGTRAP, even one that the program expects."""
        return name != "SIGTRAP" or not (self._exceptions == "none" or self._debugger.handles(signal.SIGTRAP))

    def _has_own_handler(self, name: str) -> bool:
        """Rust and the sanitizers always have one, which ends the program. A core dump has not moved."""
        if "rust" in self._runtimes or "sanitizer" in self._runtimes or not self._moved:
            return False
        return name in CRASH_SIGNALS and self._debugger.handles(signal.Signals[name])

    def _describe(self, stop: StoppedThread) -> Json:
        facts: Json = {"thread": stop.thread, "reason": stop.reason, **self._remembered.get(stop.thread, {})}
        if facts.get("entry") and self._entry_breakpoint:
            self._entry_breakpoint.delete()
            self._entry_breakpoint = None
        if stop.thread == self._await_step.arrived:
            facts["awaited"] = True
        if stop.reason == "exec":
            self._on_exec()
            facts.update(self.project.on_exec())
        if facts.pop("loaded", False):
            self._on_loaded()
        if stop.reason == "signal" and self._is_crash(stop.signal):
            facts["exception"] = crashes.of_signal(self._debugger, stop.thread, stop.signal)
            if self._has_own_handler(stop.signal):
                facts["exception"]["message"] += "; the program has a handler for it"
                facts["mayGoOn"] = True
        if facts.get("exception", {}).get("type", "").endswith("Sanitizer"):
            facts["mayGoOn"] = True
        if "exception" in facts and "test" not in facts:
            test = self._runners.test_of(self._debugger.top(stop.thread))
            facts.update({"test": test} if test else {})
        returned = self._returned(stop.thread) if self._motion == "step_out" and stop.thread == self._moved else None
        if returned is not None:
            facts["returned"] = returned
        written = self._watches.written(stop.thread, self._motion in BACKWARDS) if stop.reason == "watch" else None
        if written:
            facts["data"] = written["data"]
            for name in ("sites", "probes"):
                facts[name] = facts.get(name, []) + written[name]
        if written and self._motion not in BACKWARDS:
            # The processor stops after the write, which may be on the next line already.
            top = self._debugger.top(stop.thread)
            file, line = self._debugger.place_of(top.register("pc") - 1)
            if file == top.place()[0] and line:
                facts["writtenAt"] = line
        return facts

    def _returned(self, thread: int) -> str | None:
        top = self._debugger.top(thread)
        if self._leaving:
            result, base = self._leaving
            line = result.line(top) if top.register("sp") == base else NOT_READ
            return None if line in (NOT_READ, "()") else line
        value = self._debugger.returned()
        if value is None or value.kind == "void" or value.size == 0:
            return None
        return Reader(self._debugger, top.is_rust()).line(value)
