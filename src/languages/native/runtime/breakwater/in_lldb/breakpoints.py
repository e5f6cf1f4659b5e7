from __future__ import annotations

from functools import partial

import lldb

from ..model import Location, OnPass, RequestError, Breakpoint
from .frames import LldbFrame, place_of

_handlers: dict[int, OnPass] = {}
#: On a runtime's own functions, where no step ends.
_in_runtime: set[int] = set()


class CurrentStep:
    #: The index of the thread that is in a step.
    thread: int | None = None


def on_hit(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _: object) -> bool:
    number = location.GetBreakpoint().GetID()
    handler = _handlers.get(number)
    stops = handler is not None and handler(LldbFrame(frame))
    # LLDB 19 forgets a step that ends on a breakpoint which does not stop. The worker finishes such steps.
    return stops or (frame.GetThread().GetIndexID() == CurrentStep.thread and number not in _in_runtime)


class CodeBreakpoint(Breakpoint):
    def __init__(self, breakpoint: lldb.SBBreakpoint, on_pass: OnPass, in_runtime: bool = False) -> None:
        self._breakpoint = breakpoint
        if in_runtime:
            _in_runtime.add(breakpoint.GetID())
        _handlers[breakpoint.GetID()] = on_pass
        breakpoint.SetScriptCallbackFunction(f"{__name__}.on_hit")

    def delete(self) -> None:
        _handlers.pop(self._breakpoint.GetID(), None)
        self._breakpoint.GetTarget().BreakpointDelete(self._breakpoint.GetID())

    def locations(self) -> list[Location]:
        return [
            Location(*place_of(at.GetAddress().GetLineEntry()), partial(at.SetEnabled, False))
            for at in self._breakpoint
            if at.IsEnabled()
        ]


class Watchpoint(Breakpoint):
    def __init__(self, target: lldb.SBTarget, address: int, size: int) -> None:
        options, error = lldb.SBWatchpointOptions(), lldb.SBError()
        options.SetWatchpointTypeWrite(lldb.eWatchpointWriteTypeOnModify)
        self._target = target
        self._watchpoint = target.WatchpointCreateByAddress(address, size, options, error)
        if error.Fail():
            raise RequestError(
                f"the processor cannot watch {size} more bytes; watch one field or element, remove another data "
                'breakpoint, or launch with adapter_options {debugger: "gdb"}, which has no such limit',
                "unsupported",
            )

    def delete(self) -> None:
        self._target.DeleteWatchpoint(self._watchpoint.GetID())
