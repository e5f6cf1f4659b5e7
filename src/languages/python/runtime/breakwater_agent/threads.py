"""The program's threads as the worker numbers them, and the agent's own."""

from __future__ import annotations

import _signal
import _thread
import sys
from _queue import SimpleQueue
from _thread import allocate_lock
from itertools import count
from types import FrameType
from typing import Any, Callable

from . import frames
from .errors import Refusal, tool_call

# Bound now: debugpy and gevent both replace these.
start_new_thread = getattr(_thread, "_original_start_new_thread", _thread.start_new_thread)
get_ident = _thread.get_ident

# These versions start no thread once the main one has finished, though others may run on for long.
_SPARE_HELPERS = 3 if (3, 12) <= sys.version_info < (3, 12, 3) else 0
_DEBUGGING, _EVALUATING = "debugging", "evaluating"


class _Activity:
    """Says for whom this thread runs code meanwhile. `contextlib` would be code for a step to stop in."""

    def __init__(self, activities: dict[int, str], activity: str) -> None:
        self._activities = activities
        self._activity = activity

    def __enter__(self) -> None:
        self._before = self._activities.get(get_ident())
        self._activities[get_ident()] = self._activity

    def __exit__(self, *_error: object) -> None:
        if self._before is None:
            del self._activities[get_ident()]
        else:
            self._activities[get_ident()] = self._before


class Threads:
    def __init__(self, main: int, exempt: Callable[[], None]) -> None:
        self.main = main
        # The interpreter is shutting down, and only its main thread still runs.
        self.exiting = False
        self._exempt = exempt
        self._own: set[int] = set()
        self._activities: dict[int, str] = {}
        self._work: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._idle = 0
        self._counting = allocate_lock()
        self._numbers = {main: 1}
        self._next_number = count(2)
        self._has_debugpy = "pydevd" in sys.modules

    def spawn(self, work: Callable[[], object]) -> None:
        """Runs `work` on a thread that the program can neither list nor wait for."""
        with self._counting:
            self._idle -= 1
            while self._idle < _SPARE_HELPERS and self._add_helper():
                self._idle += 1
        self._work.put(work)

    def close(self) -> None:
        self._work.put(None)

    def _add_helper(self) -> bool:
        # The program's signals are for its own threads. A new thread inherits the mask.
        mask = getattr(_signal, "pthread_sigmask", None)
        before = mask and mask(_signal.SIG_BLOCK, _signal.valid_signals())
        try:
            self._own.add(start_new_thread(self._help, ()))
        except RuntimeError:
            return False  # The work waits for a helper to come free.
        finally:
            if mask:
                mask(_signal.SIG_SETMASK, before)
        return True

    def _help(self) -> None:
        self._own.add(get_ident())
        while work := self._work.get():
            self._exempt()
            work()
            del work
            # `threading` lists any thread that has asked who it is, as a program's `__repr__` may.
            _listed().pop(get_ident(), None)
            with self._counting:
                self._idle += 1
        self._work.put(None)

    def debugging(self) -> _Activity:
        """Meanwhile, what this thread runs is the debugger's doing, and passes no breakpoint."""
        return _Activity(self._activities, _DEBUGGING)

    def evaluating(self) -> _Activity:
        """Meanwhile, this thread runs the caller's expression: breakpoints count, but cannot stop it."""
        return _Activity(self._activities, _EVALUATING)

    def is_debugging(self) -> bool:
        ident = get_ident()
        activity = self._activities.get(ident)
        if activity is None:
            # At the exit, other threads are frozen wherever they are, and must not then hold a lock of ours.
            return self._is_own(ident) or self.exiting and ident != self.main
        return activity is _DEBUGGING

    def is_evaluating(self) -> bool:
        return self._activities.get(get_ident()) is _EVALUATING

    def tops(self) -> dict[int, FrameType]:
        """The innermost frame of each of the program's threads, the oldest thread first."""
        tops = frames.tops()
        oldest_first = dict.fromkeys([self.main, *list(_listed()), *tops])
        return {ident: tops[ident] for ident in oldest_first if ident in tops and not self._is_own(ident)}

    def has_others(self, ident: int) -> bool:
        return any(other != ident for other in self.tops())

    def name(self, ident: int) -> str:
        thread = _listed().get(ident)
        if thread:
            return str(thread.name)
        return "MainThread" if ident == self.main else f"thread {self.number(ident)}"

    def number(self, ident: int) -> int:
        return self._numbers.get(ident) or self._numbers.setdefault(ident, next(self._next_number))

    def ident(self, number: int) -> int:
        tops = self.tops()
        for ident, known in list(self._numbers.items()):
            if known == number and ident in tops:
                return ident
        raise Refusal("state", ["That thread has ended. See ", tool_call("inspect", what="threads"), "."])

    def _is_own(self, ident: int) -> bool:
        return ident in self._own or self._has_debugpy and hasattr(_listed().get(ident), "is_pydev_daemon_thread")


def _listed() -> dict[int, Any]:
    """The program imports `threading`, or does not."""
    return getattr(sys.modules.get("threading"), "_active", {})
