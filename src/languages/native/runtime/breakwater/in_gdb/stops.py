"""Why a program stopped or ended, where GDB does not say it plainly."""

from __future__ import annotations

import signal

import gdb

from ..model import Json

REASONS = {
    "breakpoint-hit": "breakpoint",
    "watchpoint-trigger": "watch",
    "end-stepping-range": "step",
    "function-finished": "step",
}


def cause_of(event: gdb.StopEvent, is_stepping: bool, is_recording: bool) -> tuple[str, str]:
    """A stop's reason, and the name of its signal."""
    if hasattr(event, "details"):
        return REASONS.get(event.details.get("reason"), "other"), event.details.get("signal-name", "")
    # GDB 14 tells only by the event's class.
    if isinstance(event, gdb.SignalEvent):
        return "signal", event.stop_signal
    if isinstance(event, gdb.BreakpointEvent):
        return "breakpoint" if all(hit.type == gdb.BP_BREAKPOINT for hit in event.breakpoints) else "watch", ""
    if is_stepping:
        return "step", ""
    return ("other", "") if is_recording else ("signal", "SIGTRAP")


def killed(pid: int) -> Json | None:
    """GDB 17 does not notice that a stopped program was killed, but its zombie keeps the status."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
    except OSError:
        return None
    return {"signal": "SIGKILL"} if fields[0] == b"Z" and int(fields[49]) == signal.SIGKILL else None
