"""Running the program's own code for the debugger, with a deadline."""

from __future__ import annotations

import _signal
from _contextvars import Context, copy_context
from _thread import allocate_lock
from time import monotonic
from typing import Any, Callable

from .cpython import raise_in_thread
from .errors import kind_of
from .threads import Threads, get_ident
from .values import GuardedRepr, error_text

REPR_SECONDS = 1.0
# For all the reprs of one request.
REPR_BUDGET_SECONDS = 1.0
# A class whose repr was in time this often is trusted in probes.
TRUSTED_AFTER = 20


class Interrupted(BaseException):
    """Raised inside a job that ran out of time."""


class Job:
    """Any thread may `run` it, and another waits."""

    def __init__(self, work: Callable[[], Any], on_main_thread: bool = False) -> None:
        self._work: Callable[[], Any] | None = work
        self._on_main_thread = on_main_thread
        self._done = allocate_lock()
        self._done.acquire()
        self._guard = allocate_lock()
        self._runner: int | None = None
        self._cancelled = False
        self._wakeable = False
        self.finished = False
        self.value: Any = None
        # Only its kind and text: the exception would keep the program's frames and objects alive.
        self.error: tuple[str, str] | None = None

    def run(self) -> None:
        handler = self._make_wakeable()
        try:
            try:
                with self._guard:
                    self._runner = get_ident()
                if self._work and not self._cancelled:
                    self.value = self._work()
            finally:
                with self._guard:
                    self._runner = None
                    if self._cancelled:
                        _absorb_interrupt()
        except BaseException as error:
            self.error = (kind_of(error), error_text(error))
        self._work = None
        if handler is not None:
            _signal.signal(_signal.SIGWINCH, handler)
        self.finished = True
        self._done.release()

    def wait(self, seconds: float) -> bool:
        return self._done.acquire(timeout=max(seconds, 0))

    def interrupt(self) -> None:
        with self._guard:
            self._cancelled = True
            if self._runner is not None:
                raise_in_thread(self._runner, Interrupted)
                _absorb_interrupt()
                if self._wakeable:
                    _signal.pthread_kill(self._runner, _signal.SIGWINCH)

    def _make_wakeable(self) -> Any:
        """A handled signal ends a sleep or a wait, but only the main thread handles signals. Returns the old handler."""
        if not self._on_main_thread or not hasattr(_signal, "SIGWINCH"):
            return None
        if _signal.getsignal(_signal.SIGWINCH) is None:
            return None  # Native code's own, which could not be put back.
        self._wakeable = True
        return _signal.signal(_signal.SIGWINCH, lambda _number, _frame: None)


def _absorb_interrupt() -> None:
    """Leaves none pending for this thread, and lowers the interpreter's flag for them.

    While that flag stays up for a blocked thread, traced code on Python 3.11 spins at its next call.
    """
    try:
        raise_in_thread(get_ident(), Interrupted)
        for _ in range(1000):
            pass
    except Interrupted:
        pass


class Reprs:
    """Runs each `__repr__` on another thread, which can be left behind. A class that was too slow is not asked again."""

    def __init__(self, threads: Threads, note: Callable[[str], None]) -> None:
        self._threads = threads
        self._note = note
        # By name: a class would keep its module's variables alive past the exit.
        self._slow: set[str] = set()
        self._prompt: dict[str, int] = {}

    def for_probe(self) -> GuardedRepr:
        """A probe may render thousands of values, and a change of thread for each would cost more than the reprs."""
        guarded = self.for_request(copy_context())

        def on_this_thread(show: Callable[[Any], str], value: object) -> str | None:
            kind = _class_name(value)
            if kind in self._slow:
                return None
            if self._prompt.get(kind, 0) < TRUSTED_AFTER and not self._threads.exiting:
                return guarded(show, value)
            try:
                return show(value)
            except Exception:
                return None

        return on_this_thread

    def for_request(self, context: Context) -> GuardedRepr:
        left = REPR_BUDGET_SECONDS

        def guarded(show: Callable[[Any], str], value: object) -> str | None:
            nonlocal left
            kind = _class_name(value)
            if kind in self._slow or left <= 0:
                return None
            job = Job(lambda: context.copy().run(show, value))
            started = monotonic()
            self._threads.spawn(job.run)
            finished = job.wait(REPR_SECONDS)
            left -= monotonic() - started
            self._prompt[kind] = self._prompt.get(kind, 0) + finished
            if not finished:
                job.interrupt()
                self._slow.add(kind)
                name = type(value).__name__
                self._note(f"{name}.__repr__ took over {REPR_SECONDS:g} s, so such values are shown by their fields.")
            return job.value if finished and job.error is None else None

        return guarded


def no_repr(show: Callable[[Any], str], value: object) -> str | None:
    """Leaves out the program's own `__repr__`, so values are shown by their fields."""
    return None if show is repr else show(value)


def _class_name(value: object) -> str:
    return f"{type(value).__module__}.{type(value).__qualname__}"
