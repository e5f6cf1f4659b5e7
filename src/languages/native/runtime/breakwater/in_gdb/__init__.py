"""Adds the request `breakwater` to GDB's DAP server."""

from gdb.dap.server import request

from ..service import Service
from .debugger import Gdb
from .project import GdbSymbols

_service = Service(Gdb(), GdbSymbols())


# GDB checks annotated arguments when it runs, and its checker knows few types.
@request("breakwater", expect_stopped=False)
def _answer(**args):  # type: ignore[no-untyped-def]
    return _service.answer(args["name"], args["arguments"])
