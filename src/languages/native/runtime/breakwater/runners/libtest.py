"""Rust's test harness. A panic stops anyway; this is for a test that returns `Err`, and for the test's name."""

from __future__ import annotations

import re
from itertools import islice

from ..failures import FailureHooks
from ..model import Breakpoint, Frame
from ..values.reader import Reader

HARNESS = "test::__rust_begin_short_backtrace"
HARNESS_DEPTH = 6
CLOSURE = re.compile(r"::(\{closure#\d+\}|\{\{closure\}\})$")
#: Each error that a `?` passes on costs a pass of a breakpoint. After this many in one test, no more are looked at.
MAX_ERRORS = 200
MAX_FRAMES = 200
MESSAGE_CHARS = 2000


def test_of(frame: Frame) -> str | None:
    """The harness calls a test through a shim and a closure that is named after it."""
    names = [each.function() for each in islice(frame.outwards(), MAX_FRAMES)]
    harness = next((level for level, name in enumerate(names) if HARNESS in name), 0)
    closure = next((name for name in reversed(names[:harness]) if CLOSURE.search(name)), None)
    return closure and CLOSURE.sub("", closure).partition("::")[2]


def _is_test(frame: Frame | None) -> bool:
    names = [each.function() for each in islice(frame.outwards(), HARNESS_DEPTH)] if frame else []
    return any(HARNESS in name for name in names) and names[0] != names[1] and CLOSURE.sub("", names[1]) == names[0]


class Libtest:
    def __init__(self, hooks: FailureHooks) -> None:
        self._hooks = hooks
        self._question_marks: Breakpoint | None = None
        self._errors = 0
        self._reported: set[int] = set()

    def watch(self) -> None:
        debugger = self._hooks.debugger
        if not self._hooks.keep(debugger.break_in_function("test::assert_test_result", True, self._on_result)):
            return
        self._question_marks = debugger.break_in_function("from_residual", True, self._on_question_mark)
        self._hooks.keep(self._question_marks)

    def _on_question_mark(self, frame: Frame) -> bool:
        """A `?` in the test function itself ends the test. Here its locals still exist."""
        if _is_test(frame.older()):
            error = self._error(frame)
            if error:
                self._reported.add(frame.thread)
                return self._hooks.stop(frame, {"type": "test failure", "message": error})
        self._errors += 1
        if self._errors == MAX_ERRORS and self._question_marks:
            self._question_marks.enable(False)
        return False

    def _on_result(self, frame: Frame) -> bool:
        if self._errors >= MAX_ERRORS and self._question_marks:
            self._question_marks.enable(True)
        self._errors = 0
        error = None if frame.thread in self._reported else self._error(frame)
        # This call prints the error as `Debug` has it.
        return bool(error) and self._hooks.stop_on_return(frame, {"type": "test failure", "message": error})

    def _error(self, frame: Frame) -> str | None:
        argument = next((local.value for local in frame.locals() if local.is_argument), None)
        line = Reader(self._hooks.debugger, True).line(argument, MESSAGE_CHARS) if argument else ""
        return f"the test returns {line}" if line.startswith("Err") else None
