"""What the hooks for crashes and failing tests share: their breakpoints, and calls into the program."""

from __future__ import annotations

from typing import Callable

from . import channel
from .model import Breakpoint, Debugger, Frame, Json, OnPass
from .probes import Probe
from .sites import Remember

MAX_TEXT = 100_000
CALL_SECONDS = 10
BUFFER_BYTES = 64


class FailureHooks:
    def __init__(self, debugger: Debugger, remember: Remember) -> None:
        self.debugger = debugger
        self._remember = remember
        self._breakpoints: list[Breakpoint] = []
        #: By address. They outlast their use, since a breakpoint must not be deleted while it is being hit.
        self._returns: set[int] = set()
        #: By thread: where the call returns to, and the stop that is due there.
        self._due: dict[int, tuple[int, Json]] = {}
        self._buffer = 0

    def clear(self) -> None:
        while self._breakpoints:
            self._breakpoints.pop().delete()
        self._returns.clear()
        self._due.clear()
        self._buffer = 0

    def keep(self, breakpoint: Breakpoint) -> bool:
        """Until `clear`. Returns whether it took hold."""
        self._breakpoints.append(breakpoint)
        return bool(breakpoint.locations())

    def at_symbol(self, symbol: str, on_pass: OnPass) -> bool:
        return self.keep(self.debugger.break_at_symbol(symbol, on_pass))

    def stop(self, frame: Frame, exception: Json, test: str | None = None) -> bool:
        self._remember(frame, _facts(exception, test))
        return True

    def stop_on_return(self, frame: Frame, exception: Json, test: str | None = None) -> bool:
        """For a call that prints more about the failure, which the report should have."""
        address = (frame.older() or frame).register("pc")
        self._due[frame.thread] = address, _facts(exception, test)
        if address not in self._returns:
            self._returns.add(address)
            self.keep(self.debugger.break_at_address(address, self._on_return))
        return False

    def missed(self, tool: str, consequence: str, version: str | None = None) -> None:
        channel.send(
            "hookMissed", {"tool": tool, "consequence": consequence, **({"version": version} if version else {})}
        )

    def call(self, frame: Frame, symbol: str, *arguments: int) -> int:
        """Calls a function that may have no debug information. Its arguments and result are words."""
        address = self.debugger.address_of(symbol)
        if not address:
            raise LookupError(symbol)
        signature = ", ".join("long" for _ in arguments)
        expression = f"((long (*)({signature})) {address:#x})({', '.join(map(hex, arguments))})"
        was_running, Probe.running = Probe.running, True
        try:
            return frame.evaluate(expression, CALL_SECONDS).integer()
        finally:
            Probe.running = was_running

    def buffer(self, frame: Frame) -> int:
        """Memory in the program for a call's results."""
        self._buffer = self._buffer or self.call(frame, "valloc", BUFFER_BYTES)
        return self._buffer

    def text(self, address: int) -> str:
        """Of a pointer and a length, which is how libstdc++'s `std::string` begins."""
        length = min(self.debugger.word(address + 8), MAX_TEXT)
        return (
            self.debugger.read(self.debugger.word(address), length).decode(errors="backslashreplace") if length else ""
        )

    def _on_return(self, frame: Frame) -> bool:
        address, facts = self._due.get(frame.thread, (0, {}))
        if address != frame.register("pc"):
            return False
        del self._due[frame.thread]
        self._remember(frame, facts)
        return True


def _facts(exception: Json, test: str | None) -> Json:
    return {"exception": exception, **({"test": test} if test else {})}


def or_else(read: Callable[[], str], fallback: str) -> str:
    """A runner built with another standard library, or of an unknown version, must still stop."""
    try:
        return read()
    except Exception:
        return fallback
