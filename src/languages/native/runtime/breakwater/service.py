"""Answers the worker's requests. Each names a public method of `Inspection` or `Execution`."""

from __future__ import annotations

from . import channel
from .execution import Execution
from .inspection import Inspection
from .model import Debugger, Json, RequestError


class Service:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._handlers: list[object] = [self]

    def connect(self, socket: str, runtimes: list[str], libraries: str) -> None:
        channel.connect(socket)
        inspection = Inspection(self._debugger)
        self._handlers += [inspection, Execution(self._debugger, inspection, runtimes, libraries)]

    def answer(self, name: str, arguments: Json) -> Json:
        try:
            handler = next(handler for handler in self._handlers if hasattr(handler, name))
            return {"result": getattr(handler, name)(**arguments)}
        except Exception as error:
            kind = error.kind if isinstance(error, RequestError) else "debugger"
            return {"error": {"kind": kind, "message": str(error).strip() or type(error).__name__}}
