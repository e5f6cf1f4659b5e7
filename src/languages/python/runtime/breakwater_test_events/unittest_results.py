"""Listens at `unittest.TestResult`, which the results of unittest's and Django's runners extend."""

from __future__ import annotations

import os
import sys
from functools import wraps
from typing import Any, Callable

from .held_output import HeldOutput, of_unittest
from .run import Patcher, TestRun
from .subtests import Subtest


def install(run: TestRun, patches: Patcher) -> None:
    def listen(unittest: Any) -> None:
        _Results(run, patches, unittest)

    patches.on_import("unittest", listen)


class _Results:
    def __init__(self, run: TestRun, patches: Patcher, unittest: Any) -> None:
        self._run = run
        self._patches = patches
        result = unittest.TestResult
        # The first thing that `unittest.main` does, before it imports any test.
        self._before(unittest.TestProgram, "_initArgParsers", self._take_charge)
        self._before(result, "startTest", self._start)
        self._before(result, "stopTest", self._stop)
        self._before(result, "addError", self._fail)
        self._before(result, "addFailure", self._fail)
        self._before(result, "addUnexpectedSuccess", self._pass_unexpectedly)
        self._before(result, "addSkip", self._skip)
        self._before(result, "addExpectedFailure", self._skip)
        self._wrap_subtests(unittest.TestCase)

    def _before(self, owner: type, name: str, listen: Callable[..., None]) -> None:
        original = getattr(owner, name)

        @wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            listen(*args, *kwargs.values())
            return original(*args, **kwargs)

        self._patches.set(owner, name, method)

    def _wrap_subtests(self, case: Any) -> None:
        original, run = case.subTest, self._run

        @wraps(original)
        def sub_test(test: Any, /, *args: Any, **params: Any) -> Any:
            block = original(test, *args, **params)
            outcome = getattr(test, "_outcome", None)
            if not run.open or outcome is None or not outcome.result_supports_subtests:
                return block
            # Under pytest, the test's own object stands in for the result.
            if run.open[0].owner is not test and run.open[0].owner is not outcome.result:
                return block
            message = args[0] if args else params.pop("msg", None)
            return Subtest(run, block, message, params, outcome.expecting_failure)

        self._patches.set(case, "subTest", sub_test)

    def _take_charge(self, _program: object = None) -> None:
        self._run.take_charge("unittest", "{}.{}.{}".format(*sys.version_info))

    def _is_running(self, test: object) -> bool:
        return bool(self._run.open) and self._run.open[0].owner is test

    def _start(self, result: Any, test: Any) -> None:
        # unittest stands a `_FailedTest` in for a file that it could not import.
        if self._run.open or type(test).__name__ == "_FailedTest":
            return
        self._take_charge()
        self._run.start(test.id(), test, *_place(test))
        self._run.open[0].held_output = HeldOutput(lambda: of_unittest(result))

    def _stop(self, result: Any, test: Any) -> None:
        if self._is_running(test):
            self._run.end_all()
            if self._run.stop_requested:
                result.stop()

    def _fail(self, _result: Any, test: Any, info: Any) -> None:
        error = info[1]
        if error.__traceback__ is None:
            error.__traceback__ = info[2]
        if self._is_running(test):
            self._run.fail(error)
        elif not self._run.open:
            self._take_charge()
            self._run.fail_outside_tests(error)

    def _pass_unexpectedly(self, _result: Any, test: Any) -> None:
        if self._is_running(test):
            self._run.fail(None, "Unexpected success")

    def _skip(self, _result: Any, test: Any, _why: object) -> None:
        if self._is_running(test):
            self._run.skip()


def _place(test: Any) -> tuple[str | None, int | None]:
    method = getattr(type(test), getattr(test, "_testMethodName", ""), None)
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    if code is None or type(test).__module__ == "doctest":
        return None, None
    return os.path.realpath(code.co_filename), code.co_firstlineno
