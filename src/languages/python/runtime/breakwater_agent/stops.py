"""Which thread is stopped and why. One stop is reported at a time, and the other threads are held meanwhile."""

from __future__ import annotations

import sys
import time
from _thread import RLock
from contextvars import copy_context
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, Callable

from . import engine, frames
from .calls import instruction
from .channel import Message
from .jobs import Job
from .threads import Threads, get_ident

# How long another thread's stop waits for a step to end. Not for ever: the step may be waiting for that thread.
STEP_PRIORITY_SECONDS = 1.0
# How long a pause waits for a thread to reach a line, before it takes the program to be blocked.
PAUSE_SECONDS = 0.1

_COROUTINE = 0x80
_sleep = time.sleep


class Stop:
    def __init__(self, reason: str, **details: Any) -> None:
        self.details: Message = {"reason": reason, **details}
        self.error: BaseException | None = None
        # What a call returned, when the stop is in its caller; in a list, since None is a value too.
        self.returned: list[object] = []


class Seat:
    """A thread that waits inside the debugger. It runs the jobs in its inbox until it gets None."""

    def __init__(self, stack: frames.Stack, stop: Stop | None, finished: bool) -> None:
        self.stack = stack
        self.unreported = stop
        # Its frames belong to a traceback, so there is nothing left to step through.
        self.finished = finished
        self.context = copy_context()
        self.inbox: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        # The last job that it was given.
        self.job: Job | None = None


class Step:
    def __init__(self, ident: int, frame: FrameType | None, stop: Stop, user_only: bool) -> None:
        self.ident = ident
        self.frame = frame
        self.stop = stop
        self.user_only = user_only


class Stops:
    def __init__(self, tracer: engine.Engine, threads: Threads, report: Callable[[int, Stop], None]) -> None:
        self._engine = tracer
        self._threads = threads
        self._report = report
        self._lock = RLock()
        self.seats: dict[int, Seat] = {}
        self.current: Stop | None = None
        self._step: Step | None = None
        # A pause that no thread has taken up yet, with the thread that it asks for.
        self._pause: tuple[int | None] | None = None
        # The stop that each thread makes at its next suspension.
        self._due: dict[int, Stop] = {}
        self._closed = False

    def stop_at_entry(self) -> None:
        self._begin(Step(get_ident(), None, Stop("entry"), True), engine.INTO_USER)

    def hit(self, sites: list[str], probes: list[int], entering: FrameType | None = None) -> None:
        """This thread stops at this line, or at the first line of the call that it is `entering`."""
        with self._lock:
            stop = self._due.setdefault(get_ident(), Stop("breakpoint", sites=[], probes=[]))
            stop.details["sites"] += sites
            stop.details["probes"] += probes
            if entering:
                self._engine.command([get_ident()], engine.OVER, entering)

    def suspended(self, frame: FrameType, event: str, arg: object) -> None:
        """pydevd has suspended this thread, for a breakpoint, a step or a hold."""
        ident = get_ident()
        with self._lock:
            stop = self._due.pop(ident, None)
            if stop is None and self._step and self._step.ident == ident:
                stop = self._end_of(self._step, frame, event, arg)
                if stop is None:
                    return
            elif stop is None and self._pause and self._pause[0] in (None, ident) and frames.innermost_user(frame):
                stop = Stop("pause")
            elif stop is None and not self.current and not self._pause:
                self._engine.command([ident], engine.RUN)  # A hold that was lifted just now.
                return
            seat = self._seat(frames.stack_from(frame), stop, finished=False)
        self._wait(seat)

    def stop_here(self, stack: frames.Stack, stop: Stop, finished: bool = False) -> None:
        with self._threads.debugging():
            self._wait(self._seat(stack, stop, finished))

    def unwound(self, frame: FrameType) -> None:
        step = self._step
        if step and step.frame is frame:
            self._carry_on(step)

    def pause(self, ident: int | None) -> None:
        with self._lock:
            if self.current:
                return
            self._step = None
            if self._report_next():
                return
            pause = self._pause = (ident,)
            self._engine.command(self._free_threads(), engine.INTO)
        self._threads.spawn(lambda: self._pause_blocked(pause))

    def resume(self, motion: str, ident: int) -> None:
        with self._lock:
            previous, self.current = self.current, None
            seat = self.seats.get(ident)
            stepping = motion != "continue" and not (seat and seat.finished)
            if not stepping and self._report_next():
                return
            stack = self.stack(ident)
            self._engine.command([other for other in self._threads.tops() if other not in self._due], engine.RUN)
            if stepping and stack:
                # A pause is reported in the innermost user frame, and so is any thread but the stopped one.
                exact = seat and previous and previous.details["reason"] != "pause"
                top = stack[0][0]
                self._start_step(ident, motion, top if exact else frames.innermost_user(top) or top)
            self._release(lambda other: other is seat or other.unreported is None)

    def stack(self, ident: int) -> frames.Stack:
        seat = self.seats.get(ident)
        return seat.stack if seat else frames.stack_from(sys._current_frames().get(ident))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.current = self._step = self._pause = None
            self._release(lambda _seat: True)

    def _start_step(self, ident: int, motion: str, frame: FrameType) -> None:
        user = not frames.is_library(frame)
        if motion == "step_in":
            command = engine.INTO_COROUTINE if frame.f_code.co_flags & _COROUTINE else engine.INTO
        else:
            command = engine.OUT if motion == "step_out" else engine.OVER_USER if user else engine.OVER
        self._begin(Step(ident, frame, Stop("step"), user), command)

    def _begin(self, step: Step, command: int) -> None:
        self._step = step
        self._engine.command([step.ident], command, step.frame)

    def _end_of(self, step: Step, frame: FrameType, event: str, value: object) -> Stop | None:
        """The step's stop; or None, if it has to go on because this is no place to end."""
        if event == "return":
            callee = next((inner for inner in frames.outwards(sys._getframe()) if inner.f_back is frame), None)
            if callee is None or not instruction(callee).startswith("RETURN"):
                self._carry_on(step)
                return None
            step.stop.returned = step.stop.returned or [value]
        inside = any(outer is step.frame for outer in frames.outwards(frame))
        if step.user_only and not inside and frames.is_library(frame):
            self._carry_on(step)
            return None
        return step.stop

    def _carry_on(self, step: Step) -> None:
        self._engine.command([step.ident], engine.INTO_USER if step.user_only else engine.INTO)

    def _seat(self, stack: frames.Stack, stop: Stop | None, finished: bool) -> Seat:
        seat = Seat(stack, stop, finished)
        with self._lock:
            if self._closed:
                seat.inbox.put(None)
                return seat
            self.seats[get_ident()] = seat
            if not self._step or self._step.ident == get_ident():
                self._report_next(get_ident())
        return seat

    def _wait(self, seat: Seat) -> None:
        try:
            with self._threads.debugging():
                while job := self._next_job(seat):
                    job()
        finally:
            with self._lock:  # Still seated only if a signal handler has raised.
                if self.seats.get(get_ident()) is seat:
                    del self.seats[get_ident()]

    def _next_job(self, seat: Seat) -> Callable[[], None] | None:
        while True:
            step = self._step
            try:
                return seat.inbox.get(timeout=STEP_PRIORITY_SECONDS if seat.unreported else None)
            except Empty:
                with self._lock:
                    if step is self._step:
                        self._report_next()

    def _report_next(self, preferred: int | None = None) -> bool:
        waiting = [ident for ident, seat in self.seats.items() if seat.unreported]
        if self.current or not waiting:
            return False
        ident = preferred if preferred in waiting else waiting[0]
        seat = self.seats[ident]
        stop, seat.unreported = seat.unreported, None
        assert stop
        self._engine.command(self._free_threads(), engine.INTO_USER)
        self._announce(ident, stop)
        return True

    def _announce(self, ident: int, stop: Stop) -> None:
        self.current = stop
        self._step = self._pause = None
        self._report(ident, stop)

    def _free_threads(self) -> list[int]:
        return [ident for ident in self._threads.tops() if ident not in self.seats and ident not in self._due]

    def _pause_blocked(self, pause: tuple[int | None]) -> None:
        """A thread in a sleep, a read or a lock reaches no line. Its frames stand still, and it is held if it wakes."""
        _sleep(PAUSE_SECONDS)
        with self._lock:
            tops = self._threads.tops()
            if self._pause is pause and tops:
                in_user_code = (ident for ident, top in tops.items() if frames.innermost_user(top))
                self._announce(pause[0] or next(in_user_code, next(iter(tops))), Stop("pause"))

    def _release(self, chosen: Callable[[Seat], bool]) -> None:
        for ident, seat in list(self.seats.items()):
            if chosen(seat):
                del self.seats[ident]
                seat.unreported = None
                seat.inbox.put(None)
