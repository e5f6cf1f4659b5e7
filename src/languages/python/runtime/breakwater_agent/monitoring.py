"""The tracer for Python 3.12 and later. An event that is not wanted turns itself off, place by place."""

from __future__ import annotations

import sys
from sys import _getframe
from types import CodeType, FrameType
from typing import Any, Callable

from . import frames
from .tracer import END, LINES, RAISES, START, Listener

_NAME = "breakwater"
# 0, 1, 2 and 5 are reserved for kinds of tools, and pdb or debugpy in the program may want the debugger's.
_TOOL_IDS = (4, 3, 0)


class MonitoringTracer:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._api: Any = getattr(sys, "monitoring")
        self._events = events = self._api.events
        self._disable: object = self._api.DISABLE
        self._tool = next((tool for tool in _TOOL_IDS if self._api.get_tool(tool) is None), None)
        # Counts the refreshes. An answer from before the latest one must not turn an event off.
        self._generation = 0
        # By identity: equal code objects need not be of the same file.
        self._instrumented: dict[int, CodeType] = {}
        self._callbacks: dict[int, Callable[..., object]] = {
            events.PY_START: self._on_start,
            events.PY_RESUME: self._on_resume,
            events.PY_THROW: self._on_throw,
            events.LINE: self._on_line,
            events.JUMP: self._on_jump,
            events.PY_RETURN: self._on_return,
            events.PY_UNWIND: self._on_unwind,
            events.RAISE: self._on_raise,
        }
        if self._tool is None:
            listener.lost("other tools in the program use every sys.monitoring tool id")
            return
        self._api.use_tool_id(self._tool, _NAME)
        for event, callback in self._callbacks.items():
            self._api.register_callback(self._tool, event, callback)

    def refresh(self) -> None:
        self.verify()
        if self._tool is None:
            return
        events, listener = self._events, self._listener
        self._generation += 1
        if not listener.wants_anything():
            self._api.set_events(self._tool, 0)
            return
        # The events of exceptions can only be had for all code at once.
        exceptions = listener.wants_exceptions()
        enabled = events.PY_START | events.PY_RESUME | events.PY_THROW
        enabled |= events.PY_UNWIND if exceptions & END else 0
        enabled |= events.RAISE if exceptions & RAISES else 0
        self._api.set_events(self._tool, enabled)
        self._api.restart_events()
        for frame in {id(frame.f_code): frame for frame in frames.of_all_threads()}.values():
            self._instrument(frame)

    def call_traced(self, work: Callable[[], Any]) -> Any:
        return sys.call_tracing(work, ())

    def can_trace_unnoticed(self) -> bool:
        return True

    def exempt_this_thread(self) -> None:
        """Events belong to code here, not to threads."""

    def verify(self) -> None:
        if self._tool is not None and self._api.get_tool(self._tool) != _NAME:
            self._tool = None
            self._listener.lost("the program took the debugger's sys.monitoring tool id")

    def close(self) -> None:
        tool, self._tool = self._tool, None
        if tool is None or self._api.get_tool(tool) != _NAME:
            return
        self._api.set_events(tool, 0)
        for code in list(self._instrumented.values()):
            self._api.set_local_events(tool, code, 0)
        for event in self._callbacks:
            self._api.register_callback(tool, event, None)
        self._api.free_tool_id(tool)

    def _instrument(self, frame: FrameType) -> int:
        code, tool = frame.f_code, self._tool
        if tool is None or not self._listener.wants_file(code.co_filename):
            return 0
        wanted = self._listener.wanted(frame)
        local = self._events.LINE | self._events.JUMP if wanted & LINES else 0
        local |= self._events.PY_RETURN if wanted & END else 0
        if local:
            self._instrumented[id(code)] = code
            self._api.set_local_events(tool, code, local | self._api.get_local_events(tool, code))
        return wanted

    def _on_start(self, _code: CodeType, _offset: int) -> object:
        generation, frame = self._generation, _getframe(1)
        if self._instrument(frame) & START:
            self._listener.started(frame)
            return None
        return self._disable if generation == self._generation else None

    def _on_resume(self, _code: CodeType, _offset: int) -> object:
        generation = self._generation
        self._instrument(_getframe(1))
        return self._disable if generation == self._generation else None

    def _on_throw(self, _code: CodeType, _offset: int, _error: BaseException) -> None:
        self._instrument(_getframe(1))

    def _on_line(self, _code: CodeType, _line: int) -> object:
        generation = self._generation
        wanted = self._listener.line(_getframe(1))
        return self._disable if not wanted and generation == self._generation else None

    def _on_jump(self, code: CodeType, source: int, target: int) -> object:
        """A loop that is all on one line has no line event for its later turns."""
        generation, frame = self._generation, _getframe(1)
        if target > source or frames.line_at(code, target) != frame.f_lineno:
            return self._disable
        wanted = self._listener.line(frame)
        return self._disable if not wanted and generation == self._generation else None

    def _on_return(self, _code: CodeType, _offset: int, value: object) -> object:
        generation, frame = self._generation, _getframe(1)
        if self._listener.wanted(frame) & END:
            self._listener.returned(frame, value)
            return None
        return self._disable if generation == self._generation else None

    def _on_unwind(self, code: CodeType, _offset: int, error: BaseException) -> None:
        if id(code) in self._instrumented:
            self._listener.unwound(_getframe(1), error)

    def _on_raise(self, code: CodeType, _offset: int, error: BaseException) -> None:
        if self._listener.wants_file(code.co_filename):
            self._listener.raised(_getframe(1), error, error.__traceback__)
