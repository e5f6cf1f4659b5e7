"""Data breakpoints. They watch the memory that an expression names now, so a stray pointer's write is caught too."""

from __future__ import annotations

import re
from itertools import islice

from . import channel
from .expressions import Evaluator
from .model import Debugger, Frame, Json, RequestError, Value
from .probes import Probe, run_probes, updated
from .traces import Traces
from .values.reader import Reader

#: Bytes below the stack pointer that a function may use.
RED_ZONE = 128
MAX_FRAMES = 2000
MAX_BYTES = 1 << 16


class Watch:
    def __init__(self, debugger: Debugger, name: str, frame: Frame, is_rust: bool) -> None:
        self._debugger = debugger
        self._is_rust = is_rust
        self.name = name
        expression = f"*(int*){name}" if re.fullmatch(r"0x[\da-fA-F]+", name) else name
        value = Evaluator(debugger, frame, wants_place=True).evaluate(expression)
        address = value.address() if isinstance(value, Value) else None
        if not isinstance(value, Value) or address is None:
            raise RequestError(f"{name} has no place in memory; name a variable, a field or an element")
        if not 0 < value.size <= MAX_BYTES:
            raise RequestError(f"{name} is {value.size} bytes; watch one field or element of it")
        self._value, self._address = value, address
        self._bytes, self._text = self._read()
        self._owner = _owner(frame, address)
        self.breakpoint = debugger.watch(address, value.size)
        self.active = True
        self.probes: dict[int, Probe] = {}

    def refresh(self) -> tuple[str, str] | None:
        """The old and the new value, if it has changed since it was last read."""
        before = self._bytes, self._text
        self._bytes, self._text = self._read()
        return None if self._bytes == before[0] else (before[1], self._text)

    def has_expired(self) -> bool:
        if self._owner is None:
            return False
        thread, base, function = self._owner
        if thread not in dict(self._debugger.threads()):
            return True
        for frame in self._debugger.top(thread).outwards():
            if frame.function() == function and frame.base() == base:
                return False
        return True

    def release(self) -> None:
        if self.active:
            self.active = False
            self.breakpoint.delete()

    def _read(self) -> tuple[bytes, str]:
        text = Reader(self._debugger, self._is_rust).line(self._value.at(self._address))
        return self._debugger.read_some(self._address, self._value.size), text


def _owner(start: Frame, address: int) -> tuple[int, int, str] | None:
    """The call whose stack frame holds the address."""
    if address < start.register("sp") - RED_ZONE:
        return None
    for frame in islice(start.outwards(), MAX_FRAMES):
        if address < frame.base():
            return frame.thread, frame.base(), frame.function()
    return None


class Watches:
    def __init__(self, debugger: Debugger, rust: bool, traces: Traces) -> None:
        self._debugger = debugger
        self._rust = rust
        self._traces = traces
        self._watches: dict[str, Watch] = {}

    def replace(self, specs: list[Json], frame: Frame | None) -> list[Json]:
        for key in set(self._watches) - {spec["key"] for spec in specs}:
            self._watches.pop(key).release()
        bindings = [self._place(spec["key"], spec["place"]["name"], frame) for spec in specs]
        for spec in specs:
            watch = self._watches.get(spec["key"])
            if watch:
                watch.probes = updated(watch.probes, spec["probes"], self._traces)
        return bindings

    def refresh(self) -> None:
        """Takes in what the caller has assigned, so that it does not pass for the program's write."""
        for watch in self._watches.values():
            if watch.active:
                watch.refresh()

    def written(self, thread: int, backwards: bool) -> Json | None:
        """Runs the probes of what has changed. Returns the facts of the stop, if they call for one."""
        found: Json | None = None
        for key, watch in self._watches.items():
            change = watch.refresh() if watch.active else None
            if change and watch.has_expired():
                watch.release()
                channel.note(f"{watch.name} is watched no longer: its function has returned.")
            elif change:
                stopping = run_probes(watch.probes, self._debugger, self._debugger.top(thread))
                for probe in watch.probes.values():
                    probe.flush()
                if stopping:
                    old, new = reversed(change) if backwards else change
                    found = found or {"sites": [], "probes": [], "data": {"name": watch.name, "old": old, "new": new}}
                    found["sites"].append(key)
                    found["probes"] += stopping
        return found

    def _place(self, key: str, name: str, frame: Frame | None) -> Json:
        try:
            if key not in self._watches:
                if frame is None and re.search(r"\*|->", name):
                    raise RequestError("a pointer has no target before the program runs")
                scope = frame or self._debugger.top()
                self._watches[key] = Watch(self._debugger, name, scope, frame.is_rust() if frame else self._rust)
            return {"verified": True}
        except Exception as error:
            if frame is None and not (isinstance(error, RequestError) and error.kind == "unsupported"):
                message = f"{name} is no global, so it is looked up at the next stop; add a breakpoint where it exists"
                return {"verified": False, "pending": True, "message": message}
            return {"verified": False, "message": str(error)}
