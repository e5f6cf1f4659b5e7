"""Traced calls: their arguments, and their results, which are read where each call returns to."""

from __future__ import annotations

import platform
from typing import Callable, NamedTuple

from . import crashes
from .model import Breakpoint, Debugger, Frame, Json
from .results import PendingResult
from .values.raw_pointers import marked_locals
from .values.reader import Reader

#: In glibc, `_longjmp` and `siglongjmp` are the first of these by other names.
LONGJMPS = ("longjmp", "__longjmp_chk")
SAVED_SP, SECRET = 48, 48
MAX_STACK_BYTES = 1 << 30
#: By runtime: where it throws, what reads the exception there, and where it catches.
UNWINDING = {
    "cpp": ("__cxa_throw", crashes.of_throw, "__cxa_begin_catch"),
    "rust": ("rust_panic", crashes.of_panic, "__rust_panic_cleanup"),
}


class OpenCall(NamedTuple):
    base: int
    function: str
    returns_to: int
    result: PendingResult
    end: Callable[[Json], None]


class Traces:
    def __init__(self, debugger: Debugger, language: str) -> None:
        self._language = language
        self._debugger = debugger
        #: By thread, outermost first.
        self._calls: dict[int, list[OpenCall]] = {}
        #: By address. They outlast their calls, since a breakpoint must not be deleted while it is being hit.
        self._returns: dict[int, Breakpoint] = {}
        self._in_runtime: list[Breakpoint] = []
        #: By thread, the exception that is on its way up.
        self._thrown: dict[int, str] = {}

    def enter(self, frame: Frame) -> None:
        """Once for each pass of a traced function, before any `begin`."""
        if not frame.is_inlined():
            self._unwind(frame.thread, frame.base() + 1)

    def begin(self, frame: Frame, end: Callable[[Json], None]) -> Json:
        """Describes the call. `end` gets its result, unless it was inlined and so never returns."""
        reader, base, caller = Reader(self._debugger, frame.is_rust()), frame.base(), frame.older()
        calls = self._calls.setdefault(frame.thread, [])
        call: Json = {
            "args": {local.name: reader.line(local.value) for local in marked_locals(frame) if local.is_argument},
            "depth": len({call.base for call in calls if call.base > base or frame.is_inlined()}),
        }
        if caller:
            call["caller"] = caller.describe()
        if caller and not frame.is_inlined():
            self._watch_unwinding()
            address = caller.register("pc")
            calls.append(OpenCall(base, frame.function(), address, PendingResult(self._debugger, frame, True), end))
            if address not in self._returns:
                self._returns[address] = self._debugger.break_at_address(address, self._on_return)
        return call

    def clear(self) -> None:
        self._calls.clear()
        while self._returns:
            self._returns.popitem()[1].delete()
        while self._in_runtime:
            self._in_runtime.pop().delete()

    def _watch_unwinding(self) -> None:
        if self._in_runtime:
            return
        self._in_runtime = [self._debugger.break_at_symbol(name, self._on_longjmp) for name in LONGJMPS]
        if self._language not in UNWINDING:
            return
        throw, describe, catch = UNWINDING[self._language]

        def on_throw(frame: Frame) -> bool:
            exception = describe(self._debugger, frame) if self._calls.get(frame.thread) else None
            if exception:
                self._thrown[frame.thread] = f"{exception['type']}: {exception['message']}"
            return False

        self._in_runtime += [
            self._debugger.break_at_symbol(throw, on_throw),
            self._debugger.break_at_symbol(catch, self._on_catch),
        ]

    def _on_longjmp(self, frame: Frame) -> bool:
        """Where it lands may be just where a call would have returned to, so its target is worked out."""
        if platform.machine() == "x86_64":
            # glibc keeps the stack pointer rotated by 17 bits, and mixed with a secret of the thread's.
            kept = self._debugger.word(frame.register("rdi") + SAVED_SP)
            target = ((kept >> 17 | kept << 47) % (1 << 64)) ^ self._debugger.word(frame.register("fs_base") + SECRET)
            if 0 < target - frame.register("sp") < MAX_STACK_BYTES:
                self._unwind(frame.thread, target + 1)
        return False

    def _on_catch(self, frame: Frame) -> bool:
        calls = self._calls.get(frame.thread, [])
        live = {(each.base(), each.function()) for each in frame.outwards()} if calls else set()
        while calls and (calls[-1].base, calls[-1].function) not in live:
            calls.pop().end({"threw": self._thrown.get(frame.thread, "an exception")})
        return False

    def _on_return(self, frame: Frame) -> bool:
        place = frame.register("sp"), frame.register("pc")
        self._unwind(frame.thread, place[0])
        calls = self._calls.get(frame.thread, [])
        while calls and (calls[-1].base, calls[-1].returns_to) == place:
            call = calls.pop()
            call.end({"returned": call.result.line(frame)})
        return False

    def _unwind(self, thread: int, below: int) -> None:
        """Ends the calls whose frames are gone though they never returned."""
        calls = self._calls.get(thread, [])
        while calls and calls[-1].base < below:
            calls.pop().end({"threw": "left without returning, as by a longjmp"})
