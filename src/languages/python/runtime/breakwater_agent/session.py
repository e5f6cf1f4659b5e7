"""One process's side of a debug session: wires the parts, and answers the worker's requests."""

from __future__ import annotations

import atexit
import os
import sys
from typing import Any, Callable

from . import coexistence, frames
from .channel import PREFIX, Channel, Message, SocketChannel
from .errors import Refusal
from .events import Events
from .function_sites import FunctionSites
from .hooks import Hooks
from .inspection import Inspection
from .jobs import Reprs, no_repr
from .line_sites import LineSites
from .probes import Probes
from .reporter import Reporter
from .sampling import Sampler
from .stops import Stop, Stops
from .threads import Threads, get_ident
from .tracer import Tracer
from .values import WHOLE_CHARS, Renderer, error_text

if sys.version_info >= (3, 12):
    from .monitoring import MonitoringTracer
else:
    from .settrace import SettraceTracer

CAPABILITIES = ["loads", "sample", "pending", "recordsWithoutStop", "traceResults", "wildcards", "testEvents"]
# These wait for the program's own code, while other requests go on being answered.
SLOW_REQUESTS = ("evaluate", "isTrue")


class Session:
    def __init__(
        self, channel: Channel, main_thread: int, rejoin: Callable[[], None] | None = None, next_tracer: Any = None
    ) -> None:
        """A launched program can `rejoin` after a fork. `next_tracer` gets the trace slots back when we leave."""
        self._channel = channel
        self._rejoin = rejoin
        self._state = "configuring"
        self._root = ""
        self._limits: dict[str, int] = {}
        self._threads = threads = Threads(main_thread, lambda: self._tracer.exempt_this_thread())
        self.reporter = reporter = Reporter(channel, lambda: threads.exiting)
        self._stops = Stops(threads, self._retrace, self._report, self._skipped)
        reprs = Reprs(threads, reporter.note)

        def renderer() -> Renderer:
            return Renderer(self._limits, reprs.for_probe())

        self._probes = Probes(
            lambda events: channel.event("probes", {"events": events}),
            renderer,
            lambda: [test.name for test in self._hooks.tests.open],
        )
        self._lines = LineSites(reporter, self._probes)
        self._functions = FunctionSites(reporter, self._probes)
        self._sampler = Sampler(threads, self._stops, renderer, self._retrace)
        self._events = Events(reporter, threads, self._stops, self._probes, self._lines, self._functions, self._sampler)
        self._tracer: Tracer
        if sys.version_info >= (3, 12):
            self._tracer = MonitoringTracer(self._events)
        else:
            self._tracer = SettraceTracer(self._events, threads.is_debugging, next_tracer)
        self._inspection = look = Inspection(self._stops, threads, reprs, self._limits, self._tracer.call_traced)
        self._hooks = Hooks(reporter, threads, self._stops, renderer, lambda: Renderer(self._limits, no_repr))
        self._hook_process()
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
        self._hooks.stops_at_failures = mode != "none"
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
        threads = self._sampler.sample(self._tracer.can_trace_unnoticed())
        if sys.version_info < (3, 12):
            self._note_traced_lines()
        return threads

    def _note_traced_lines(self) -> None:
        for code in self._sampler.busy:
            if line := self._lines.unreached_in(code):
                self.reporter.note(
                    f"The program is busy in {code.co_name}, which has a breakpoint on line {line}. Before Python 3.12,"
                    " every line of such a function is traced, even if the breakpoint is never hit, so it can run"
                    " many times slower. A breakpoint after the work, in its caller, costs less."
                )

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
        coexistence.suspend_test_timeouts(self._hooks.patches)
        self._probes.flush()
        if stop.note:
            self.reporter.note(stop.note, again=True)
        details = {
            "exception": stop.failure and stop.failure.describe(self._inspection.describe_frames),
            "test": stop.test,
            "testOutput": self._hooks.tests.held_output()[-WHOLE_CHARS:] or None,
            "returned": self._inspection.renderer(ident).line(stop.returned[0]) if stop.returned else None,
        }
        hit = {"sites": stop.sites, "probes": stop.probes} if stop.probes else {}
        known = {name: value for name, value in details.items() if value is not None}
        self._channel.event("stopped", {"thread": self._threads.number(ident), "reason": stop.reason, **hit, **known})

    def _skipped(self, position: frames.Position, when: str) -> None:
        place = f"{os.path.basename(frames.file_of(position[0]))}:{position[1]}"
        self.reporter.note(f"The breakpoint at {place} was hit {when}, and did not stop.", again=True)

    # The process's exit and forks. These run on the program's threads.

    def _hook_process(self) -> None:
        patches = self._hooks.patches
        # Handlers run in reverse, so this is the last.
        atexit.register(self._at_exit)
        patches.on_import("os", lambda module: patches.set(module, "_exit", self._exit_now))
        if self._rejoin:
            coexistence.skip_debugpy(patches, self.reporter.note)
        self._fork_warning = coexistence.ForkWarning()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._forking, after_in_child=self._forked)

    def _unhook(self) -> None:
        self._state = "closed"
        self._lines.clear()
        self._functions.replace([])
        self._events.stops_at_raises = self._events.every_line = self._hooks.stops_at_failures = False
        self._tracer.close()
        self._hooks.patches.undo()
        self._fork_warning.remove()
        atexit.unregister(self._at_exit)

    def _finish(self) -> None:
        with self._threads.debugging():
            self._tracer.verify()
            self._probes.finish()
            self._channel.event("finished", {})

    def _at_exit(self) -> None:
        """Tracing goes on, for destructors. But the agent's threads are about to be frozen, and could resume nothing."""
        self._hooks.at_exit()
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
        self._sampler.forget()
        self._unhook()
        if self._rejoin and not own_doing:
            self._rejoin()
