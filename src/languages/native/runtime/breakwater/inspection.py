"""The requests that read a stopped program."""

from __future__ import annotations

import base64
import json
import linecache
import re
import time
from itertools import islice

from . import channel
from .expressions import Evaluator
from .model import Debugger, Frame, Json, Local, RequestError, Value
from .values.reader import OPTIMISED_OUT, Reader

#: How long to go on counting the frames of a very deep stack.
COUNTING_SECONDS = 0.5
MAX_VARIABLES = 300
COMPILERS_OWN = re.compile(r"__(for_|range|begin|end|closure|PRETTY_|func__|FUNCTION__)")
#: Rust returns values between these sizes in registers, by rules that debuggers do not know.
RUST_REGISTER_BYTES = range(1, 17)


class Inspection:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger

    def frame(self, thread: int, level: int) -> Frame:
        frame = next(islice(self._debugger.top(thread).outwards(), level, None), None)
        if frame is None:
            raise RequestError(f'There is no frame {level}. See inspect {{what: "stack"}}.', "input")
        return frame

    def threads(self) -> list[Json]:
        return [{"id": id, "name": name} for id, name in self._debugger.threads()]

    def stack(self, thread: int, start: int, count: int, measure: bool = False) -> Json:
        frames: list[Json] = []
        depth, deadline = 0, time.monotonic() + COUNTING_SECONDS
        for depth, frame in enumerate(self._debugger.top(thread).outwards(), 1):
            if start < depth <= start + count:
                file, line = frame.place()
                pc, base = hex(frame.register("pc")), frame.base()
                frames.append({"function": frame.function(), "file": file, "line": line, "address": pc, "base": base})
            elif depth > start + count and not measure:
                break
            elif depth > start + count and time.monotonic() > deadline:
                channel.note("The stack is deeper than the depth shown: its frames were too many to count.")
                break
        return {"frames": frames, "depth": depth}

    def variables(self, thread: int, level: int, scope: str) -> list[Json]:
        frame = self.frame(thread, level)
        reader = Reader(self._debugger, frame.is_rust())
        if scope == "globals":
            named = dict(frame.globals())
        else:
            named = {local.name: local.value for local in frame.locals() if _is_declared(local, frame)}
        variables = [reader.variable(name, value) for name, value in islice(named.items(), MAX_VARIABLES)]
        if scope == "locals" and any(variable["value"] == OPTIMISED_OUT for variable in variables):
            channel.note("This code is optimised: values are missing and steps jump. Build with -O0, or no --release.")
        return variables

    def arguments(self, thread: int, level: int) -> str:
        frame = self.frame(thread, level)
        reader = Reader(self._debugger, frame.is_rust())
        return ", ".join(f"{arg.name}={reader.line(arg.value, 40, 1)}" for arg in frame.locals() if arg.is_argument)

    def evaluate(self, thread: int, level: int, expression: str, options: Json) -> Json:
        evaluator = Evaluator(self._debugger, self.frame(thread, level), options["timeoutMs"] / 1000)
        result = evaluator.evaluate(expression)
        if not isinstance(result, Value):
            return {"value": json.dumps(result)}
        return evaluator.reader.open(result, options["depth"], options["start"], options.get("count"))

    def test(self, thread: int, level: int, expression: str) -> bool:
        return Evaluator(self._debugger, self.frame(thread, level)).test(expression)

    def returned(self, thread: int, level: int) -> str | None:
        value, is_rust = self._debugger.returned(), self.frame(thread, level).is_rust()
        if value is None or value.kind == "void" or value.size == 0:
            return None
        if is_rust and value.kind in ("struct", "array") and value.size in RUST_REGISTER_BYTES:
            return None
        return Reader(self._debugger, is_rust).line(value)

    def address(self, thread: int, level: int, expression: str) -> str:
        """Where a pointer points, or where any other variable or a function is."""
        symbol = self._debugger.address_of(expression) if re.fullmatch(r"\w+", expression) else None
        frame = self.frame(thread, level)
        if symbol and frame.lookup(expression) is None:
            return hex(symbol)
        value = Evaluator(self._debugger, frame).evaluate(expression)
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


def _is_declared(local: Local, frame: Frame) -> bool:
    """C and C++ list a block's variables from its start, when they still hold whatever was there before."""
    if COMPILERS_OWN.match(local.name):
        return False
    if local.is_argument or frame.is_rust():
        return True
    file, line = frame.place()
    if local.line != line:
        return local.line < line
    # A line that is one declaration has not finished. Any other, such as a loop's head, may have.
    text = linecache.getline(file or "", line)
    return not text or text.count(";") > 1 or bool(re.search(r"\b(for|while|if)\s*\(", text))
