"""Finds the program's test runner, and hooks into it."""

from __future__ import annotations

from ..failures import FailureHooks
from ..model import Frame
from . import catch2, googletest, libtest

#: By a symbol that every program with that runner has.
CPP_RUNNERS = {googletest.MARK: googletest.GoogleTest, catch2.MARK: catch2.Catch2}


class Runners:
    def __init__(self, hooks: FailureHooks, runtimes: list[str]) -> None:
        self._hooks = hooks
        self._is_cpp = "cpp" in runtimes
        self._libtest = libtest.Libtest(hooks) if "libtest" in runtimes else None
        self._cpp: dict[str, googletest.GoogleTest | catch2.Catch2] = {}

    def watch(self, stops_at_throws: bool) -> None:
        if self._libtest:
            self._libtest.watch()
        for mark, runner in CPP_RUNNERS.items():
            if self._is_cpp and self._hooks.debugger.address_of(mark):
                self._cpp.setdefault(mark, runner(self._hooks)).watch(stops_at_throws)

    def test_of(self, frame: Frame) -> str | None:
        """The name of the test that is running."""
        if self._libtest:
            return libtest.test_of(frame)
        return next((runner.test for runner in self._cpp.values() if runner.test), None)
