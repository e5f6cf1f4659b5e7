"""What only CPython's C API can do. Without ctypes, each of these does without."""

from __future__ import annotations

import gc
import sys
from _thread import RLock
from itertools import accumulate, chain, repeat, takewhile
from sys import getrecursionlimit, setrecursionlimit
from types import FrameType
from typing import Any, Callable

# The depth of calls that the debugger may need beyond the program's own.
HEADROOM = 200

try:
    import ctypes

    _api: Any = ctypes.PyDLL(None) if sys.platform != "win32" else ctypes.pythonapi
    _api.PyThreadState_Get  # noqa: B018
except (ImportError, AttributeError, OSError):
    _api = None

# A debug build aborts when a thread takes up the state of another.
CAN_TRACE_OTHER_THREADS = _api is not None and not hasattr(sys, "gettotalrefcount")


def _pointer_function(name: str, arguments: int) -> Any:
    function = _api[name]
    function.restype, function.argtypes = ctypes.c_void_p, [ctypes.c_void_p] * arguments
    return function


def trace_all_threads(settrace: Callable[[Any], None], function: object) -> list[object]:
    """Sets every thread's trace function, and returns those that were there.

    Before 3.12 a thread can only set its own, so this thread takes up each one's state in turn. No bytecode may run
    meanwhile, or threads could switch: the iterators below are all native, and `list` runs them in one go.
    """
    own = _pointer_function("PyThreadState_Get", 0)()
    interpreter = _pointer_function("PyInterpreterState_Main", 0)()
    first = map(_pointer_function("PyInterpreterState_ThreadHead", 1), [interpreter])
    # `accumulate` passes a second argument, which C ignores.
    states = takewhile(bool, accumulate(chain(first, repeat(None)), _pointer_function("PyThreadState_Next", 2)))
    swap = _pointer_function("PyThreadState_Swap", 1)
    turns = zip(map(swap, chain(states, [own])), iter(sys.gettrace, ...), map(settrace, repeat(function)))
    collecting = gc.isenabled()
    gc.disable()
    recursion_limit.lift()
    try:
        done = list(turns)
    finally:
        swap(own)
        recursion_limit.restore()
        if collecting:
            gc.enable()
    return [displaced for _, displaced, _ in done]


def store_locals(frame: FrameType) -> None:
    """Before 3.13 `f_locals` is a copy. This writes back the names that it has."""
    if _api is not None:
        _api.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)


def can_store_locals() -> bool:
    return _api is not None


def raise_in_thread(ident: int, kind: type[BaseException]) -> None:
    """At the thread's next bytecode."""
    if _api is not None:
        _api.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), ctypes.py_object(kind))


class RecursionLimit:
    """Raises the limit while any thread is in the debugger with a deep stack."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._users = 0
        self._original = 0

    def lift(self) -> None:
        with self._lock:
            if not self._users and _api is not None:
                self._original = getrecursionlimit()
                setrecursionlimit(min(self._original + HEADROOM, 2**31 - 1))
            self._users += 1

    def restore(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users and _api is not None and getrecursionlimit() == self._original + HEADROOM:
                # `setrecursionlimit` refuses a limit that is near the present depth.
                _api.Py_SetRecursionLimit(self._original)


recursion_limit = RecursionLimit()
