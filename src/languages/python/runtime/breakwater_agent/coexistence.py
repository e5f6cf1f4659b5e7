"""Tools in the program that would get in the debugger's way, or complain about it."""

from __future__ import annotations

import sys
import warnings
from typing import Any, Callable

from .engine import Engine
from .patches import Patches

COVERAGE_NOTE = "Before Python 3.12 the debugger and coverage.py cannot both trace, so coverage figures are void."


def arrange(patches: Patches, engine: Engine, note: Callable[[str], None], launch: bool) -> None:
    def then_reclaim(original: Callable[[Any], None]) -> Callable[[Any], None]:
        def method(collector: Any) -> None:
            for tracer in collector.tracers:
                tracer.warn = None  # It would warn if its trace function was replaced.
            original(collector)
            if engine.reclaim():
                note(COVERAGE_NOTE)

        return method

    def share_tracing(module: Any) -> None:
        for name in ("start", "resume", "stop", "pause"):
            patches.set(module.Collector, name, then_reclaim(getattr(module.Collector, name)))

    def stand_down(module: Any) -> None:
        def connect(address: object = None, **_options: object) -> object:
            note("The program's own call to debugpy was skipped, since Breakwater is its debugger.")
            return address

        warnings.filterwarnings("ignore", "incompatible copy of pydevd")
        patches.set(module, "listen", connect)
        patches.set(module, "connect", connect)
        patches.set(module, "wait_for_client", lambda: None)
        patches.set(module, "breakpoint", sys.breakpointhook)

    if launch:
        patches.on_import("debugpy", stand_down)
    patches.on_import("coverage.collector", share_tracing)
    # Its clock would end a test that is only paused.
    patches.on_import("pytest_timeout", lambda module: patches.set(module, "SUPPRESS_TIMEOUT", True))
    # The agent's threads make every process a threaded one.
    warnings.filterwarnings("ignore", r"This process .* is multi-threaded", DeprecationWarning)
