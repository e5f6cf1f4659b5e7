"""Reports what pytest and unittest run, as the events of `src/protocol/test-events.ts`."""

from __future__ import annotations

from typing import Callable

from . import pytest_plugin, unittest_results
from .comparisons import Compare, compare_scalars
from .failures import describe_failure
from .run import Event, Listener, Patcher, TestRun

__all__ = ["Event", "Listener", "TestRun", "describe_failure", "watch"]


def watch(
    listener: Listener, patches: Patcher, is_project_file: Callable[[str], bool], compare: Compare = compare_scalars
) -> TestRun:
    """Starts to report. `is_project_file` is given a code object's file name, and picks a failure's frames."""
    run = TestRun(listener, is_project_file, compare)
    pytest_plugin.install(run, patches)
    unittest_results.install(run, patches)
    return run
