"""The start and end of calls to functions of given names.

pydevd's own function breakpoints tell nothing of a call's end, and take a generator's resumption for a call.
"""

from __future__ import annotations

import sys
from opcode import opname
from types import CodeType, FrameType
from typing import Any, Callable, Protocol

Tracer = Callable[[FrameType, str, Any], Any]

_RESUMABLE = 0x20 | 0x80 | 0x200  # Generators, coroutines and asynchronous generators.


class CallListener(Protocol):
    def entered(self, frame: FrameType) -> bool:
        """Returns whether `left` is wanted for this call."""

    def left(self, frame: FrameType, value: object, error: BaseException | None) -> None: ...

    def unwound(self, frame: FrameType) -> None:
        """An exception leaves this frame. Only under sys.monitoring, where pydevd would lose a step there."""


def instruction(frame: FrameType) -> str:
    return opname[frame.f_code.co_code[frame.f_lasti]]


class TracedCalls:
    """Under sys.settrace: wraps pydevd's tracer, but only while there are names to watch."""

    def __init__(self, listener: CallListener) -> None:
        self._listener = listener
        self._names: set[str] = set()
        self._open: dict[FrameType, _OpenCall] = {}

    def watch(self, names: set[str]) -> None:
        self._names = names

    def watch_unwinding(self) -> None:
        """pydevd sees to that here."""

    def close(self) -> None:
        self._names = set()
        self._open.clear()

    def set_local_tracer(self, frame: FrameType, tracer: Tracer) -> None:
        call = self._open.get(frame)
        if call:
            call.tracer = tracer
        elif getattr(frame.f_trace, "target", None) != tracer:
            # The old one may be running now, and CPython holds no reference to it but this.
            def hand_over(frame: FrameType, event: str, arg: Any, _old: object = frame.f_trace) -> Any:
                return tracer(frame, event, arg)

            setattr(hand_over, "target", tracer)
            frame.f_trace = hand_over

    def around(self, tracer: Tracer) -> Tracer:
        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            if frame.f_code.co_name not in self._names:
                return tracer(frame, event, arg)
            if _is_starting(frame) and self._listener.entered(frame):
                self._open[frame] = _OpenCall(self._ended)
            local = tracer(frame, event, arg)
            call = self._open.get(frame)
            if call is None:
                return local
            call.tracer = local
            return call

        return on_call if self._names else tracer

    def _ended(self, frame: FrameType, value: object, error: BaseException | None) -> None:
        self._open.pop(frame, None)
        self._listener.left(frame, value, error)


def _is_starting(frame: FrameType) -> bool:
    if frame.f_lasti < 0 or not frame.f_code.co_flags & _RESUMABLE:
        return True
    return instruction(frame) == "RESUME" and frame.f_code.co_code[frame.f_lasti + 1] == 0


class _OpenCall:
    """A frame's trace function. Its `return` event comes for a return, a yield and an exception alike."""

    def __init__(self, ended: Callable[[FrameType, object, BaseException | None], None]) -> None:
        self.tracer: Tracer | None = None
        self._ended = ended
        self._error: BaseException | None = None
        self._just_raised = False

    def __call__(self, frame: FrameType, event: str, arg: Any) -> _OpenCall:
        resumable = frame.f_code.co_flags & _RESUMABLE
        if event == "return":
            name = instruction(frame)
            if name == "RETURN_VALUE":
                self._ended(frame, arg, None)
            elif not resumable or self._just_raised or name in ("RERAISE", "END_FINALLY", "RAISE_VARARGS"):
                self._ended(frame, None, self._error)
        # Each finished `await` shows as a StopIteration.
        self._just_raised = event == "exception" and not (resumable and arg[0] is StopIteration)
        if self._just_raised:
            self._error = arg[1]
        if self.tracer:
            self.tracer = self.tracer(frame, event, arg) or self.tracer
        return self


class MonitoredCalls:
    """Under sys.monitoring: a tool beside pydevd's, which costs nothing in functions of other names."""

    def __init__(self, listener: CallListener) -> None:
        self._listener = listener
        self._names: set[str] = set()
        self._api: Any = getattr(sys, "monitoring")
        self._tool = next(tool for tool in (4, 3, 5) if self._api.get_tool(tool) is None)
        self._api.use_tool_id(self._tool, "breakwater")
        self._watched: list[CodeType] = []
        events = self._api.events
        self._api.register_callback(self._tool, events.PY_START, self._on_start)
        self._api.register_callback(self._tool, events.PY_RETURN, self._on_return)
        self._api.register_callback(self._tool, events.PY_UNWIND, self._on_unwind)

    def watch(self, names: set[str]) -> None:
        self._names = names
        if names:
            self._enable(self._api.events.PY_START | self._api.events.PY_UNWIND)

    def watch_unwinding(self) -> None:
        self._enable(self._api.events.PY_UNWIND)

    def close(self) -> None:
        self._api.set_events(self._tool, 0)
        for code in self._watched:
            self._api.set_local_events(self._tool, code, 0)
        self._api.free_tool_id(self._tool)

    def _enable(self, events: int) -> None:
        if self._api.get_tool(self._tool):
            self._api.set_events(self._tool, self._api.get_events(self._tool) | events)

    def _on_start(self, code: CodeType, _offset: int) -> object:
        if code.co_name not in self._names:
            return self._api.DISABLE
        if self._listener.entered(sys._getframe(1)) and not self._api.get_local_events(self._tool, code):
            self._watched.append(code)
            self._api.set_local_events(self._tool, code, self._api.events.PY_RETURN)
        return None

    def _on_return(self, _code: CodeType, _offset: int, value: object) -> None:
        self._listener.left(sys._getframe(1), value, None)

    def _on_unwind(self, code: CodeType, _offset: int, error: BaseException) -> None:
        frame = sys._getframe(1)
        if code.co_name in self._names:
            self._listener.left(frame, None, error)
        self._listener.unwound(frame)
