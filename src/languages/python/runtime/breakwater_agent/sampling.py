"""Where a running program's threads are. A few are watched for a moment, to find the loop that each is in."""

from __future__ import annotations

from _queue import Empty, SimpleQueue
from types import CodeType, FrameType
from typing import Callable

from . import frames, scopes
from .channel import Message
from .stops import Stops
from .threads import Threads, get_ident
from .values import Renderer

SAMPLE_FRAMES = 50
OUTER_USER_FRAMES = 10
WATCHED_THREADS = 4
MAX_LOCALS = 100
# A watch ends after this long, or this many lines.
WATCH_SECONDS = 0.1
WATCH_LINES = 2000


class _Watch:
    """One thread's user frames. They go by identity, since holding a frame would keep its variables alive."""

    def __init__(self, stack: frames.Stack) -> None:
        own = [frame for frame, _ in stack if not frames.is_library(frame)]
        self.depths = {(id(frame), id(frame.f_code)): depth for depth, frame in enumerate(reversed(own))}
        self.files = {frame.f_code.co_filename for frame in own}
        self.innermost = own[0].f_code if own else None
        self.passes: dict[tuple[int, int], int] = {}
        self.has_moved = False
        # The outermost frame in which a line has run twice; and the thread as it was at that line, or at its first.
        self.looping: int | None = None
        self.snapshot: Message | None = None

    def repeating(self) -> list[int]:
        return sorted(line for (depth, line), count in list(self.passes.items()) if depth == self.looping and count > 1)


class Sampler:
    def __init__(self, threads: Threads, stops: Stops, renderer: Callable[[], Renderer], changed: Callable[[], None]):
        self._threads = threads
        self._stops = stops
        self._renderer = renderer
        self._changed = changed
        self._watches: dict[int, _Watch] = {}
        self._codes: set[int] = set()
        self._lines_left = 0
        self._enough: SimpleQueue[None] = SimpleQueue()
        # The files whose lines are wanted now.
        self.files: set[str] = set()
        # The functions that the latest sample found running lines at full pace, and not waiting.
        self.busy: list[CodeType] = []

    def sample(self, may_trace: bool) -> list[Message]:
        watches = self._watch() if may_trace and not self._stops.current else {}
        moving = [watch for watch in watches.values() if watch.has_moved and self._lines_left <= 0]
        self.busy = [watch.innermost for watch in moving if watch.innermost]
        threads: list[Message] = []
        for ident, top in self._threads.tops().items():
            watch, waiting = watches.get(ident), self._stops.waiting.get(ident)
            stack = waiting.stack if waiting else frames.stack_from(top)
            if watch and watch.snapshot:
                seen = {**watch.snapshot, "repeating": watch.repeating()}
            else:
                # Only a frame that stands still can be read from another thread.
                seen = self._describe(stack, with_locals=watch is not None and not watch.has_moved)
            if seen["frames"]:
                threads.append({"id": self._threads.number(ident), "name": self._threads.name(ident), **seen})
        return threads

    def forget(self) -> None:
        self._watches, self._codes, self.files = {}, set(), set()

    def wants(self, frame: FrameType) -> bool:
        return id(frame.f_code) in self._codes

    def line(self, frame: FrameType) -> None:
        """On the program's thread."""
        watch = self._watches.get(get_ident())
        if watch is None:
            return
        watch.has_moved = True
        depth = watch.depths.get((id(frame), id(frame.f_code)))
        if depth is None:
            return
        place = (depth, frame.f_lineno)
        passes = watch.passes[place] = watch.passes.get(place, 0) + 1
        is_outer_loop = passes > 1 and (watch.looping is None or depth < watch.looping)
        if is_outer_loop or watch.snapshot is None:
            with self._threads.debugging():
                snapshot = self._describe(frames.stack_from(frame), with_locals=True)
            watch.snapshot, watch.looping = snapshot, depth if is_outer_loop else None
        self._lines_left -= 1
        if self._lines_left == 0:
            self._enough.put(None)

    def _watch(self) -> dict[int, _Watch]:
        busy = [ident for ident, top in self._threads.tops().items() if frames.innermost_user(top)]
        watches = {ident: _Watch(self._stops.stack(ident)) for ident in busy[:WATCHED_THREADS]}
        if not watches:
            return {}
        self._watches, self._lines_left, self._enough = watches, WATCH_LINES, SimpleQueue()
        self._codes = {code for watch in watches.values() for _, code in watch.depths}
        self.files = {file for watch in watches.values() for file in watch.files}
        self._changed()
        try:
            self._enough.get(timeout=WATCH_SECONDS)
        except Empty:
            pass
        self.forget()
        self._changed()
        return watches

    def _describe(self, stack: frames.Stack, with_locals: bool) -> Message:
        outer = [position for position in stack[SAMPLE_FRAMES:] if not frames.is_library(position[0])]
        shown = stack[:SAMPLE_FRAMES] + outer[-OUTER_USER_FRAMES:]
        described = {"frames": [{"id": -1, **frames.describe(position)} for position in shown]}
        own = frames.innermost_user_position(stack) if with_locals else None
        if own is None:
            return described
        renderer = self._renderer()
        variables = scopes.variables(own[0], "locals")[:MAX_LOCALS]
        return {**described, "locals": [renderer.variable(name, value) for name, value in variables]}
