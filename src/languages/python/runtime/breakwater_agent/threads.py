"""The program's threads as the worker numbers them, and the agent's own."""

from __future__ import annotations

import _signal
import _thread
import sys
import threading
from contextlib import contextmanager
from itertools import count
from queue import SimpleQueue
from types import FrameType
from typing import Callable, Iterator

# Bound now: pydevd and gevent both replace these.
start_new_thread = getattr(_thread, "_original_start_new_thread", _thread.start_new_thread)
get_ident = _thread.get_ident
_allocate_lock = _thread.allocate_lock

# These versions start no thread once the main one has finished, though others may run on for long.
_SPARE_HELPERS = 3 if (3, 12) <= sys.version_info < (3, 12, 3) else 0


class Threads:
    def __init__(self, exempt: Callable[[], None]) -> None:
        self._exempt = exempt
        self._own: set[int] = set()
        self._busy: set[int] = set()
        self._work: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._idle = 0
        self._counting = _allocate_lock()
        self._numbers = {threading.main_thread().ident or 0: 1}
        self._next_number = count(2)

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
        try:
            self._own.add(start_new_thread(self._help, ()))
        except RuntimeError:
            return False  # The work waits for a helper to come free.
        return True

    def _help(self) -> None:
        self._own.add(get_ident())
        self._exempt()
        if hasattr(_signal, "pthread_sigmask"):  # The program's signals are for its own threads.
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        while work := self._work.get():
            work()
            with self._counting:
                self._idle += 1
        self._work.put(None)

    @contextmanager
    def debugging(self) -> Iterator[None]:
        """Meanwhile, what this thread runs is the debugger's doing, and passes no breakpoint."""
        outermost = get_ident() not in self._busy
        self._busy.add(get_ident())
        try:
            yield
        finally:
            if outermost:
                self._busy.discard(get_ident())

    def is_debugging(self) -> bool:
        ident = get_ident()
        return ident in self._busy or ident in self._own

    def tops(self) -> dict[int, FrameType]:
        """The innermost frame of each of the program's threads, the oldest thread first."""
        known = dict(vars(threading)["_active"])
        tops = sys._current_frames()
        return {
            ident: tops[ident]
            for ident in {**known, **tops}
            if ident in tops and ident not in self._own and not hasattr(known.get(ident), "is_pydev_daemon_thread")
        }

    def name(self, ident: int) -> str:
        thread = vars(threading)["_active"].get(ident)
        return str(thread.name) if thread else f"thread {self.number(ident)}"

    def number(self, ident: int) -> int:
        return self._numbers.get(ident) or self._numbers.setdefault(ident, next(self._next_number))

    def ident(self, number: int) -> int:
        tops = self.tops()
        for ident, known in list(self._numbers.items()):
            if known == number and ident in tops:
                return ident
        raise Refusal('That thread has ended. Call inspect {what: "threads"} for the live ones.')


class Refusal(Exception):
    """A request cannot be met. The text is for the caller."""
