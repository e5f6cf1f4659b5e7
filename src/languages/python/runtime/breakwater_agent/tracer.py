"""What the two tracers have in common."""

from __future__ import annotations

from types import FrameType, TracebackType
from typing import Any, Callable, Protocol

# The events that are wanted of a code object, as bits.
LINES = 1
START = 2
END = 4
RAISES = 8


class Listener(Protocol):
    # The line numbers of all breakpoints, whatever their files. Other lines matter only while `every_line` is set.
    line_numbers: set[int]
    every_line: bool

    def wants_anything(self) -> bool: ...

    def wants_exceptions(self) -> int:
        """END and RAISES, as far as any code may want them."""

    def wants_file(self, filename: str) -> bool:
        """Asked before a file's code runs. This answer and the next hold until `Tracer.refresh`."""

    def wanted(self, frame: FrameType) -> int: ...

    def line(self, frame: FrameType) -> bool:
        """Returns whether this line is still wanted."""

    def started(self, frame: FrameType) -> None:
        """A call begins. A generator or coroutine begins once, when it first runs."""

    def returned(self, frame: FrameType, value: object) -> None: ...

    def unwound(self, frame: FrameType, error: BaseException | str) -> None:
        """An exception, or one with this text, ends the call."""

    def raised(self, frame: FrameType, error: BaseException, trace: TracebackType | None) -> None: ...

    def lost(self, cause: str) -> None:
        """Some code ran, or will run, without being reported."""

    def note(self, text: str) -> None: ...


class Tracer(Protocol):
    def refresh(self) -> None:
        """The listener's answers have changed, also for the calls that are under way."""

    def call_traced(self, work: Callable[[], Any]) -> Any:
        """Runs `work` with its events reported, though this thread may be inside an event."""

    def can_trace_unnoticed(self) -> bool:
        """False if tracing would take the place of a tracer of the program's, such as coverage.py's."""

    def exempt_this_thread(self) -> None:
        """Saves a thread of the agent's the cost of tracing."""

    def verify(self) -> None:
        """Tells the listener of any loss that could not be noticed as it happened."""

    def close(self) -> None: ...
