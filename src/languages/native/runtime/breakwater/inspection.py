"""The requests that read a stopped program."""

from __future__ import annotations

import base64
import json
import os
import re
import time
from contextlib import suppress
from itertools import islice
from typing import Iterator

from . import channel
from .awaits import kept_locals
from .expressions import Evaluator
from .model import Child, Debugger, Frame, Json, Local, RequestError, Value
from .sites import Sites
from .values.reader import OPTIMISED_OUT, Reader

#: How long to go on counting the frames of a very deep stack.
COUNTING_SECONDS = 0.5
MAX_VARIABLES = 300
COMPILERS_OWN = re.compile(
    r"__(for_|range|begin|end|closure|PRETTY_|func__|FUNCTION__|awaitee|in_chrg|vtt_parm|vla_expr)|_task_context$"
)


class Inspection:
    def __init__(self, debugger: Debugger, sites: Sites, libraries: str) -> None:
        self._is_library = re.compile(libraries).search
        self._debugger = debugger
        self._sites = sites

    def threads(self) -> list[Json]:
        return [{"id": id, "name": name} for id, name in self._debugger.threads()]

    def pending(self) -> list[str]:
        try:
            return self._debugger.pending_awaits(self._is_library)
        except Exception as error:
            channel.note(f"The tasks of this version of tokio could not be read ({error!r}).")
            return []

    def frames(self, thread: int, count: int) -> list[Json]:
        """The innermost, without the cost of counting the rest."""
        return [_describe(frame, id) for id, frame in enumerate(islice(self._debugger.top(thread).outwards(), count))]

    def stack(self, thread: int, start: int, count: int) -> Json:
        frames: list[Json] = []
        depth, deadline = 0, time.monotonic() + COUNTING_SECONDS
        for depth, frame in enumerate(self._debugger.top(thread).outwards(), 1):
            if start < depth <= start + count:
                frames.append(_describe(frame, depth - 1))
            elif depth > start + count and count == 1:
                break
            elif depth > start + count and time.monotonic() > deadline:
                channel.note("The stack is deeper than the depth shown: its frames were too many to count.")
                break
        return {"frames": frames, "depth": depth}

    def variables(self, thread: int, frame: int, scope: str, names: list[str] | None = None) -> list[Json]:
        at = self._debugger.frame(thread, frame)
        reader = Reader(self._debugger, at.is_rust())
        if scope == "globals":
            named = dict(at.globals() if names is None else _outer_variables(at, names))
        else:
            named = {local.name: local.value for local in kept_locals(at) if _is_declared(local, at)}
        variables = [reader.variable(name, value) for name, value in islice(named.items(), MAX_VARIABLES)]
        file, _ = at.place()
        is_own = file is not None and os.path.isfile(file) and not self._is_library(file)
        if scope == "locals" and is_own and any(variable["value"] == OPTIMISED_OUT for variable in variables):
            channel.note("This code is optimised: values are missing and steps jump. Build with -O0, or no --release.")
        return variables

    def arguments(self, thread: int, frame: int) -> str:
        at = self._debugger.frame(thread, frame)
        reader = Reader(self._debugger, at.is_rust())
        return ", ".join(f"{arg.name}={reader.line(arg.value, 40, 1)}" for arg in at.locals() if arg.is_argument)

    def evaluate(
        self, thread: int, frame: int, expression: str, timeoutMs: int, depth: int, start: int, count: int | None = None
    ) -> Json:
        evaluator = Evaluator(self._debugger, self._debugger.frame(thread, frame), timeoutMs)
        with self._sites.reporting_unseen():
            result = evaluator.evaluate(expression)
        if not isinstance(result, Value):
            return {"value": json.dumps(result)}
        return evaluator.reader.open(result, depth, start, count)

    def isTrue(self, thread: int, frame: int, expression: str, timeoutMs: int) -> bool:
        return Evaluator(self._debugger, self._debugger.frame(thread, frame), timeoutMs).test(expression)

    def address(self, thread: int, frame: int, expression: str) -> str:
        """Where a pointer points, or where any other variable or a function is."""
        symbol = self._debugger.address_of(expression) if re.fullmatch(r"\w+", expression) else None
        at = self._debugger.frame(thread, frame)
        if symbol and at.lookup(expression) is None:
            return hex(symbol)
        value = Evaluator(self._debugger, at, wants_place=True).evaluate(expression)
        if not isinstance(value, Value):
            raise RequestError(f"{expression} is no address. Give a pointer, a variable or a number.", "input")
        address = None if value.kind == "pointer" else value.address()
        return hex(value.integer() if address is None else address)

    # These two answer in the shape of the DAP requests of the same names, which lldb-dap has only in part.
    def readMemory(self, memoryReference: str, count: int) -> Json:
        return {"data": base64.b64encode(self._debugger.read_some(int(memoryReference, 16), count)).decode()}

    def disassemble(self, memoryReference: str, instructionCount: int, **_: int) -> Json:
        instructions = []
        for address, text in self._debugger.instructions(int(memoryReference, 16), instructionCount):
            file, line = self._debugger.place_of(address)
            place = {"location": {"path": file}, "line": line} if file else {}
            instructions.append({"address": hex(address), "instruction": text, **place})
        return {"instructions": instructions}


def _describe(frame: Frame, id: int) -> Json:
    """A frame's id is its level in the stack."""
    described = frame.describe()
    place = {"address": hex(frame.register("pc")), "base": frame.base()}
    return {"id": id, **described, "library": "file" not in described, **place}


def _outer_variables(frame: Frame, names: list[str]) -> Iterator[Child]:
    """Globals and members. A local hides them even before its declaration has run."""
    own = {local.name for local in frame.locals()}
    for name in names:
        with suppress(RequestError):
            value = None if name in own else frame.lookup(name)
            if value:
                yield name, value


def _is_declared(local: Local, frame: Frame) -> bool:
    return not COMPILERS_OWN.match(local.name) and (local.is_argument or frame.has_declared(local.line))
