"""GoogleTest, through the object that hands its events to the listeners."""

from __future__ import annotations

import re

from .. import channel
from ..crashes import ARGUMENTS
from ..failures import FailureHooks, or_else
from ..model import Frame
from .escapes import Escapes

MARK = "_ZN7testing8UnitTest3RunEv"
REPEATER = "_ZN7testing8internal17TestEventRepeater"
#: Of `TestPartResult::Type`.
FAILURES, SKIP = (1, 2), 3
#: Offsets in `TestInfo` and in `TestPartResult`.
SUITE, NAME = 0, 32
SUMMARY = 48
#: `EXPECT_THAT` and `EXPECT_TRUE` say which side is which. `EXPECT_EQ` does not.
SIDES = re.compile(r"^ *(Expected|Actual): (.*)", re.MULTILINE)


class GoogleTest:
    def __init__(self, hooks: FailureHooks) -> None:
        self._hooks = hooks
        self.test: str | None = None
        self._escapes = Escapes(hooks, "testing::internal::HandleExceptionsInMethodIfSupported", "testing::")

    def watch(self, stops_at_throws: bool) -> None:
        hooks = self._hooks
        hooks.at_symbol(f"{REPEATER}11OnTestStartERKNS_8TestInfoE", self._on_start)
        hooks.at_symbol(f"{REPEATER}9OnTestEndERKNS_8TestInfoE", self._on_end)
        if not hooks.at_symbol(f"{REPEATER}16OnTestPartResultERKNS_14TestPartResultE", self._on_result):
            hooks.missed("GoogleTest", "failing tests will not stop")
        if not stops_at_throws:
            self._escapes.watch()

    def _on_start(self, frame: Frame) -> bool:
        info, text = frame.register(ARGUMENTS[1]), self._hooks.text
        self.test = or_else(lambda: f"{text(info + SUITE)}.{text(info + NAME)}", "")
        return False

    def _on_end(self, _: Frame) -> bool:
        self.test = None
        return False

    def _on_result(self, frame: Frame) -> bool:
        result = frame.register(ARGUMENTS[1])
        kind = self._hooks.debugger.word(result, 4)
        if kind == SKIP and self.test:
            channel.send("test", {"kind": "ended", "test": self.test, "outcome": "skipped"})
        if self._escapes.was_reported() or kind not in FAILURES:
            return False
        message = or_else(lambda: self._hooks.text(result + SUMMARY).strip(), "continue, and see the output")
        sides = {side.lower(): value for side, value in SIDES.findall(message)}
        is_comparison = len(sides) == 2 and message.startswith("Value of:")
        return self._hooks.stop(frame, {"type": "test failure", "message": message, **(sides if is_comparison else {})})
