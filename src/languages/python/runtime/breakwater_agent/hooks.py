"""The places in the program where the agent learns of failures, tests and `breakpoint()`. They run on its threads."""

from __future__ import annotations

import os
import sys
from types import FrameType, TracebackType
from typing import Callable

from . import caught, coexistence, comparisons, doctests, frames, pools, source
from .causes import Failure
from .channel import Message
from .failures import NOT_FAILURES, Failures
from .patches import Patches
from .reporter import Reporter
from .runners import NO_TEST_EVENTS, Runners
from .stops import Stop, Stops
from .threads import Threads
from .values import Renderer

# What is lost if a module is not as its patch expects. The rest are test runners.
CONSEQUENCES = {
    "threading": "an exception that ends a thread will not stop",
    "multiprocessing.process": "an exception that ends a child process will not stop",
    "doctest": "failing doctests will not stop",
    "_pytest.debugging": "pdb.set_trace() will not stop",
    **dict.fromkeys(pools.CARRIERS, "a failure in a worker process will come without its locals"),
    **dict.fromkeys(("logging", *caught.PRINTERS), "exceptions that a framework catches may not be noted"),
}


class Hooks:
    def __init__(
        self,
        reporter: Reporter,
        threads: Threads,
        stops: Stops,
        renderer: Callable[[], Renderer],
        plain_renderer: Callable[[], Renderer],
    ) -> None:
        """`plain_renderer` runs none of the program's code. It is for failures that may never be shown."""
        self._reporter = reporter
        self._threads = threads
        self._stops = stops
        self._renderer = renderer
        self.stops_at_failures = False
        self.patches = patches = Patches(self._missed)
        self._failures = Failures(patches, self._failed, lambda text: reporter.event("compileFailed", {"text": text}))
        self._runners = Runners(patches, reporter, self._test_failed, self._compare)
        self.tests = self._runners.run
        doctests.watch(patches, threads, self._doctest_failed)
        caught.watch(patches, self._caught)
        pools.send_locals(patches, plain_renderer)
        patches.set(sys, "breakpointhook", self._on_breakpoint_call)
        coexistence.replace_pdb(patches, self._on_set_trace)

    def at_exit(self) -> None:
        self._failures.catch_up()
        self._runners.verify()

    def _missed(self, module: str) -> None:
        self._reporter.hook_missed(module.partition(".")[0].lstrip("_"), CONSEQUENCES.get(module, NO_TEST_EVENTS))

    def _compare(self, left: object, right: object, frame: FrameType, line: int) -> Message:
        if not self.stops_at_failures:
            return {}
        with self._threads.debugging():
            try:
                return comparisons.sides(self._renderer(), left, right, frame, line)
            except Exception:
                return {}  # A key's own `__eq__` or `__hash__` failed.

    def _caught(self, exception: Message) -> None:
        if self.stops_at_failures and not self._threads.is_debugging():
            self._reporter.event("caught", exception)

    def _failed(self, error: BaseException, trace: TracebackType | None) -> None:
        self._stop_at_error(error, trace, None, {})

    def _test_failed(self, error: BaseException, test: str | None, compared: Message) -> None:
        self._stop_at_error(error, error.__traceback__, test, compared)

    def _doctest_failed(self, stack: frames.Stack, failure: Failure, name: str) -> None:
        self._stop_at_failure(stack, failure, self.tests.current or name)

    def _stop_at_error(
        self, error: BaseException, trace: TracebackType | None, test: str | None, compared: Message
    ) -> None:
        if self.stops_at_failures and not isinstance(error, NOT_FAILURES):
            with self._threads.debugging():
                stack, failure = frames.stack_of(trace), Failure(error, compared)
            self._stop_at_failure(stack, failure, test)

    def _stop_at_failure(self, stack: frames.Stack, failure: Failure, test: str | None) -> None:
        if not self.stops_at_failures or not stack:
            return
        stop = Stop("exception", failure, test)
        with self._threads.debugging():
            stop.note = _finally_note(stack)
        self._stops.stop_here(stack, stop, finished=True)

    def _on_breakpoint_call(self, *_args: object, **_kwargs: object) -> None:
        if getattr(self.patches.module("os"), "environ", {}).get("PYTHONBREAKPOINT") != "0":
            self._on_set_trace()

    def _on_set_trace(self, *_args: object, **_kwargs: object) -> None:
        self._stops.stop_here(frames.stack_from(sys._getframe(1)), Stop("breakpoint"))


def _finally_note(stack: frames.Stack) -> str | None:
    for file, line in dict.fromkeys((frames.file_of(frame), line) for frame, line in stack if not frames.is_library(frame)):
        text = source.read(file)
        block = text and text.finally_after(line or 0)
        if block:
            return (
                f"The `finally` at {os.path.basename(file)}:{block} has run since the raise, so values may have changed. "
                "To see them as they were, set a breakpoint on the failing line and restart."
            )
    return None
