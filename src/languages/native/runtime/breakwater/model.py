"""What each debugger provides. Everything else in this package is written against these classes."""

from __future__ import annotations

import linecache
import re
from abc import ABC, abstractmethod
from itertools import islice
from typing import Any, Callable, Dict, Iterator, NamedTuple, Tuple

Json = Dict[str, Any]
Child = Tuple[str, "Value"]

#: The signals that stop a program as a crash. All others pass through to it.
CRASH_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT", "SIGSYS")
BACKWARDS = ("step_back", "back_out", "reverse")


class RequestError(Exception):
    """An error for the caller to read. `kind` is one of the worker's error kinds."""

    def __init__(self, message: str, kind: str = "debugger", inspect: str = "") -> None:
        """`inspect` names what the tool of that name would show as the next step."""
        super().__init__(message)
        self.kind = kind
        next_step = [" See ", {"tool": "inspect", "arguments": {"what": inspect}}, "."] if inspect else []
        self.parts = [message, *next_step]


def error_kind(message: str) -> str:
    """Neither debugger gives a failed expression more than a text."""
    if re.search(r"^No symbol|^use of undeclared identifier", message):
        return "name"
    is_syntax = re.search(
        r"syntax error|^expected |^unexpected |^unterminated |^invalid character", message, re.IGNORECASE
    )
    return "syntax" if is_syntax else "debugger"


class Value(ABC):
    #: int, char, bool, other (a float or a plain enum), pointer, array, struct, void or missing.
    kind: str
    #: As declared, and with typedefs and qualifiers removed.
    type_name: str
    canonical: str
    size: int
    #: Rust's source has it as a raw pointer. See values/raw_pointers.py.
    is_raw = False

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


class Layout(NamedTuple):
    """Where a type keeps its scalars, which decides the registers that it is returned in."""

    #: integer (also a pointer, a reference or a plain enum), float, array, struct, union or variants (a Rust enum).
    kind: str
    size: int
    #: The elements, fields or variants, each with its offset.
    parts: list[tuple[int, Layout]] = []
    #: The offset and size of what tells the variants apart.
    tag: tuple[int, int] | None = None


class ResultType(NamedTuple):
    """What a function returns."""

    #: 0 for `void`.
    size: int
    is_aggregate: bool
    layout: Callable[[], Layout]
    from_bytes: Callable[[bytes], Value]
    at: Callable[[int], Value]


class Frame(ABC):
    thread: int

    @abstractmethod
    def function(self) -> str: ...

    @abstractmethod
    def place(self) -> tuple[str | None, int]:
        """The file and line."""

    @abstractmethod
    def register(self, name: str) -> int:
        """`pc` and `sp` work on every processor. Of a vector register, the low 64 bits."""

    @abstractmethod
    def result_type(self) -> ResultType | None:
        """None without debug information."""

    @abstractmethod
    def older(self) -> Frame | None: ...

    @abstractmethod
    def line_starts(self) -> Iterator[tuple[int, str | None, int]]:
        """Each stretch of the function's code, from its entry on: the address, the file and the line."""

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
    def declaration_line(self, name: str) -> int | None:
        """Only for a variable on the stack that is no argument."""

    @abstractmethod
    def evaluate(self, expression: str, seconds: float) -> Value: ...

    def describe(self) -> Json:
        file, line = self.place()
        described: Json = {"function": self.function()}
        if file:
            described["file"] = file
        if file and line:
            described["line"] = line
        return described

    def is_rust(self) -> bool:
        return (self.place()[0] or "").endswith(".rs")

    def has_declared(self, declared_at: int) -> bool:
        """C and C++ have a block's variables from its start, when they still hold whatever was there before."""
        file, line = self.place()
        if self.is_rust() or declared_at < line:
            return True
        if declared_at > line:
            return False
        # A line that is one declaration has not finished. Any other, such as a loop's head, may have.
        text = linecache.getline(file or "", line)
        return not text or text.count(";") > 1 or bool(re.search(r"\b(for|while|if)\s*\(", text))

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

    def enable(self, enabled: bool) -> None:
        """Unlike `delete`, this may be done during a pass. Only for a breakpoint in code."""
        raise NotImplementedError

    def unseen_hits(self) -> int:
        """How often in all the program passed it without the debugger calling `on_pass`."""
        return 0


#: Called each time the program reaches a breakpoint. Returns whether to stop.
OnPass = Callable[[Frame], bool]


class StoppedThread(NamedTuple):
    thread: int
    #: breakpoint, step, watch, signal, pause, suspended (by a SIGSTOP that was not ours), exec, history (the end of a
    #: recording) or other.
    reason: str
    signal: str = ""


class Debugger(ABC):
    name: str
    #: The major versions that are known to work, oldest first. With none, there is no other to advise.
    tested: tuple[str, ...]
    #: Beyond those that both debuggers have.
    capabilities: list[str]
    pid: int

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def on_child(self, callback: Callable[[], None]) -> None:
        """Calls back when the program first starts another process."""

    def is_in_call(self) -> bool:
        """Whether the program is running a call that an expression made."""
        return False

    @abstractmethod
    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        """Starts the program on descriptors 3, 4 and 5, and stops at its first instruction."""

    @abstractmethod
    def attach(self, pid: int) -> None: ...

    @abstractmethod
    def open_core(self, core: str, program: str) -> StoppedThread: ...

    @abstractmethod
    def run_to_exec(self) -> None:
        """Waits until the process has executed another program, or has ended."""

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
    def break_at_address(self, address: int, on_pass: OnPass) -> Breakpoint: ...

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

    @abstractmethod
    def entry_address(self) -> int:
        """Where the libraries have loaded, and none of the program's own code has run."""

    @abstractmethod
    def handles(self, signal: int) -> bool:
        """Whether the program is known to have a handler for it."""

    @abstractmethod
    def unbuffer_stdout(self) -> None:
        """On a pipe, the C library would hold `printf`'s text back until the exit, and lose it in a crash."""

    def pending_awaits(self, is_library: Callable[[str], object]) -> list[str]:
        return []

    def record(self) -> None:
        raise RequestError("This debugger cannot record.", "unsupported")

    def frame(self, thread: int, level: int) -> Frame:
        frame = next(islice(self.top(thread).outwards(), level, None), None)
        if frame is None:
            raise RequestError(f"There is no frame {level}.", "input", inspect="stack")
        return frame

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
