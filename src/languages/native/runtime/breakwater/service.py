"""Answers the worker's requests. Each names a public method of `Inspection` or `Execution`."""

from __future__ import annotations

from . import channel
from .execution import Execution
from .inspection import Inspection
from .model import Debugger, Json, RequestError
from .project import Symbols
from .values.reader import LIMITS

CAPABILITIES = ["traceResults", "dataBreakpoints", "memory"]


class Service:
    def __init__(self, debugger: Debugger, symbols: Symbols) -> None:
        self._symbols = symbols
        self._debugger = debugger
        self._handlers: list[object] = [self]

    def handshake(self, limits: dict[str, int], socket: str, runtimes: list[str], libraries: str) -> Json:
        LIMITS.update(limits)
        channel.connect(socket)
        execution = Execution(self._debugger, self._symbols, runtimes, libraries)
        self._handlers += [execution, execution.project, Inspection(self._debugger, execution.sites, libraries)]
        name, version, tested = self._debugger.name, self._debugger.version(), self._debugger.tested
        if tested and version.partition(".")[0] not in tested:
            advice = f"If stops or values look wrong, use {name} {tested[-1]}."
            channel.note(f"Breakwater was not tested with {name} {version}. {advice}")
        pending = ["pending"] if "rust" in runtimes and name == "GDB" else []
        return {"capabilities": CAPABILITIES + self._debugger.capabilities + pending}

    def answer(self, name: str, arguments: Json) -> Json:
        try:
            handler = next(handler for handler in self._handlers if hasattr(handler, name))
            return {"result": getattr(handler, name)(**arguments)}
        except RequestError as error:
            return {"error": {"kind": error.kind, "message": error.parts}}
        except Exception as error:
            return {"error": {"kind": "debugger", "message": str(error).strip() or type(error).__name__}}
