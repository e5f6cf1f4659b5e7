"""Joins a program that runs under its own debugpy, and talks over that debugpy's connection.

Only the connection is debugpy's: the tracer is ours.
"""

from __future__ import annotations

import sys
from typing import Any

from _pydevd_bundle.pydevd_comm_constants import CMD_RETURN
from _pydevd_bundle.pydevd_net_command import NetCommand

from .channel import PREFIX, Channel, Message, decode
from .patches import Patches
from .session import Session


class _SharedChannel(Channel):
    def __init__(self, writer: Any) -> None:
        self._writer = writer

    def send(self, message: Message) -> None:
        self._writer.add_command(NetCommand(CMD_RETURN, 0, message, is_json=True))

    def close(self) -> None:
        """The connection stays debugpy's."""


def adopt() -> None:
    debugger = sys.modules["pydevd"].get_global_debugger()
    reader = debugger.reader
    main_thread = sys.modules["threading"].main_thread().ident
    session = Session(_SharedChannel(debugger.writer), main_thread, next_tracer=debugger.trace_dispatch)
    process, on_close = reader.process_net_command_json, reader._terminate_on_socket_close
    patches = Patches()

    def leave() -> None:
        session.close()
        patches.undo()

    def route(owner: Any, contents: bytes) -> None:
        request = decode(contents.decode())
        if request["command"].startswith(PREFIX):
            session.handle(request)
            return
        if request["command"] == "disconnect":  # debugpy's adapter also sends it for a client that vanished.
            leave()
        process(owner, contents)

    def closed() -> None:
        leave()
        on_close()

    # debugpy 1.8 would take back the trace slot through a native helper, unnoticed. Without it, it uses sys.settrace.
    patches.set(sys.modules["pydevd_tracing"], "set_trace_to_threads", lambda *_args, **_kwargs: -1)
    patches.set(reader, "process_net_command_json", route)
    patches.set(reader, "_terminate_on_socket_close", closed)
