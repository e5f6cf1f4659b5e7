"""The requests that look at a stopped or running program."""

from __future__ import annotations

import linecache
import sys
from contextvars import Context
from types import FrameType
from typing import Any, Callable

from . import failures, frames, scopes, tasks
from .channel import Message
from .jobs import Job, Reprs
from .stops import Stops
from .threads import Refusal, Threads
from .values import Renderer, error_text

MAX_VARIABLES = 2000
ARGUMENT_CHARS = 40
SAMPLE_FRAMES = 50
# How long an interrupted evaluation gets to unwind.
INTERRUPT_SECONDS = 1.0


class Inspection:
    def __init__(self, stops: Stops, threads: Threads, reprs: Reprs) -> None:
        self._stops = stops
        self._threads = threads
        self._reprs = reprs
        # The frames handed out at this stop, by id, with their threads.
        self._frames: list[tuple[int, FrameType]] = []

    def forget_frames(self) -> None:
        self._frames = []

    def threads(self) -> Message:
        return {"threads": [self._thread(ident) for ident in self._threads.tops()]}

    def stack(self, thread: int, start: int, count: int) -> Message:
        ident = self._threads.ident(thread)
        stack = self._stops.stack(ident)
        page = stack[start : start + count]
        first = len(self._frames)
        self._frames += [(ident, frame) for frame, _ in page]
        return {"frames": [{"id": id, **frames.describe(at)} for id, at in enumerate(page, first)], "depth": len(stack)}

    def sample(self) -> Message:
        threads = []
        for ident, top in self._threads.tops().items():
            seat = self._stops.seats.get(ident)
            stack = seat.stack if seat else frames.stack_from(top)
            outer = [position for position in stack[SAMPLE_FRAMES:] if not frames.is_library(position[0])]
            shown = stack[:SAMPLE_FRAMES] + outer[-10:]
            if shown:
                threads.append({**self._thread(ident), "frames": [frames.describe(position) for position in shown]})
        return {"threads": threads}

    def tasks(self) -> Message:
        return {"tasks": tasks.pending(self._threads.tops().values())}

    def variables(self, frame: int, scope: str) -> Message:
        ident, found = self._frame(frame)
        renderer = self._renderer(ident)
        entries = scopes.variables(found, scope)
        variables = [renderer.variable(name, value) for name, value in entries[:MAX_VARIABLES]]
        if len(entries) > MAX_VARIABLES:
            variables.append({"name": "…", "value": f"{len(entries) - MAX_VARIABLES} more; evaluate them by name"})
        return {"variables": variables}

    def arguments(self, frame: int) -> Message:
        ident, found = self._frame(frame)
        renderer = self._renderer(ident)
        return {
            "text": ", ".join(
                f"{name}={renderer.line(value, ARGUMENT_CHARS)}" for name, value in scopes.arguments(found)
            )
        }

    def exception(self) -> Message:
        stop = self._stops.current
        if stop is None or stop.error is None:
            raise Refusal("The program is not stopped at an exception.")
        return failures.describe(stop.error)

    def returned(self, frame: int) -> Message:
        stop = self._stops.current
        return {"text": self._renderer(self._frame(frame)[0]).line(stop.returned[0])} if stop and stop.returned else {}

    def source(self, frame: int) -> Message:
        found = self._frame(frame)[1]
        command = getattr(sys, "orig_argv", [])
        if found.f_code.co_filename == "<string>":
            return {"text": command[-len(sys.argv)]} if "-c" in command and not frames.is_library(found) else {}
        lines = linecache.getlines(frames.file_of(found), found.f_globals)
        return {"text": "".join(lines)} if lines else {}

    def evaluate(
        self, expression: str, frame: int, timeoutMs: int, depth: int, start: int, count: int | None = None
    ) -> Message:
        ident, found = self._frame(frame)
        value = self._run(ident, timeoutMs, lambda: scopes.run(expression, found))
        return self._renderer(ident).opened(value, depth, start, count)

    def test(self, expression: str, frame: int, timeoutMs: int) -> Message:
        ident, found = self._frame(frame)
        return {"holds": self._run(ident, timeoutMs, lambda: bool(scopes.run(expression, found, expression_only=True)))}

    def _run(self, ident: int, timeout_ms: int, work: Callable[[], Any]) -> Any:
        """On the frame's own thread if that waits for us, so that its locks and thread-local values apply."""
        job = Job(work)
        seat = self._stops.seats.get(ident)
        if seat and (seat.job is None or seat.job.finished):
            seat.job = job
            seat.inbox.put(job.run)
        else:
            self._threads.spawn(job.run)
        if not job.wait(timeout_ms / 1000):
            job.interrupt()
            raise Late("interrupted" if job.wait(INTERRUPT_SECONDS) else "blocked")
        if job.error is not None:
            raise Refusal(error_text(job.error))
        return job.value

    def _thread(self, ident: int) -> Message:
        return {"id": self._threads.number(ident), "name": self._threads.name(ident)}

    def _frame(self, id: int) -> tuple[int, FrameType]:
        if id >= len(self._frames):
            raise Refusal("The program has moved on from that frame.")
        return self._frames[id]

    def _renderer(self, ident: int) -> Renderer:
        seat = self._stops.seats.get(ident)
        return Renderer(self._reprs.for_request(seat.context if seat else Context()))


class Late(Exception):
    """An evaluation passed its deadline. The text says whether it was `interrupted` or is still `blocked`."""
