"""What each debugger provides. Everything else in this package is written against these classes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Callable, Dict, Iterator, NamedTuple, Tuple

Json = Dict[str, Any]
Child = Tuple[str, "Value"]

#: The signals that stop a program as a crash. All others pass through to it.
CRASH_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGSYS")
BACKWARDS = ("step_back", "back_out", "reverse")


class RequestError(Exception):
    """An error for the caller to read. `kind` is one of the worker's error kinds."""

    def __init__(self, message: str, kind: str = "debugger") -> None:
        super().__init__(message)
        self.kind = kind


class Value(ABC):
    #: int, char, bool, other (a float or a plain enum), pointer, array, struct, void or missing.
    kind: str
    #: As declared, and with typedefs and qualifiers removed.
    type_name: str
    canonical: str
    size: int

    @abstractmethod
    def address(self) -> int | None: ...

    @abstractmethod
    def text(self) -> str:
        """A scalar or a function pointer, as the debugger prints it."""

    @abstractmethod
    def integer(self) -> int: ...

    @abstractmethod
    def fields(self) -> list[Child]:
        """With those of base classes and anonymous members."""

    @abstractmethod
    def variant(self) -> Child | None:
        """The active variant, if this is a Rust enum with data."""

    @abstractmethod
    def target(self) -> Value | None:
        """What a pointer points to, unless that is void or code; an array's first element."""

    @abstractmethod
    def at(self, address: int) -> Value:
        """A value of the same type."""

    @abstractmethod
    def argument_at(self, index: int, address: int) -> Value:
        """A value whose type is one of this type's template arguments."""

    @abstractmethod
    def container(self) -> Container | None:
        """The elements, if the debugger has a formatter for this C++ type."""

    @abstractmethod
    def expression(self) -> str:
        """Text by which the debugger's own evaluator can read and assign this value."""


class Container(NamedTuple):
    #: None if it is too long to count.
    size: int | None
    #: Each element with its key, which only maps have.
    entries: Callable[[], Iterator[tuple[Value | None, Value]]]


class Local(NamedTuple):
    name: str
    value: Value
    line: int
    is_argument: bool


class Frame(ABC):
    thread: int

    @abstractmethod
    def function(self) -> str: ...

    @abstractmethod
    def place(self) -> tuple[str | None, int]:
        """The file and line."""

    @abstractmethod
    def register(self, name: str) -> int:
        """`pc` and `sp` work on every processor."""

    @abstractmethod
    def older(self) -> Frame | None: ...

    @abstractmethod
    def is_inlined(self) -> bool: ...

    @abstractmethod
    def locals(self) -> list[Local]:
        """Outermost scope first."""

    @abstractmethod
    def globals(self) -> list[Child]: ...

    @abstractmethod
    def lookup(self, name: str) -> Value | None: ...

    @abstractmethod
    def evaluate(self, expression: str, seconds: float) -> Value: ...

    def is_rust(self) -> bool:
        return (self.place()[0] or "").endswith(".rs")

    def outwards(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.older()

    def base(self) -> int:
        """The caller's stack pointer, which stays the same for as long as the call lasts."""
        frames = self.outwards()
        next(frame for frame in frames if not frame.is_inlined())
        return next(frames, self).register("sp")


class Location(NamedTuple):
    file: str | None
    line: int
    disable: Callable[[], None]


class Breakpoint(ABC):
    """A breakpoint or a watchpoint in the debugger."""

    @abstractmethod
    def delete(self) -> None: ...

    def locations(self) -> list[Location]:
        return []


#: Called each time the program reaches a breakpoint. Returns whether to stop.
OnPass = Callable[[Frame], bool]


class StoppedThread(NamedTuple):
    thread: int
    #: breakpoint, step, watch, signal, pause, history (the end of a recording) or other.
    reason: str
    signal: str = ""


class Debugger(ABC):
    pid: int

    @abstractmethod
    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        """Starts the program on descriptors 3, 4 and 5, and stops at its first instruction."""

    @abstractmethod
    def attach(self, pid: int) -> None: ...

    @abstractmethod
    def open_core(self, core: str, program: str) -> StoppedThread: ...

    @abstractmethod
    def run_to(self, address: int) -> None:
        """Waits until the program gets there, stops or ends."""

    @abstractmethod
    def detach(self, kill: bool) -> None: ...

    @abstractmethod
    def move(self, motion: str, frame: Frame) -> None:
        """Returns at once. `step_out` leaves `frame`, and `back_out` goes back to its call."""

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def take_stops(self) -> list[StoppedThread]:
        """Why the program stopped, once for each time that it did."""

    @abstractmethod
    def exit(self) -> Json | None:
        """The code or the signal, once the program has ended."""

    @abstractmethod
    def stop_at_crashes(self, stop: bool) -> None: ...

    @abstractmethod
    def break_at_line(self, file: str, line: int, on_pass: OnPass) -> Breakpoint: ...

    @abstractmethod
    def break_in_function(self, name: str, rust: bool, on_pass: OnPass) -> Breakpoint:
        """After the prologue of every function whose qualified name ends so."""

    @abstractmethod
    def break_at_symbol(self, name: str, on_pass: OnPass) -> Breakpoint:
        """At the first instruction, where the arguments are still in their registers."""

    @abstractmethod
    def watch(self, address: int, size: int) -> Breakpoint: ...

    @abstractmethod
    def threads(self) -> list[tuple[int, str]]: ...

    @abstractmethod
    def top(self, thread: int | None = None) -> Frame: ...

    @abstractmethod
    def returned(self) -> Value | None: ...

    @abstractmethod
    def fault_address(self, thread: int) -> int | None: ...

    @abstractmethod
    def read(self, address: int, count: int) -> bytes:
        """Raises if any of it cannot be read."""

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    @abstractmethod
    def address_of(self, symbol: str) -> int | None: ...

    @abstractmethod
    def symbol_at(self, address: int) -> str: ...

    @abstractmethod
    def place_of(self, address: int) -> tuple[str | None, int]: ...

    @abstractmethod
    def instructions(self, address: int, count: int) -> list[tuple[int, str]]: ...

    def record(self) -> None:
        raise RequestError("This debugger cannot record.", "unsupported")

    def word(self, address: int, size: int = 8) -> int:
        return int.from_bytes(self.read(address, size), "little")

    def read_some(self, address: int, count: int) -> bytes:
        """As much as can be read, up to the first page that cannot."""
        data = b""
        while len(data) < count:
            start = address + len(data)
            try:
                data += self.read(start, min(count - len(data), 4096 - start % 4096))
            except Exception:
                break
        return data

    def c_string(self, address: int, limit: int = 2000) -> str:
        return self.read_some(address, limit).partition(b"\0")[0].decode(errors="replace")
