"""Passes on what pytest and unittest report, and stops at a test's failure."""

from __future__ import annotations

import os
import sys
from typing import Callable

from breakwater_test_events import watch
from breakwater_test_events.comparisons import Compare

from . import frames
from .channel import Message
from .patches import Patches
from .reporter import Reporter

NO_TEST_EVENTS = "failing tests will not stop, and tests are not told apart"

# The error, the test's name, and the values that were compared.
TestFailed = Callable[[BaseException, "str | None", Message], None]


class Runners:
    def __init__(self, patches: Patches, reporter: Reporter, failed: TestFailed, compare: Compare) -> None:
        self._reporter = reporter
        self._failed = failed
        self.run = watch(self, patches, lambda filename: not frames.is_library_file(filename), compare)

    def runner_started(self, name: str, version: str | None) -> None:
        """Only its absence is news: see `verify`."""

    def test_event(self, event: Message, error: BaseException | None) -> None:
        self._reporter.event("test", event)
        if error is not None:
            self._stop(error, event["test"], event["failure"])

    def failed_outside_tests(self, failure: Message, error: BaseException) -> None:
        self._stop(error, None, failure)

    def verify(self) -> None:
        """At the exit: a process that was pytest must have been heard from."""
        command = os.path.normpath(sys.argv[0]).split(os.sep) if sys.argv else []
        name = frames.command_name(sys.argv[0]) if sys.argv else ""
        is_pytest = name in ("pytest", "py.test") or command[-2:] == ["pytest", "__main__.py"]
        if is_pytest and "_pytest" in sys.modules and not self.run.runner and {"--version", "-V"}.isdisjoint(sys.argv):
            self._reporter.hook_missed("pytest", NO_TEST_EVENTS)

    def _stop(self, error: BaseException, test: str | None, failure: Message) -> None:
        if any(not frames.is_library(frame) for frame, _ in frames.stack_of(error.__traceback__)):
            self._failed(error, test, {side: failure[side] for side in ("expected", "actual") if side in failure})
