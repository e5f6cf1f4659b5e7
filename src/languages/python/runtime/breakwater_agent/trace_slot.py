"""Each thread has room for one trace function. This puts ours there, and notices when it is taken out."""

from __future__ import annotations

import sys
from _thread import get_ident
from functools import partial
from operator import methodcaller
from sys import _getframe, getprofile, gettrace, setprofile
from types import FrameType
from typing import Any, Callable

from . import cpython
from .patches import Patches
from .tracer import Listener

TraceFunction = Callable[[FrameType, str, Any], Any]

COVERAGE_NOTE = "Before Python 3.12 the debugger and coverage.py cannot both trace, so coverage figures are void."

# debugpy 1.8 replaces sys.settrace with a function that warns.
_settrace: Callable[[Any], None] = (
    getattr(getattr(sys.modules.get("pydevd_tracing"), "TracingFunctionHolder", None), "_original_tracing", None)
    or sys.settrace
)


class TraceSlot:
    def __init__(
        self,
        function: TraceFunction,
        local: TraceFunction,
        listener: Listener,
        is_own_thread: Callable[[], bool],
        retaken: Callable[[], None],
        successor: TraceFunction | None,
    ) -> None:
        self._function = function
        self._local = local
        self._listener = listener
        self._is_own_thread = is_own_thread
        self._retaken = retaken
        self._successor = successor
        self.is_taken = False
        self._closed = False
        self._retaking: set[int] = set()
        # The threads whose slot has changed, and has not been looked at since.
        self._unchecked: set[int] = set()
        self._audited: Any = None
        self.can_take_later = cpython.CAN_TRACE_OTHER_THREADS
        self._patches = Patches()
        self._trace_new_threads(sys.modules["_thread"], "start_new_thread")
        if "threading" in sys.modules:
            self._trace_new_threads(sys.modules["threading"], "_start_new_thread")

    def take(self) -> None:
        """In every thread, now and to come."""
        if self.is_taken:
            return
        self.is_taken = True
        displaced: list[object] = [gettrace()]
        if len(sys._current_frames()) == 1:
            _settrace(self._function)
        elif cpython.CAN_TRACE_OTHER_THREADS:
            displaced = cpython.trace_all_threads(_settrace, self._function)
        else:
            self._listener.lost("this Python has no ctypes, which tracing a running thread needs before 3.12")
        for other in displaced:
            if not self._may_displace(other):
                self._listener.note("The debugger has replaced the program's own sys.settrace function.")
        # An audit hook is called with every event's name, and cannot be removed. This one runs no Python code for
        # other events, and none at all once the property is deleted.
        if self._audited is None:
            self._audited = type("Audited", (), {})
            sys.addaudithook(partial(getattr, self._audited()))
        setattr(self._audited, "sys.settrace", property(lambda _: self._on_settrace(_getframe().f_back)))

    def give_up(self) -> None:
        """Each thread then calls `leave` at its next event."""
        self.is_taken = False
        if hasattr(self._audited, "sys.settrace"):
            delattr(self._audited, "sys.settrace")

    def renew(self) -> None:
        """For a new thread, and inside `sys.call_tracing`, where Python 3.11 traces only after a `sys.settrace`."""
        if self.is_taken and not self._closed and gettrace() in (None, self._function):
            self._set(self._function)

    def leave(self) -> None:
        """Takes our function out of this thread."""
        if gettrace() is self._function:
            self._set(self._successor if self._closed else None)

    def verify(self) -> None:
        if get_ident() in self._unchecked:
            self._unchecked.discard(get_ident())
            self._listener.lost("the debugger's sys.settrace function was removed")

    def close(self) -> None:
        self._closed = True
        self._patches.undo()

    def _set(self, function: TraceFunction | None) -> None:
        self._retaking.add(get_ident())
        try:
            _settrace(function)
        finally:
            self._retaking.discard(get_ident())

    def _trace_new_threads(self, module: Any, name: str) -> None:
        original = getattr(module, name)

        def start_new_thread(function: Any, args: Any, kwargs: Any = None) -> Any:
            # `list` makes both calls, so no frame of ours stays under the thread's own.
            calls = [self.renew, partial(function, *args, **(kwargs or {}))]
            return original(list, (map(methodcaller("__call__"), calls),))

        self._patches.set(module, name, start_new_thread)

    def _on_settrace(self, frame: FrameType | None) -> None:
        """The slot is about to change: by the program, or since an exception came out of a trace function.

        Nothing can be done until it has, so a profile function looks at the thread's next call or return.
        """
        ident = get_ident()
        if ident in self._retaking or ident in self._unchecked or self._is_own_thread():
            return
        if getprofile() is not None:
            self._listener.lost("sys.settrace was changed while the program was being profiled")
            return
        nearest = (frame, frame.f_back) if frame else ()
        watched = [(each, each.f_lasti) for each in nearest if each and each.f_trace is self._local]
        # Python calls no profile function inside an audit hook, so the first event is the program's.
        setprofile(partial(self._after_settrace, watched))
        self._unchecked.add(ident)

    def _after_settrace(self, watched: list[tuple[FrameType, int]], frame: FrameType, event: str, arg: Any) -> None:
        cpython.recursion_limit.lift()  # That limit is the usual cause.
        try:
            setprofile(None)
            if not self._closed and gettrace() is not self._function and self._retake(watched) and event == "call":
                self._function(frame, event, arg)
            self._unchecked.discard(get_ident())
        finally:
            cpython.recursion_limit.restore()

    def _retake(self, watched: list[tuple[FrameType, int]]) -> bool:
        """`watched` are the traced frames that were running at the change, and where."""
        if not self._may_displace(gettrace()):
            self._listener.lost("the program set its own trace function with sys.settrace")
            return False
        self._set(self._function)
        self._retaken()
        if any(frame.f_lasti != offset for frame, offset in watched):
            self._listener.lost("the debugger's sys.settrace function was removed for a few lines")
        return True

    def _may_displace(self, other: Any) -> bool:
        """A project's settings turn coverage on for every test run, so breakpoints have to win over it."""
        if other in (None, self._function, self._successor):
            return True
        module = str(getattr(other, "__module__", None) or type(getattr(other, "__self__", other)).__module__)
        if module.partition(".")[0] == "coverage":
            if hasattr(other, "warn"):
                other.warn = None  # coverage 7 would warn that its trace function was replaced.
            self._listener.note(COVERAGE_NOTE)
            return True
        return "pydevd" in module or module.startswith(__package__ or "")
