"""Stops where a sanitizer finds something."""

from __future__ import annotations

from .crashes import ARGUMENTS
from .failures import FailureHooks, or_else
from .model import Frame

UNDEFINED = "UndefinedBehaviorSanitizer"


def watch_summaries(hooks: FailureHooks) -> bool:
    def on_pass(frame: Frame) -> bool:
        # The argument reads `SUMMARY: Tool: finding place`.
        parts = hooks.debugger.c_string(frame.register(ARGUMENTS[0])).split(": ", 2)
        tool = parts[-2] if len(parts) > 1 else "sanitizer"
        return tool != UNDEFINED and hooks.stop(frame, {"type": tool, "message": parts[-1]})

    return hooks.at_symbol("__sanitizer_report_error_summary", on_pass)


def watch_undefined(hooks: FailureHooks) -> bool:
    """This sanitizer prints no summary by default, but has an interface for debuggers."""

    def message(frame: Frame) -> str:
        # Its six results are the kind, the message, the file, the line, the column and an address.
        results = hooks.buffer(frame)
        hooks.call(frame, "__ubsan_get_current_report_data", *range(results, results + 6 * 8, 8))
        return hooks.debugger.c_string(hooks.debugger.word(results + 8))

    def on_pass(frame: Frame) -> bool:
        text = or_else(lambda: message(frame), "continue, and see the output")
        return hooks.stop(frame, {"type": UNDEFINED, "message": text})

    return hooks.at_symbol("__ubsan_on_report", on_pass)
