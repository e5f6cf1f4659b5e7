"""Catch2, versions 2 and 3. It builds its messages only when asked, so they are read by calls."""

from __future__ import annotations

from ..crashes import ARGUMENTS, IS_ARM
from ..failures import FailureHooks, or_else
from ..model import Frame
from .escapes import Escapes

MARK = "_ZN5Catch7SessionC1Ev"
#: Where each assertion that is to be reported ends: in version 3, and in version 2.
ENDED = (
    "_ZN5Catch10RunContext14assertionEndedEONS_15AssertionResultE",
    "_ZN5Catch10RunContext14assertionEndedERKNS_15AssertionResultE",
)
RESULT = "_ZNK5Catch15AssertionResult"
IS_OK, KIND = f"{RESULT}4isOkEv", f"{RESULT}13getResultTypeEv"
TEST_NAME = "_ZNK5Catch10RunContext18getCurrentTestNameB5cxx11Ev"
#: `ResultWas::ThrewException` and `ResultWas::FatalErrorCondition`.
THREW, SIGNALLED = 0x111, 0x210


class Catch2:
    def __init__(self, hooks: FailureHooks) -> None:
        self._hooks = hooks
        self.test: str | None = None
        # A failed REQUIRE leaves its test by an exception of Catch2's own.
        self._escapes = Escapes(hooks, "Catch::RunContext::runCurrentTest", "Catch::")

    def watch(self, stops_at_throws: bool) -> None:
        hooks = self._hooks
        can_ask = all(map(hooks.debugger.address_of, (IS_OK, KIND)))
        if not can_ask or not any([hooks.at_symbol(symbol, self._on_assertion) for symbol in ENDED]):
            hooks.missed("Catch2", "failing tests will not stop")
        hooks.at_symbol("_ZN5Catch10RunContext20invokeActiveTestCaseEv", self._on_start)
        if not stops_at_throws:
            self._escapes.watch()

    def _on_start(self, frame: Frame) -> bool:
        self.test = self._text(frame, TEST_NAME, frame.register(ARGUMENTS[0]))
        return False

    def _on_assertion(self, frame: Frame) -> bool:
        context, result = frame.register(ARGUMENTS[0]), frame.register(ARGUMENTS[1])
        if self._hooks.call(frame, IS_OK, result) & 0xFF:
            return False
        kind = self._hooks.call(frame, KIND, result) & 0xFFFFFFFF
        if self._escapes.was_reported() or kind == SIGNALLED:
            return False
        lines = [self._text(frame, f"{RESULT}20getExpressionInMacroB5cxx11Ev", result)]
        if kind != THREW:
            expanded = self._text(frame, f"{RESULT}21getExpandedExpressionB5cxx11Ev", result)
            lines.append(expanded and f"with expansion: {expanded}")
        exception = {"type": "test failure", "message": "\n".join(filter(None, lines)) or "see the output"}
        # By then, Catch2 has printed the sections and the INFO messages.
        return self._hooks.stop_on_return(frame, exception, self._text(frame, TEST_NAME, context))

    def _text(self, frame: Frame, method: str, of: int) -> str:
        """Calls a method that returns a `std::string`. Only on x86-64 is the result's place an argument."""

        def read() -> str:
            result = self._hooks.buffer(frame)
            self._hooks.call(frame, method, result, of)
            return self._hooks.text(result)

        return "" if IS_ARM else or_else(read, "")
