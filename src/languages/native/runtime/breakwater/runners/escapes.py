"""Stops at the throw of a C++ exception that will leave its test, while the frames that threw it still exist."""

from __future__ import annotations

import re
from itertools import islice
from typing import Callable

from .. import crashes
from ..failures import FailureHooks
from ..model import Frame, Json

#: In the unwinder's exception header: the stack pointer of the frame that will catch it.
CATCHER_SP = 24
MAX_FRAMES = 500


def watch_escapes(hooks: FailureHooks, catcher: str, stop: Callable[[Frame, Json], bool]) -> None:
    """`catcher` matches the runner's function that catches what a test lets out."""

    def on_pass(frame: Frame) -> bool:
        # This is called once the search for a handler has ended, before any frame is left. Register 0 gets the header.
        if frame.register(crashes.ARGUMENTS[1]) & 0xFFFFFFFF != 0:
            return False
        if not any("__cxa_throw" in each.function() for each in islice(frame.outwards(), 6)):
            return False  # It is on its way up already.
        header = frame.register(crashes.ARGUMENTS[2])
        goal = hooks.debugger.word(header + CATCHER_SP)
        for each in islice(frame.outwards(), MAX_FRAMES):
            if each.register("sp") > goal:
                break
            if each.register("sp") == goal and re.search(catcher, each.function()):
                return stop(frame, crashes.of_header(hooks.debugger, header))
        return False

    hooks.at_symbol("_Unwind_SetGR", on_pass)
