"""Tools in the program that would get in the debugger's way, or complain about it."""

from __future__ import annotations

import sys
from typing import Any, Callable

from .patches import Patches
from .warning_filters import Ignored


def skip_debugpy(patches: Patches, note: Callable[[str], None]) -> None:
    """A launched program that starts its own debugpy would wait for a client that never comes."""

    def stand_down(module: Any) -> None:
        def connect(address: object = None, **_options: object) -> object:
            note("The program's own call to debugpy was skipped, since Breakwater is its debugger.")
            return address

        patches.set(module, "listen", connect)
        patches.set(module, "connect", connect)
        patches.set(module, "wait_for_client", lambda: None)
        patches.set(module, "breakpoint", sys.breakpointhook)

    patches.on_import("debugpy", stand_down)


def replace_pdb(patches: Patches, stop: Callable[..., None]) -> None:
    """Its prompt would wait for input. pytest puts a `set_trace` of its own into `pdb`."""
    patches.on_import("pdb", lambda pdb: patches.set(pdb, "set_trace", stop))
    patches.on_import("_pytest.debugging", lambda module: patches.set(module.pytestPDB, "set_trace", staticmethod(stop)))


def suspend_test_timeouts(patches: Patches) -> None:
    """pytest-timeout's clock would end a test that is only paused, or slowed by the recorder."""
    module = sys.modules.get("pytest_timeout")
    if module and not getattr(module, "SUPPRESS_TIMEOUT", False):
        patches.set(module, "SUPPRESS_TIMEOUT", True)


class ForkWarning:
    """From Python 3.12 a fork warns if there are other threads, and the agent's must not count."""

    def __init__(self) -> None:
        self._ignored: Ignored | None = None

    def before_fork(self, is_single_threaded: bool) -> None:
        self.remove()
        if sys.version_info >= (3, 12) and is_single_threaded:
            self._ignored = Ignored(message=self)
            self._ignored.__enter__()

    def match(self, message: str) -> bool:
        """As a filter's pattern. The warning may come after the fork's handlers, so the filter removes itself."""
        matches = "is multi-threaded, use of fork" in message
        if matches:
            self.remove()
        return matches

    def remove(self) -> None:
        if self._ignored:
            self._ignored.__exit__()
            self._ignored = None
