"""The program's threads as the worker numbers them, and the agent's own."""

from __future__ import annotations

import _thread
import sys
import threading
from contextlib import contextmanager
from itertools import count
from queue import SimpleQueue
from types import FrameType
from typing import Callable, Iterator

# Bound now: pydevd and gevent both replace these.
_start_new_thread = getattr(_thread, "_original_start_new_thread", _thread.start_new_thread)
get_ident = _thread.get_ident
Inbox = SimpleQueue

_IDLE_HELPERS = 2


class Threads:
    def __init__(self, exempt: Callable[[], None]) -> None:
        self._exempt = exempt
        self._own: set[int] = set()
        self._busy: set[int] = set()
        self._idle: list[SimpleQueue[Callable[[], object] | None]] = []
        self._numbers = {threading.main_thread().ident or 0: 1}
        self._next_number = count(2)
        self._closed = False

    def spawn(self, work: Callable[[], object]) -> None:
        """Runs `work` on a thread that the program can neither list nor wait for."""
        try:
            self._idle.pop().put(work)
        except IndexError:
            _start_new_thread(self._help, (work,))

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().put(None)

    def _help(self, work: Callable[[], object] | None) -> None:
        self._own.add(get_ident())
        inbox: SimpleQueue[Callable[[], object] | None] = Inbox()
        try:
            self._exempt()
            while work:
                work()
                if self._closed or len(self._idle) >= _IDLE_HELPERS:
                    return
                self._idle.append(inbox)
                work = inbox.get()
        finally:
            self._own.discard(get_ident())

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
