"""One process's side of a debug session: wires the parts, and answers the worker's requests."""

from __future__ import annotations

import atexit
import os
import sys
from types import FrameType, TracebackType
from typing import Any, Callable

from . import coexistence, frames
from .channel import Channel, Message, SocketChannel
from .engine import Engine
from .failures import NOT_FAILURES, Failures
from .inspection import Inspection, Late
from .jobs import Reprs
from .patches import Patches
from .probes import Probes
from .sites import FunctionSites, LineSites
from .stops import Stop, Stops
from .threads import Refusal, Threads
from .values import Renderer, error_text

PREFIX = "breakwater/"
# These wait for the program's own code, while other requests go on being answered.
SLOW_REQUESTS = ("evaluate", "test")

_exit = os._exit


class Session:
    def __init__(
        self, channel: Channel, debugger: Any, launch: bool, on_fork: Callable[[], object] | None = None
    ) -> None:
        self._channel = channel
        self._launch = launch
        self._on_fork = on_fork
        self._exceptions = "none"
        self._state = "configuring"
        self._engine = Engine(debugger, self)
        self._threads = Threads(self._engine.exempt_this_thread)
        self._stops = Stops(self._engine, self._threads, self._report)
        reprs = Reprs(self._threads, self._note)
        self._probes = Probes(
            lambda events: channel.event(PREFIX + "probes", {"events": events}),
            lambda: Renderer(reprs.for_probe()),
        )
        self._lines = LineSites(channel, self._engine, self._probes, self._stops, self._threads)
        self._functions = FunctionSites(channel, self._engine, self._probes, self._stops)
        self._inspection = Inspection(self._stops, self._threads, reprs)
        self._patches = Patches()
        # Handlers run in reverse, so this is the last. After it, the agent's threads are frozen and could resume nothing.
        atexit.register(self.close)
        self._failures = Failures(
            self._patches, self._failed, lambda text: channel.event(PREFIX + "uncompilable", {"text": text})
        )
        self._patches.set(os, "_exit", self._exit_now)
        self._patches.set(sys, "breakpointhook", self._on_breakpoint_call)
        coexistence.arrange(self._patches, self._engine, self._note, launch)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)
        # Each returns the answer, or what to do after answering.
        self._handlers: dict[str, Callable[..., Message | Callable[[], None] | None]] = {
            "lines": lambda file, sites: {"bindings": self._lines.set(file, sites)},
            "functions": lambda sites: {"bindings": self._functions.set(sites)},
            "exceptions": self._set_exceptions,
            "run": self._run,
            "resume": self._resume,
            "pause": lambda thread=None: self._stops.pause(thread and self._threads.ident(thread)),
            "detach": self._detach,
            "sample": self._sample,
            **{
                name: getattr(self._inspection, name)
                for name in (
                    "threads",
                    "stack",
                    "tasks",
                    "variables",
                    "arguments",
                    "exception",
                    "returned",
                    "source",
                    *SLOW_REQUESTS,
                )
            },
        }

    def serve(self, channel: SocketChannel) -> None:
        """Returns once the breakpoints are set, and goes on serving from another thread."""

        def answer_while(state: str) -> None:
            while self._state == state:
                request = channel.receive()
                if request is not None:
                    self.handle(request)
                elif self._launch and self._stops.current:
                    _exit(1)  # The worker died. A paused program must not run on unwatched.
                else:
                    self.close()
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
                self._probes.flush()
            self._unhook()
            self._stops.close()
            self._threads.close()
            self._inspection.forget_frames()

    # What the engine calls, on the program's threads.

    def suspended(self, frame: FrameType, event: str, arg: Any) -> None:
        if self._threads.is_debugging():
            return
        if event != "exception":
            self._stops.suspended(frame, event, arg)
            return
        error, deeper = arg[1], frames.stack_of(arg[2].tb_next)
        # Once for each exception: where it first reaches the user's code.
        if not isinstance(error, NOT_FAILURES) and all(frames.is_library(inner) for inner, _ in deeper):
            self._stops.stop_here(frames.stack_from(frame), _exception_stop(error))

    def running(self, filename: str) -> None:
        self._lines.running(filename)

    def entered(self, frame: FrameType) -> bool:
        return not self._threads.is_debugging() and self._functions.entered(frame)

    def left(self, frame: FrameType, value: object, error: BaseException | None) -> None:
        self._probes.left(frame, value, error)

    def unwound(self, frame: FrameType) -> None:
        self._stops.unwound(frame)

    def _answer(self, name: str, request: Message) -> None:
        try:
            result = self._handlers[name](**request.get("arguments", {}))
            self._channel.respond(request, result if isinstance(result, dict) else {})
            if callable(result):
                result()
        except Late as late:
            self._channel.respond(request, {"late": str(late)})
        except Refusal as refusal:
            self._channel.refuse(request, str(refusal))
        except Exception as error:
            self._channel.refuse(request, f'The debugger failed at "{name}": {error_text(error)}')

    def _set_exceptions(self, mode: str) -> None:
        self._exceptions = mode
        self._engine.watch_raises(mode == "all")

    def _run(self, entry: bool) -> None:
        self._state = "running"
        self._engine.start(from_outside=not self._launch)
        if entry:
            self._stops.stop_at_entry()

    def _resume(self, motion: str, thread: int) -> Callable[[], None]:
        """The answer goes first: once let go, the program may keep the interpreter lock for good."""
        ident = 0 if motion == "continue" else self._threads.ident(thread)
        self._inspection.forget_frames()
        return lambda: self._stops.resume(motion, ident)

    def _sample(self) -> Message:
        self._probes.flush()
        return self._inspection.sample()

    def _detach(self, terminate: bool) -> None:
        if terminate:
            self._exit_now(1)
        self.close()

    def _report(self, ident: int, stop: Stop) -> None:
        self._probes.flush()
        self._channel.event(PREFIX + "stopped", {"thread": self._threads.number(ident), **stop.details})

    def _note(self, text: str) -> None:
        self._channel.event(PREFIX + "note", {"text": text})

    def _failed(self, error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, RecursionError):
            self._engine.reclaim()  # CPython drops a trace function that the limit has struck.
        stack = frames.stack_of(trace)
        wanted = self._exceptions != "none" and self._state == "running" and not isinstance(error, NOT_FAILURES)
        if wanted and stack and not self._threads.is_debugging():
            self._stops.stop_here(stack, _exception_stop(error), finished=True)

    def _exit_now(self, status: int) -> None:
        with self._threads.debugging():
            self._probes.flush()
        _exit(status)

    def _on_breakpoint_call(self, *_args: object, **_kwargs: object) -> None:
        if os.environ.get("PYTHONBREAKPOINT") != "0" and not self._threads.is_debugging():
            self._stops.stop_here(frames.stack_from(sys._getframe(1)), Stop("breakpoint"))

    def _forked(self) -> None:
        """The child has none of our threads, and may have our locks taken. It gets a session of its own."""
        if self._state == "closed":
            return
        own_doing = self._threads.is_debugging()
        self._unhook()
        self._channel.close()
        if self._on_fork and not own_doing:
            self._on_fork()

    def _unhook(self) -> None:
        self._state = "closed"
        self._engine.close()
        self._patches.undo()
        self._failures.close()
        atexit.unregister(self.close)


def _exception_stop(error: BaseException) -> Stop:
    stop = Stop("exception")
    stop.error = error
    return stop
