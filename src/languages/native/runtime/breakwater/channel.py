"""Events for the worker, a line of JSON each. Neither debugger lets a script send DAP events in order."""

from __future__ import annotations

import json
import socket

_socket = socket.socket(socket.AF_UNIX)
#: Xcode's Python 3.9 may lack the flag.
NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)


def connect(path: str) -> None:
    _socket.connect(path)


def send(event: str, body: object) -> None:
    try:
        _socket.sendall(json.dumps({"event": event, "body": body}).encode() + b"\n", NO_SIGPIPE)
    except OSError:
        pass  # The worker is gone, and the debugger is about to follow.


def note(message: str, again: bool = False) -> None:
    send("note", {"message": message, "again": again})


def lost(cause: str) -> None:
    send("tracingLost", {"cause": cause})
