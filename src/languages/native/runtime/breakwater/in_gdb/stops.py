"""Why a program stopped or ended, where GDB does not say it plainly."""

from __future__ import annotations

import signal

import gdb

from ..model import Json

INT3 = b"\xcc"
REASONS = {
    "breakpoint-hit": "breakpoint",
    "watchpoint-trigger": "watch",
    "exec": "exec",
    "end-stepping-range": "step",
    "function-finished": "step",
}


def cause_of(event: gdb.StopEvent, is_stepping: bool) -> tuple[str, str]:
    """A stop's reason, and the name of its signal."""
    if hasattr(event, "details"):
        if not event.details and _is_own_trap():
            return "signal", "SIGTRAP"
        return REASONS.get(event.details.get("reason"), "other"), event.details.get("signal-name", "")
    # GDB 14 tells only by the event's class.
    if isinstance(event, gdb.SignalEvent):
        return "signal", event.stop_signal
    if isinstance(event, gdb.BreakpointEvent):
        if any(hit.type == gdb.BP_CATCHPOINT for hit in event.breakpoints):
            return "exec", ""
        return "breakpoint" if all(hit.type == gdb.BP_BREAKPOINT for hit in event.breakpoints) else "watch", ""
    if _is_own_trap():
        return "signal", "SIGTRAP"
    return "step" if is_stepping else "other", ""


def _is_own_trap() -> bool:
    """GDB 17 gives no details for a SIGTRAP of the program's own, nor for some that end its own steps."""
    info = gdb.convenience_variable("_siginfo")
    if info is None or info["si_signo"] != signal.SIGTRAP:
        return False
    if info["si_code"] <= 0:
        return True  # A process sent it.
    has_cause = "with signal SIGTRAP" not in gdb.execute("info program", to_string=True)
    return not has_cause and bytes(gdb.selected_inferior().read_memory(gdb.newest_frame().pc() - 1, 1)) == INT3


def killed(pid: int) -> Json | None:
    """GDB 17 does not notice that a stopped program was killed, but its zombie keeps the status."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
    except OSError:
        return None
    return {"signal": "SIGKILL"} if fields[0] == b"Z" and int(fields[49]) == signal.SIGKILL else None
