"""Which thread is stopped and why. One stop is reported at a time, and the other threads are halted meanwhile."""

from __future__ import annotations

from _contextvars import Context, copy_context
from _queue import Empty, SimpleQueue
from _thread import RLock
from contextlib import contextmanager
from time import sleep
from types import FrameType
from typing import Callable, Iterator

from . import frames
from .causes import Failure
from .jobs import Job
from .steps import Step
from .threads import Threads, get_ident
from .tracer import LINES

# How long another thread's stop waits for a step to end. Not for ever: the step may be waiting for that thread.
STEP_PRIORITY_SECONDS = 1.0
# How long a pause waits for a thread to reach a line, before it takes the program to be blocked.
PAUSE_SECONDS = 0.1


class Stop:
    def __init__(self, reason: str, failure: Failure | None = None, test: str | None = None) -> None:
        self.reason = reason
        self.failure = failure
        self.test = test
        self.note: str | None = None
        self.sites: list[str] = []
        self.probes: list[int] = []
        # What a call returned, when the stop is in its caller; in a list, since None is a value too.
        self.returned: list[object] = []


class WaitingThread:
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
        self.released = False

    def release(self) -> None:
        # Whatever the debugger still refers to would outlive the program's own use of it.
        self.stack, self.unreported, self.job, self.context = [], None, None, Context()
        self.released = True
        self.inbox.put(None)


class Stops:
    def __init__(
        self,
        threads: Threads,
        changed: Callable[[], None],
        report: Callable[[int, Stop], None],
        skipped: Callable[[frames.Position, str], None],
    ) -> None:
        self._threads = threads
        self._changed = changed
        self._report = report
        self._skipped = skipped
        self._lock = RLock()
        self.waiting: dict[int, WaitingThread] = {}
        self.current: Stop | None = None
        self._step: Step | None = None
        # A pause that no thread has taken up yet, with the thread that it asks for.
        self._pause: tuple[int | None] | None = None
        # The stop that each thread makes at its next line, and the call that this line is the first of.
        self._due: dict[int, tuple[Stop, FrameType | None]] = {}
        # The program is stopped, and has other threads, which halt at their next line of the user's code.
        self._halting = False
        # While an expression runs, only these do: it may hand work to an idle pool.
        self._halting_only: set[int] | None = None
        self._closed = False

    # Which events are needed.

    def wants_lines(self) -> bool:
        return bool(self._step or self._pause or self._halting or self._due)

    def wants_ends(self) -> bool:
        return self._step is not None

    def wants_file(self, filename: str) -> bool:
        step = self._step
        if self._pause or step and step.wants_file(filename):
            return True
        return self._halting and frames.may_be_user_file(filename)

    def wanted(self, frame: FrameType) -> int:
        step = self._step
        lines = (
            (self._pause and frames.has_source(frame))
            or (self._halting and not frames.is_library(frame))
            or any(call and call.f_code is frame.f_code for _, call in list(self._due.values()))
        )
        return (LINES if lines else 0) | (step.wanted(frame) if step else 0)

    # What happens on the program's threads.

    def hit(self, frame: FrameType, sites: list[str], probes: list[int], entering: bool = False) -> None:
        """This thread stops at this line, or at the first line of the call that it is `entering`."""
        if not probes or self._cannot_stop((frame, frame.f_lineno)):
            return
        with self._lock:
            stop, _ = self._due.setdefault(get_ident(), (Stop("breakpoint"), frame if entering else None))
            stop.sites += sites
            stop.probes += probes
            if entering:
                self._changed()

    def line(self, frame: FrameType) -> None:
        ident, step = get_ident(), self._step
        stepping = step is not None and step.ident == ident
        if not (stepping or self._pause or self._halting or ident in self._due) or self._threads.is_evaluating():
            return
        with self._lock:
            stop = self._stop_at_line(ident, frame)
            if stop is None and not self._halts(ident, frame):
                return
            thread = self._enter(frames.stack_from(frame), stop, finished=False)
        self._wait(thread)

    def returned(self, frame: FrameType, value: object) -> None:
        step = self._step
        if step is None or step.frame is not frame:
            return
        with self._lock:
            step.frame, step.returned = None, [value]
            caller = frame.f_back
            if step is not self._step or caller is None or not step.may_end_in(caller):
                self._changed()
                return
            thread = self._enter(frames.stack_from(caller), _end_of(step), finished=False)
        self._wait(thread)

    def unwound(self, frame: FrameType) -> None:
        step = self._step
        if step and step.frame is frame:
            with self._lock:
                step.frame = None
                self._changed()

    def stop_here(self, stack: frames.Stack, stop: Stop, finished: bool = False) -> None:
        if self._threads.is_debugging() or stop.failure and self._threads.is_evaluating():
            return
        if not self._cannot_stop(stack[0]):
            with self._threads.debugging():
                self._wait(self._enter(stack, stop, finished))

    # What the worker asks for.

    def stop_at_entry(self) -> None:
        self._step = Step(get_ident(), "entry", None)
        self._changed()

    def pause(self, ident: int | None) -> None:
        with self._lock:
            if self.current:
                return
            self._step = None
            if self._report_next():
                return
            pause = self._pause = (ident,)
            self._changed()
        self._threads.spawn(lambda: self._pause_blocked(pause))

    def resume(self, motion: str, ident: int) -> None:
        with self._lock:
            at_pause = self.current is None or self.current.reason == "pause"
            self.current = None
            thread = self.waiting.get(ident)
            stepping = motion != "continue" and not (thread and thread.finished)
            if not stepping and self._report_next():
                return
            if stepping:
                # A pause is reported in the innermost user frame, and so is a thread that is blocked.
                self._start_step(ident, motion, in_user_frame=at_pause or thread is None)
            self._halting = False
            self._changed()
            self._release(lambda other: other is thread or other.unreported is None)

    def stack(self, ident: int) -> frames.Stack:
        thread = self.waiting.get(ident)
        return thread.stack if thread else frames.stack_from(frames.tops().get(ident))

    @contextmanager
    def evaluation(self) -> Iterator[None]:
        if self._halting:
            self._halting_only = {ident for ident, top in self._threads.tops().items() if frames.innermost_user(top)}
        try:
            yield
        finally:
            self._halting_only = None

    def close(self) -> None:
        with self._lock:
            self.forget()
            self._release(lambda _thread: True)

    def forget(self) -> None:
        """Takes no lock, so that a forked child can call it."""
        self._closed, self._halting = True, False
        self.current = self._step = self._pause = None
        self._due.clear()

    def _cannot_stop(self, position: frames.Position) -> bool:
        if self._threads.is_evaluating():
            self._skipped(position, "inside the evaluated expression")
        elif self._threads.exiting:
            self._skipped(position, "while the interpreter was shutting down")
        else:
            return False
        return True

    def _stop_at_line(self, ident: int, frame: FrameType) -> Stop | None:
        if ident in self._due:
            return self._due.pop(ident)[0]
        if self._step and self._step.ident == ident:
            return _end_of(self._step) if self._step.ends_at_line(frame) else None
        if self._pause and self._pause[0] in (None, ident) and frames.innermost_user(frame):
            return Stop("pause")
        return None

    def _halts(self, ident: int, frame: FrameType) -> bool:
        only = self._halting_only
        return self._halting and (only is None or ident in only) and not frames.is_library(frame)

    def _start_step(self, ident: int, motion: str, in_user_frame: bool) -> None:
        stack = self.stack(ident)
        if stack:
            top = stack[0][0]
            self._step = Step(ident, motion, (frames.innermost_user(top) or top) if in_user_frame else top)

    def _enter(self, stack: frames.Stack, stop: Stop | None, finished: bool) -> WaitingThread:
        thread = WaitingThread(stack, stop, finished)
        with self._lock:
            if self._closed:
                thread.release()
                return thread
            self.waiting[get_ident()] = thread
            if not self._step or self._step.ident == get_ident():
                self._report_next(get_ident())
        return thread

    def _wait(self, thread: WaitingThread) -> None:
        """A signal handler runs even now. What it raises reaches the program once that may go on."""
        raised: list[BaseException] = []
        with self._threads.debugging():
            while True:
                try:
                    job = self._next_job(thread)
                except BaseException as error:
                    raised.append(error)
                    continue
                if job is None:
                    break
                job()
        if raised:
            raise raised.pop(0)

    def _next_job(self, thread: WaitingThread) -> Callable[[], None] | None:
        while not thread.released:
            step = self._step
            try:
                return thread.inbox.get(timeout=STEP_PRIORITY_SECONDS if thread.unreported else None)
            except Empty:
                with self._lock:
                    if step is self._step:
                        self._report_next()
        return None

    def _report_next(self, preferred: int | None = None) -> bool:
        unreported = [ident for ident, thread in self.waiting.items() if thread.unreported]
        if self.current or not unreported:
            return False
        ident = preferred if preferred in unreported else unreported[0]
        thread = self.waiting[ident]
        stop, thread.unreported = thread.unreported, None
        assert stop
        self._announce(ident, stop)
        return True

    def _announce(self, ident: int, stop: Stop) -> None:
        self.current = stop
        self._step = self._pause = None
        self._halting = ident not in self.waiting or self._threads.has_others(ident)
        self._changed()
        self._report(ident, stop)

    def _pause_blocked(self, pause: tuple[int | None]) -> None:
        """A thread in a sleep, a read or a lock reaches no line. Its frames stand still, and it halts if it wakes."""
        sleep(PAUSE_SECONDS)
        with self._lock:
            tops = self._threads.tops()
            if self._pause is pause and tops:
                in_user_code = (ident for ident, top in tops.items() if frames.innermost_user(top))
                self._announce(pause[0] or next(in_user_code, next(iter(tops))), Stop("pause"))

    def _release(self, chosen: Callable[[WaitingThread], bool]) -> None:
        for ident, thread in list(self.waiting.items()):
            if chosen(thread):
                del self.waiting[ident]
                thread.release()


def _end_of(step: Step) -> Stop:
    stop = Stop("entry" if step.motion == "entry" else "step")
    stop.returned, step.returned = step.returned, []
    return stop
