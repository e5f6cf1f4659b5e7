"""The tracer before Python 3.12. It runs only while it is needed, and follows lines only in code that is wanted."""

from __future__ import annotations

import sys
from types import CodeType, FrameType
from typing import Any, Callable

from . import frames
from .trace_slot import TraceFunction, TraceSlot
from .tracer import END, LINES, START, Listener
from .values import error_text

_RESUMABLE = 0x20 | 0x80 | 0x200  # Generators, coroutines and asynchronous generators.
_RERAISES = ("RERAISE", "END_FINALLY", "RAISE_VARARGS", "END_ASYNC_FOR")
# Code that a program compiles again and again, as with `eval`, all begins on one line.
_MAX_NEIGHBOURS = 64


class _Raise:
    """The latest exception in a frame. Its text is kept, since the object would keep other frames alive."""

    def __init__(self, frame: FrameType, error: BaseException) -> None:
        self.text = error_text(error)
        self.line = frame.f_lineno
        # Forgotten once that line runs again: a generator that leaves from there is then only yielding.
        self.offset: int | None = frame.f_lasti


class SettraceTracer:
    def __init__(self, listener: Listener, is_own_thread: Callable[[], bool], successor: TraceFunction | None) -> None:
        self._listener = listener
        # CPython holds no reference of its own to a trace function while that runs.
        self._local = self._on_event
        self._leave = self._on_unwanted_event
        self._slot = TraceSlot(self._on_call, self._local, listener, is_own_thread, self._trace_running, successor)
        # The listener's answers. A refresh replaces these, so a late answer goes into the old ones.
        self._ignored_files: set[str] = set()
        # By first line. `id` is audited, which is slow once `TraceSlot` has its audit hook.
        self._wanted: dict[int, list[tuple[CodeType, int]]] = {}
        self._wants_ends = False
        self._raises: dict[FrameType, _Raise] = {}
        self._closed = False

    def refresh(self) -> None:
        if self._closed:
            return
        if self._listener.wants_anything() or not self._slot.can_take_later:
            self._slot.take()
            self._wants_ends = bool(self._listener.wants_exceptions() & END)
            self._ignored_files, self._wanted = set(), {}
            self._trace_running()
        elif self._slot.is_taken:
            self._give_up()

    def call_traced(self, work: Callable[[], Any]) -> Any:
        def traced() -> Any:
            self._slot.renew()
            return work()

        return sys.call_tracing(traced, ())

    def can_trace_unnoticed(self) -> bool:
        ours = (None, self._local, self._leave)
        return self._slot.is_taken or all(frame.f_trace in ours for frame in frames.of_all_threads())

    def exempt_this_thread(self) -> None:
        self._slot.leave()

    def verify(self) -> None:
        self._slot.verify()

    def close(self) -> None:
        self._closed = True
        self._give_up()
        self._slot.close()

    def _give_up(self) -> None:
        self._slot.give_up()
        self._ignored_files, self._wanted, self._raises = set(), {}, {}
        for frame in frames.of_all_threads():
            if frame.f_trace is self._local:
                frame.f_trace = self._leave

    def _on_call(self, frame: FrameType, _event: str, _arg: Any) -> TraceFunction | None:
        """Runs at every call of the program, so the usual answer comes first."""
        code = frame.f_code
        if code.co_filename in self._ignored_files:
            return None
        for known, wanted in self._wanted.get(code.co_firstlineno, ()):  # noqa: B007
            if known is code:
                break
        else:
            if not self._slot.is_taken:
                self._leave(frame, _event, _arg)
            wanted = self._wanted_in(frame) if self._slot.is_taken else 0
        if wanted == LINES:
            frame.f_trace_lines = True
            frame.f_trace = self._local
        elif wanted:
            if wanted & START and _is_starting(frame):
                self._listener.started(frame)
            self._trace(frame, wanted)
        return None

    def _wanted_in(self, frame: FrameType) -> int:
        ignored, answers, code = self._ignored_files, self._wanted, frame.f_code
        if code.co_filename in ignored or not self._listener.wants_file(code.co_filename):
            ignored.add(code.co_filename)
            return 0
        neighbours = answers.setdefault(code.co_firstlineno, [])
        for known, wanted in neighbours:
            if known is code:
                return wanted
        wanted = self._listener.wanted(frame)
        neighbours.insert(0, (code, wanted))
        del neighbours[_MAX_NEIGHBOURS:]
        return wanted

    def _trace(self, frame: FrameType, wanted: int) -> None:
        if wanted == START:
            return
        # Lines also tell a generator's yield from its end: see `_Raise`.
        lines = bool(wanted & LINES or wanted & END and frame.f_code.co_flags & _RESUMABLE)
        frame.f_trace_lines = lines or frame.f_trace is self._local and frame.f_trace_lines
        frame.f_trace = self._local

    def _trace_running(self) -> None:
        for frame in frames.of_all_threads():
            if wanted := self._wanted_in(frame):
                self._trace(frame, wanted)

    def _on_event(self, frame: FrameType, event: str, arg: Any) -> None:
        if event == "line":
            listener = self._listener
            if self._raises:
                raised = self._raises.get(frame)
                if raised and raised.line == frame.f_lineno:
                    raised.offset = None
            if listener.every_line or frame.f_lineno in listener.line_numbers:
                listener.line(frame)
        elif event == "return":
            if self._raises or self._wants_ends:
                self._on_return(frame, arg)
        elif event == "exception":
            self._on_exception(frame, arg[1], arg[2])

    def _on_unwanted_event(self, frame: FrameType, _event: str, _arg: Any) -> None:
        """A thread's first event since the slots were given up. It runs untraced from here on."""
        # Before Python 3.10, a frame that keeps a trace function keeps its last traced line number too.
        for outer in frames.outwards(frame):
            if outer.f_trace is self._leave:
                outer.f_trace = None
        if not self._slot.is_taken:
            self._slot.leave()
        # Another thread may have taken the slots again meanwhile.
        if self._slot.is_taken:
            self._slot.renew()
            self._trace_running()

    def _on_exception(self, frame: FrameType, error: BaseException, trace: Any) -> None:
        # Each finished `await` shows as a StopIteration.
        awaited = type(error) is StopIteration and frames.instruction(frame) in ("YIELD_FROM", "SEND")
        if not awaited and self._listener.wanted(frame) & END:
            self._raises[frame] = _Raise(frame, error)
        self._listener.raised(frame, error, trace)

    def _on_return(self, frame: FrameType, value: object) -> None:
        """This one event stands for a return, a yield and an exception that leaves the frame."""
        raised = self._raises.pop(frame, None)
        instruction = frames.instruction(frame)
        if instruction == "RETURN_VALUE":
            self._listener.returned(frame, value)
        elif (
            not frame.f_code.co_flags & _RESUMABLE
            or instruction in _RERAISES
            or (raised and raised.offset == frame.f_lasti)
        ):
            self._listener.unwound(frame, raised.text if raised else "an exception")
        elif raised:
            self._raises[frame] = raised  # It may await in a `finally`, and then raise again.


def _is_starting(frame: FrameType) -> bool:
    if frame.f_lasti < 0 or not frame.f_code.co_flags & _RESUMABLE:
        return True
    return frames.instruction(frame) == "RESUME" and frame.f_code.co_code[frame.f_lasti + 1] == 0
