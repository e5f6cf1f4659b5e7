"""Stops at the throw of a C++ exception that will leave its test, while the frames that threw it still exist."""

from __future__ import annotations

import re
from itertools import islice

from .. import crashes
from ..failures import FailureHooks
from ..model import Frame

#: In the unwinder's exception header: the stack pointer of the frame that will catch it.
CATCHER_SP = 24
MAX_FRAMES = 500


class Escapes:
    """`catcher` matches the runner's function that catches what a test lets out. Its own exceptions begin with `own`."""

    def __init__(self, hooks: FailureHooks, catcher: str, own: str) -> None:
        self._hooks = hooks
        self._catcher = catcher
        self._own = own
        self._has_stopped = False

    def watch(self) -> None:
        self._hooks.at_symbol("_Unwind_SetGR", self._on_pass)

    def was_reported(self) -> bool:
        """Whether the failure that the runner now reports has stopped at its throw already. True once for each."""
        has_stopped, self._has_stopped = self._has_stopped, False
        return has_stopped

    def _on_pass(self, frame: Frame) -> bool:
        # This is called once the search for a handler has ended, before any frame is left. Register 0 gets the header.
        if frame.register(crashes.ARGUMENTS[1]) & 0xFFFFFFFF != 0:
            return False
        if not any("__cxa_throw" in each.function() for each in islice(frame.outwards(), 6)):
            return False  # It is on its way up already.
        header = frame.register(crashes.ARGUMENTS[2])
        goal = self._hooks.debugger.word(header + CATCHER_SP)
        for each in islice(frame.outwards(), MAX_FRAMES):
            if each.register("sp") > goal:
                break
            if each.register("sp") == goal and re.search(self._catcher, each.function()):
                exception = crashes.of_header(self._hooks.debugger, header)
                self._has_stopped = not exception["type"].startswith(self._own)
                return self._has_stopped and self._hooks.stop(frame, exception)
        return False
