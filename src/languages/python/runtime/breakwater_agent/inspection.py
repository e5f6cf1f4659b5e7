"""The requests that look at a stopped or running program."""

from __future__ import annotations

import sys
from _contextvars import Context
from types import FrameType
from typing import Any, Callable

from . import expressions, frames, scopes, tasks
from .channel import Message
from .errors import Refusal, tool_call
from .jobs import Job, Reprs
from .library_types import is_runners_own
from .stops import Stops
from .threads import Threads
from .values import Renderer

MAX_VARIABLES = 2000
ARGUMENT_CHARS = 40
HALTED_SHOWN = 3
# How long an interrupted evaluation gets to unwind.
INTERRUPT_SECONDS = 1.0

INTERRUPTED = (
    "It did not finish in time and was interrupted. "
    "The program is still paused; what the expression had changed stays changed."
)
BLOCKED = (
    "It did not finish in time, and waits in native code. "
    "Values can still be read, but its thread cannot go on until that returns. If it never does, restart."
)


class Inspection:
    def __init__(
        self,
        stops: Stops,
        threads: Threads,
        reprs: Reprs,
        limits: dict[str, int],
        call_traced: Callable[[Callable[[], Any]], Any],
    ) -> None:
        self._stops = stops
        self._threads = threads
        self._reprs = reprs
        self._limits = limits
        self._call_traced = call_traced
        # The frames handed out at this stop, by id.
        self._frames: list[FrameType] = []

    def forget_frames(self) -> None:
        self._frames = []

    def threads(self) -> list[Message]:
        return [self._thread(ident) for ident in self._threads.tops()]

    def stack(self, thread: int, start: int, count: int) -> Message:
        stack = self._stops.stack(self._threads.ident(thread))
        return {"frames": self.describe_frames(stack[start : start + count]), "depth": len(stack)}

    def describe_frames(self, stack: frames.Stack) -> list[Message]:
        """Each with an id, which later requests of this stop may give."""
        first = len(self._frames)
        self._frames += [frame for frame, _ in stack]
        return [{"id": id, **frames.describe(position)} for id, position in enumerate(stack, first)]

    def pending(self, root: str) -> list[str]:
        return tasks.pending(self._threads.tops().values(), root)

    def variables(self, thread: int, frame: int, scope: str, names: list[str] | None = None) -> list[Message]:
        renderer = self.renderer(self._threads.ident(thread))
        entries = [each for each in scopes.variables(self._frame(frame), scope) if names is None or each[0] in names]
        variables = [renderer.variable(name, value) for name, value in entries[:MAX_VARIABLES]]
        if len(entries) > MAX_VARIABLES:
            variables.append({"name": "…", "value": f"{len(entries) - MAX_VARIABLES} more; evaluate them by name"})
        return variables

    def arguments(self, thread: int, frame: int) -> str:
        renderer = self.renderer(self._threads.ident(thread))
        named = [each for each in scopes.arguments(self._frame(frame)) if not is_runners_own(each[1])]
        return ", ".join(f"{name}={renderer.line(value, ARGUMENT_CHARS)}" for name, value in named)

    def source(self, thread: int, frame: int) -> str | None:
        found = self._frame(frame)
        command = getattr(sys, "orig_argv", [])
        if found.f_code.co_filename == "<string>":
            return command[-len(sys.argv)] if "-c" in command and not frames.is_library(found) else None
        # It also knows the text of doctests and of modules in archives, if the program has used it.
        linecache = sys.modules.get("linecache")
        if linecache:
            return "".join(linecache.getlines(frames.file_of(found), found.f_globals)) or None
        read = getattr(found.f_globals.get("__loader__"), "get_source", None)
        is_module = found.f_code.co_filename == found.f_globals.get("__file__")
        return read(found.f_globals.get("__name__")) if read and is_module else None

    def evaluate(
        self, thread: int, frame: int, expression: str, timeoutMs: int, depth: int, start: int, count: int | None = None
    ) -> Message:
        ident, found = self._threads.ident(thread), self._frame(frame)
        value = self._run(ident, timeoutMs, lambda: expressions.run(expression, found))
        return self.renderer(ident).opened(value, depth, start, count)

    def is_true(self, thread: int, frame: int, expression: str, timeoutMs: int) -> bool:
        found = self._frame(frame)
        return bool(self._run(self._threads.ident(thread), timeoutMs, lambda: expressions.holds(expression, found)))

    def renderer(self, ident: int) -> Renderer:
        waiting = self._stops.waiting.get(ident)
        return Renderer(self._limits, self._reprs.for_request(waiting.context if waiting else Context()))

    def _run(self, ident: int, timeout_ms: int, work: Callable[[], Any]) -> Any:
        """On the frame's own thread if that waits for us, so that its locks and thread-local values apply."""

        def traced() -> Any:
            with self._threads.evaluating():
                return self._call_traced(work)

        waiting = self._stops.waiting.get(ident)
        with self._stops.evaluation():
            if waiting and (waiting.job is None or waiting.job.finished):
                job = waiting.job = Job(traced, on_main_thread=ident == self._threads.main)
                waiting.inbox.put(job.run)
            else:
                job = Job(traced)
                self._threads.spawn(job.run)
            finished = job.wait(timeout_ms / 1000)
        if not finished:
            job.interrupt()
            raise Refusal("timeout", [INTERRUPTED if job.wait(INTERRUPT_SECONDS) else BLOCKED, *self._halted(ident)])
        if job.error is not None:
            raise Refusal(*job.error)
        return job.value

    def _halted(self, ident: int) -> list[str | Message]:
        names = [self._threads.name(other) for other in list(self._stops.waiting) if other != ident]
        if not names:
            return []
        listed = ", ".join(names[:HALTED_SHOWN]) + (", …" if len(names) > HALTED_SHOWN else "")
        step = tool_call("control", action="next")
        return [f" Other threads are halted at this stop ({listed}), and it may wait for one. They run during ", step, "."]

    def _thread(self, ident: int) -> Message:
        return {"id": self._threads.number(ident), "name": self._threads.name(ident)}

    def _frame(self, id: int) -> FrameType:
        if not 0 <= id < len(self._frames):
            raise Refusal("state", "The program has moved on from that frame.")
        return self._frames[id]
