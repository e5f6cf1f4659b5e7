from __future__ import annotations

import re
from collections import Counter
from functools import partial

import lldb

from ..model import Frame, Location, OnPass, RequestError, Breakpoint
from .frames import LldbFrame, place_of

#: On x86-64: perhaps `endbr64`, then `push %rbp` and `mov %rsp, %rbp`.
FRAME_SETUP = re.compile(rb"(\xf3\x0f\x1e\xfa)?\x55\x48\x89\xe5")

_handlers: dict[int, OnPass] = {}
#: How often each handler was called.
_seen: Counter[int] = Counter()
#: On a runtime's own functions, where no step ends.
_in_runtime: set[int] = set()


class CurrentStep:
    #: The index of the thread that is in a step.
    thread: int | None = None


def on_hit(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _: object) -> bool:
    number = location.GetBreakpoint().GetID()
    _seen[number] += 1
    handler = _handlers.get(number)
    stops = handler is not None and handler(LldbFrame(frame))
    # LLDB 19 forgets a step that ends on a breakpoint which does not stop. The worker finishes such steps.
    return stops or (frame.GetThread().GetIndexID() == CurrentStep.thread and number not in _in_runtime)


class CodeBreakpoint(Breakpoint):
    def __init__(self, breakpoint: lldb.SBBreakpoint, on_pass: OnPass, in_runtime: bool = False) -> None:
        self._breakpoint = breakpoint
        if in_runtime:
            _in_runtime.add(breakpoint.GetID())
        self._on_pass = on_pass
        self._moved: list[CodeBreakpoint] = []
        _handlers[breakpoint.GetID()] = on_pass if in_runtime else self._on_pass_after_prologue
        breakpoint.SetScriptCallbackFunction(f"{__name__}.on_hit")

    def delete(self) -> None:
        for moved in self._moved:
            moved.delete()
        _handlers.pop(self._breakpoint.GetID(), None)
        self._breakpoint.GetTarget().BreakpointDelete(self._breakpoint.GetID())

    def enable(self, enabled: bool) -> None:
        self._breakpoint.SetEnabled(enabled)

    def unseen_hits(self) -> int:
        """LLDB 19 runs no callback while it evaluates an expression."""
        own = int(self._breakpoint.GetHitCount()) - _seen[self._breakpoint.GetID()]
        return own + sum(moved.unseen_hits() for moved in self._moved)

    def locations(self) -> list[Location]:
        return [
            Location(*place_of(at.GetAddress().GetLineEntry()), partial(at.SetEnabled, False))
            for at in self._breakpoint
            if at.IsEnabled()
        ]

    def _on_pass_after_prologue(self, frame: Frame) -> bool:
        """In a function that GCC compiled from one line, LLDB 19 stops before the arguments are stored."""
        assert isinstance(frame, LldbFrame)
        raw, target = frame.raw, self._breakpoint.GetTarget()
        start = raw.GetFunction().GetStartAddress()
        if start.GetLoadAddress(target) != raw.GetPC():
            return self._on_pass(frame)
        code = raw.GetThread().GetProcess().ReadMemory(raw.GetPC(), 8, lldb.SBError()) or b""
        body = start.GetLineEntry().GetEndAddress().GetLoadAddress(target)
        if not FRAME_SETUP.match(code) or body >= raw.GetFunction().GetEndAddress().GetLoadAddress(target):
            return self._on_pass(frame)
        self._breakpoint.FindLocationByAddress(raw.GetPC()).SetEnabled(False)
        self._moved.append(CodeBreakpoint(target.BreakpointCreateByAddress(body), self._on_pass))
        return False


class Watchpoint(Breakpoint):
    def __init__(self, target: lldb.SBTarget, address: int, size: int) -> None:
        options, error = lldb.SBWatchpointOptions(), lldb.SBError()
        options.SetWatchpointTypeWrite(lldb.eWatchpointWriteTypeOnModify)
        self._target = target
        self._watchpoint = target.WatchpointCreateByAddress(address, size, options, error)
        if error.Fail():
            raise RequestError(
                f"the processor cannot watch {size} more bytes; watch one field or element, remove another data "
                "breakpoint, or use GDB, which has no such limit",
                "unsupported",
            )

    def delete(self) -> None:
        self._target.DeleteWatchpoint(self._watchpoint.GetID())
