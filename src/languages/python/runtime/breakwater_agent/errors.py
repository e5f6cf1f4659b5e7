"""Errors for the caller, of the kinds in `src/protocol/errors.ts`."""

from __future__ import annotations

from typing import Any, Dict, List, Union

# Text, or text with tool calls in it.
Text = Union[str, List[Union[str, Dict[str, Any]]]]

EXPRESSION_FILE = "<expression>"


class Refusal(Exception):
    """A request cannot be met."""

    def __init__(self, kind: str, text: Text) -> None:
        self.kind = kind
        self.text = text


def tool_call(tool: str, **arguments: object) -> dict[str, Any]:
    return {"tool": tool, "arguments": arguments}


def kind_of(error: BaseException) -> str:
    """Of an expression's error. The same errors in the code that it calls are exceptions like any other."""
    if isinstance(error, SyntaxError) and error.filename == EXPRESSION_FILE:
        return "syntax"
    trace = error.__traceback__
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    in_expression = trace is not None and (
        trace.tb_frame.f_code.co_filename == EXPRESSION_FILE or trace.tb_frame.f_globals.get("__package__") == __package__
    )
    return "name" if isinstance(error, NameError) and in_expression else "exception"
