"""One process's side of a debug session: wires the parts, and answers the worker's requests."""

from __future__ import annotations

import atexit
import os
import sys
from types import TracebackType
from typing import Any, Callable

from . import coexistence, failures, frames
from .channel import PREFIX, Channel, Message, SocketChannel
from .errors import Refusal
from .events import Events
from .failures import NOT_FAILURES, Failures
from .function_sites import FunctionSites
from .inspection import Inspection
from .jobs import Reprs
from .line_sites import LineSites
from .patches import Patches
from .probes import Probes
from .reporter import Reporter
from .runners import NO_TEST_EVENTS, Runners
from .stops import Stop, Stops
from .threads import Threads, get_ident
from .tracer import Tracer
from .values import Renderer, error_text

if sys.version_info >= (3, 12):
    from .monitoring import MonitoringTracer
else:
    from .settrace import SettraceTracer

CAPABILITIES = ["loads", "sample", "pending", "recordsWithoutStop", "traceResults", "wildcards", "testEvents"]
# These wait for the program's own code, while other requests go on being answered.
SLOW_REQUESTS = ("evaluate", "isTrue")
# What is lost if a module is not as its patch expects. The rest are test runners.
CONSEQUENCES = {
    "threading": "an exception that ends a thread will not stop",
    "multiprocessing": "an exception that ends a child process will not stop",
}


class Session:
    def __init__(
        self, channel: Channel, main_thread: int, rejoin: Callable[[], None] | None = None, next_tracer: Any = None
    ) -> None:
        """A launched program can `rejoin` after a fork. `next_tracer` gets the trace slots back when we leave."""
        self._channel = channel
        self._rejoin = rejoin
        self._exceptions = "none"
        self._state = "configuring"
        self._root = ""
        self._limits: dict[str, int] = {}
        self._threads = threads = Threads(main_thread, lambda: self._tracer.exempt_this_thread())
        self.reporter = reporter = Reporter(channel, lambda: threads.exiting)
        self._stops = Stops(threads, self._retrace, self._report, self._skipped)
        reprs = Reprs(threads, reporter.note)
        self._probes = Probes(
            lambda events: channel.event("probes", {"events": events}),
            lambda: Renderer(self._limits, reprs.for_probe()),
            lambda: [test.name for test in self._runners.run.open],
        )
        self._lines = LineSites(reporter, self._probes)
        self._functions = FunctionSites(reporter, self._probes)
        self._events = Events(reporter, threads, self._stops, self._probes, self._lines, self._functions)
        self._tracer: Tracer
        if sys.version_info >= (3, 12):
            self._tracer = MonitoringTracer(self._events)
        else:
            self._tracer = SettraceTracer(self._events, threads.is_debugging, next_tracer)
        self._inspection = look = Inspection(self._stops, threads, reprs, self._limits, self._tracer.call_traced)
        self._hook_program()
        self._handlers: dict[str, Callable[..., object]] = {
            "handshake": self._handshake,
            "start": self._start,
            "detach": self._detach,
            "setLineSites": lambda file, sites: self._retraced(self._lines.replace(file, sites)),
            "setFunctionSites": lambda sites: self._retraced(self._functions.replace(sites)),
            "setExceptions": self._set_exceptions,
            "resume": self._resume,
            "pause": lambda thread=None: self._stops.pause(thread and threads.ident(thread)),
            "threads": look.threads,
            "stack": look.stack,
            "sample": self._sample,
            "pending": lambda: look.pending(self._root),
            "variables": look.variables,
            "arguments": look.arguments,
            "evaluate": look.evaluate,
            "isTrue": look.is_true,
            "source": look.source,
        }

    def serve(self, channel: SocketChannel) -> None:
        """Returns once the breakpoints are set, and goes on serving from another thread."""

        def answer_while(state: str) -> None:
            while self._state == state:
                request = channel.receive()
                if request is not None:
                    self.handle(request)
                elif self._rejoin and self._stops.current:
                    os._exit(1)  # The worker died. A paused program must not run on unwatched.
                else:
                    self.close()
                if state == "running":
                    self._tracer.exempt_this_thread()
            if self._state == "closed":
                channel.close()

        with self._threads.debugging():
            answer_while("configuring")
            if self._state == "running":
                self._threads.spawn(lambda: answer_while("running"))

    def handle(self, request: Message) -> None:
        name = request["command"][len(PREFIX) :]
        if name in SLOW_REQUESTS:
            self._threads.spawn(lambda: self._answer(name, request))
        else:
            self._answer(name, request)

    def close(self) -> None:
        """Leaves the program running, as it was."""
        if self._state != "closed":
            with self._threads.debugging():
                self._unhook()
                self._probes.flush()
                self._inspection.forget_frames()
                self._stops.close()
                self._threads.close()

    def _answer(self, name: str, request: Message) -> None:
        try:
            result = self._handlers[name](**request.get("arguments", {}))
            # A handler that returns a function wants it called after the answer.
            self._channel.respond(request, {"result": None if callable(result) else result})
            if callable(result):
                result()
        except Refusal as refusal:
            self._channel.respond(request, {"error": {"kind": refusal.kind, "message": refusal.text}})
        except Exception as error:
            message = f'The debugger failed at "{name}": {error_text(error)}'
            self._channel.respond(request, {"error": {"kind": "debugger", "message": message}})

    def _handshake(self, limits: dict[str, int], root: str) -> Message:
        self._limits.update(limits)
        self._root = root
        return {"capabilities": CAPABILITIES}

    def _start(self, stopOnEntry: bool) -> None:
        self._state = "running"
        if stopOnEntry:
            self._stops.stop_at_entry()
        self._retrace()

    def _set_exceptions(self, mode: str) -> None:
        self._exceptions = mode
        self._events.stops_at_raises = mode == "all"
        self._retrace()

    def _resume(self, motion: str, thread: int) -> Callable[[], None]:
        """The answer goes first: once let go, the program may keep the interpreter lock for good."""
        ident = 0 if motion == "continue" else self._threads.ident(thread)
        self._inspection.forget_frames()
        return lambda: self._stops.resume(motion, ident)

    def _sample(self) -> list[Message]:
        self._probes.flush()
        self._tracer.verify()
        return self._inspection.sample()

    def _detach(self, terminate: bool) -> None:
        if terminate:
            self._exit_now(1)
        self.close()

    def _retrace(self) -> None:
        if self._state == "running":
            self._events.update()
            self._tracer.refresh()

    def _retraced(self, bindings: list[Message]) -> list[Message]:
        self._retrace()
        return bindings

    def _report(self, ident: int, stop: Stop) -> None:
        coexistence.suspend_test_timeouts(self._patches)
        self._probes.flush()
        returned = self._inspection.renderer(ident).line(stop.returned[0]) if stop.returned else None
        details = {"exception": stop.exception, "test": stop.test, "returned": returned}
        hit = {"sites": stop.sites, "probes": stop.probes} if stop.probes else {}
        known = {name: value for name, value in details.items() if value is not None}
        self._channel.event("stopped", {"thread": self._threads.number(ident), "reason": stop.reason, **hit, **known})

    def _skipped(self, position: frames.Position, when: str) -> None:
        place = f"{os.path.basename(frames.file_of(position[0]))}:{position[1]}"
        self.reporter.note(f"The breakpoint at {place} was hit {when}, and did not stop.", again=True)

    # Hooks in the program. They run on its threads.

    def _hook_program(self) -> None:
        self._patches = patches = Patches(self._hook_missed)
        # Handlers run in reverse, so this is the last.
        atexit.register(self._at_exit)
        self._failures = Failures(
            patches, self._failed, lambda text: self._channel.event("compileFailed", {"text": text})
        )
        self._runners = Runners(patches, self.reporter, self._test_failed)
        patches.on_import("os", lambda module: patches.set(module, "_exit", self._exit_now))
        patches.set(sys, "breakpointhook", self._on_breakpoint_call)
        if self._rejoin:
            coexistence.skip_debugpy(patches, self.reporter.note)
        self._fork_warning = coexistence.ForkWarning()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._forking, after_in_child=self._forked)

    def _unhook(self) -> None:
        self._state = "closed"
        self._lines.clear()
        self._functions.replace([])
        self._events.stops_at_raises = self._events.every_line = False
        self._tracer.close()
        self._patches.undo()
        self._fork_warning.remove()
        atexit.unregister(self._at_exit)

    def _hook_missed(self, module: str) -> None:
        tool = module.partition(".")[0].lstrip("_")
        self.reporter.hook_missed(tool, CONSEQUENCES.get(tool, NO_TEST_EVENTS))

    def _failed(self, error: BaseException, trace: TracebackType | None) -> None:
        self._stop_at_failure(error, trace, None, {})

    def _test_failed(self, error: BaseException, test: str | None, compared: Message) -> None:
        self._stop_at_failure(error, error.__traceback__, test, compared)

    def _stop_at_failure(
        self, error: BaseException, trace: TracebackType | None, test: str | None, compared: Message
    ) -> None:
        if self._exceptions == "none" or self._state != "running" or isinstance(error, NOT_FAILURES):
            return
        with self._threads.debugging():
            stack = frames.stack_of(trace)
            stop = Stop("exception", {**failures.describe(error), **compared}, test)
        if stack:
            self._stops.stop_here(stack, stop, finished=True)

    def _on_breakpoint_call(self, *_args: object, **_kwargs: object) -> None:
        environ = getattr(self._patches.module("os"), "environ", {})
        if environ.get("PYTHONBREAKPOINT") != "0":
            self._stops.stop_here(frames.stack_from(sys._getframe(1)), Stop("breakpoint"))

    def _finish(self) -> None:
        with self._threads.debugging():
            self._tracer.verify()
            self._probes.finish()
            self._channel.event("finished", {})

    def _at_exit(self) -> None:
        """Tracing goes on, for destructors. But the agent's threads are about to be frozen, and could resume nothing."""
        self._failures.catch_up()
        self._runners.verify()
        self._finish()
        self._threads.exiting = True
        self._stops.close()
        self._retrace()
        self._channel.forget_other_threads()

    def _exit_now(self, status: int) -> None:
        self._finish()
        os._exit(status)

    def _forking(self) -> None:
        if self._state == "running":
            self._fork_warning.before_fork(not self._threads.has_others(get_ident()))
            if not self._rejoin:
                self.reporter.lost("a forked child of the attached process was not followed")

    def _forked(self) -> None:
        """The child has none of our threads, and may have our locks taken. It gets a session of its own."""
        if self._state == "closed":
            return
        own_doing = self._threads.is_debugging() or self._threads.is_evaluating()
        self._channel.close()
        self._stops.forget()
        self._unhook()
        if self._rejoin and not own_doing:
            self._rejoin()
