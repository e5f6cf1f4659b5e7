"""Adds the command `breakwater` to LLDB. lldb-dap takes no new requests, but it runs commands."""

from __future__ import annotations

import base64
import json
import sys

import lldb

from ..service import Service
from .debugger import Lldb
from .macos import MacLldb
from .project import LldbSymbols

_services: list[Service] = []


def install(debugger: lldb.SBDebugger) -> None:
    for_system = MacLldb if sys.platform == "darwin" else Lldb
    _services.append(Service(for_system(debugger), LldbSymbols(debugger)))
    debugger.HandleCommand(f"command script add -s current -f {__name__}.answer breakwater")


def answer(_: lldb.SBDebugger, command: str, result: lldb.SBCommandReturnObject, __: object) -> None:
    request = json.loads(base64.b64decode(command))
    result.AppendMessage(json.dumps(_services[0].answer(request["name"], request["arguments"])))
