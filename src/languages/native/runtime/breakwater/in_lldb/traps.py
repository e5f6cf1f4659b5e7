from __future__ import annotations

from functools import partial

import lldb

from ..model import Location, OnPass, Refusal, Trap
from .frames import LldbFrame, place_of

_handlers: dict[int, OnPass] = {}
#: On a runtime's own functions, where no step ends.
_out_of_the_way: set[int] = set()


class Stepping:
    #: The index of the thread that is in a step.
    thread: int | None = None


def on_hit(frame: lldb.SBFrame, location: lldb.SBBreakpointLocation, _: object) -> bool:
    number = location.GetBreakpoint().GetID()
    handler = _handlers.get(number)
    stops = handler is not None and handler(LldbFrame(frame))
    # LLDB forgets a step that ends on a breakpoint which does not stop. The worker finishes such steps.
    return stops or (frame.GetThread().GetIndexID() == Stepping.thread and number not in _out_of_the_way)


class CodeTrap(Trap):
    def __init__(self, breakpoint: lldb.SBBreakpoint, on_pass: OnPass, in_runtime: bool = False) -> None:
        self._breakpoint = breakpoint
        if in_runtime:
            _out_of_the_way.add(breakpoint.GetID())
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


class DataTrap(Trap):
    def __init__(self, target: lldb.SBTarget, address: int, size: int) -> None:
        options, error = lldb.SBWatchpointOptions(), lldb.SBError()
        options.SetWatchpointTypeWrite(lldb.eWatchpointWriteTypeOnModify)
        self._target = target
        self._watchpoint = target.WatchpointCreateByAddress(address, size, options, error)
        if error.Fail():
            raise Refusal(
                f"the processor cannot watch {size} more bytes; watch one field or element, remove another data "
                'breakpoint, or launch with adapter_options {debugger: "gdb"}, which has no such limit',
                "unsupported",
            )

    def delete(self) -> None:
        self._target.DeleteWatchpoint(self._watchpoint.GetID())
