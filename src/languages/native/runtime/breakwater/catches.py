"""Both debuggers lose a step whose call ends in a C++ exception. This stops it where that is caught."""

from __future__ import annotations

from .model import Debugger, Frame, Breakpoint

STEPS = ("next", "step_in", "step_out")


class StepCatchBreakpoint:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._breakpoint: Breakpoint | None = None
        self._thread = 0
        self._base = 0

    def follow(self, motion: str, frame: Frame) -> None:
        """Before each move. A free run pays for no breakpoint."""
        if motion in STEPS:
            self._thread, self._base = frame.thread, frame.base()
            self._breakpoint = self._breakpoint or self._debugger.break_at_symbol("__cxa_begin_catch", self._on_pass)
        elif self._breakpoint:
            self._breakpoint.delete()
            self._breakpoint = None

    def _on_pass(self, frame: Frame) -> bool:
        """A catch further down leaves the step as it was."""
        catcher = frame.older() if frame.thread == self._thread else None
        return catcher is not None and catcher.base() >= self._base
