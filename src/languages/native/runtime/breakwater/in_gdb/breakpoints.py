from __future__ import annotations

import re
from functools import partial
from typing import Any, Callable

import gdb

from ..model import Location, OnPass, Breakpoint
from ..names import rust_pattern
from .frames import Calls, GdbFrame


class _GdbBreakpoint(gdb.Breakpoint):
    def __init__(self, on_pass: OnPass, **where: Any) -> None:
        # Not `internal`: GDB 17 shows an inlined function's frame only at a user's breakpoint.
        super().__init__(**where)
        self._on_pass = on_pass

    def stop(self) -> bool:
        return self._on_pass(GdbFrame(gdb.newest_frame(), gdb.selected_thread())) and not Calls.active


class CodeBreakpoint(Breakpoint):
    def __init__(self, on_pass: OnPass, places: list[dict[str, Any]]) -> None:
        self._breakpoints = [_GdbBreakpoint(on_pass, **where) for where in places]

    def delete(self) -> None:
        for breakpoint in self._breakpoints:
            breakpoint.delete()

    def enable(self, enabled: bool) -> None:
        for breakpoint in self._breakpoints:
            breakpoint.enabled = enabled

    def locations(self) -> list[Location]:
        return [
            Location(at.fullname, at.source[1] if at.source else 0, partial(setattr, at, "enabled", False))
            for breakpoint in self._breakpoints
            if not breakpoint.pending
            for at in breakpoint.locations
        ]


def disable_by_address(_: object) -> None:
    """After an exec, GDB 17 would put these into the new program, and hang if it could not."""
    for breakpoint in gdb.breakpoints():
        if (breakpoint.location or "").startswith("*"):
            breakpoint.enabled = False


class ChildCatchpoints(gdb.Function):
    """A catchpoint has no `stop` method to override, but its condition can call this function."""

    def __init__(self, callback: Callable[[], None]) -> None:
        super().__init__("_breakwater_child")
        self._callback = callback
        for event in ("fork", "vfork"):
            gdb.execute(f"catch {event}", to_string=True)
            gdb.breakpoints()[-1].condition = "$_breakwater_child()"

    def invoke(self) -> int:
        self._callback()
        return 0


class Watchpoint(Breakpoint):
    all: list[Watchpoint] = []

    def __init__(self, address: int, size: int) -> None:
        self._expression = f"*(char(*)[{size}]){address:#x}"
        self._arm()
        self.all.append(self)

    @classmethod
    def use_software(cls) -> None:
        gdb.execute("set can-use-hw-watchpoints 0")
        for breakpoint in cls.all:
            breakpoint._watchpoint.delete()
            breakpoint._arm()

    def delete(self) -> None:
        self.all.remove(self)
        self._watchpoint.delete()

    def _arm(self) -> None:
        with gdb.with_parameter("language", "c"):
            self._watchpoint = gdb.Breakpoint(self._expression, gdb.BP_WATCHPOINT, gdb.WP_WRITE, internal=True)


def rust_functions(name: str) -> list[dict[str, Any]]:
    """GDB 17 finds a Rust function only by its whole path, so its symbols are searched."""
    # GDB's expressions are the basic kind, where these operators need a backslash.
    pattern = re.sub(r"[()|?+]", r"\\\g<0>", rust_pattern(name))
    files = gdb.execute_mi("-symbol-info-functions", "--name", pattern)["symbols"].get("debug", [])
    places = {(file["fullname"], int(each["line"])) for file in files for each in file["symbols"] if "line" in each}
    return [{"source": source, "line": line} for source, line in sorted(places)]
