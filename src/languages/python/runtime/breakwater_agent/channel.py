"""Messages to and from the worker, as docs/agent-protocol.md gives them."""

from __future__ import annotations

import _socket
import json
import os
import sys
from _thread import RLock
from typing import Any, Callable, Dict

if sys.platform == "win32":
    from .named_pipe import NamedPipe
else:
    import fcntl

Message = Dict[str, Any]

PREFIX = "breakwater/"
# Far from the numbers that the program's own files get, and under macOS's default limit of 256.
_FIRST_DESCRIPTOR = 250

# Bound now, since a program that is attached to shares `json` with us, and may patch it.
encode = json.JSONEncoder(separators=(",", ":")).encode
decode = json.JSONDecoder().decode


class Channel:
    def send(self, message: Message) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def forget_other_threads(self) -> None:
        """They will not run again, so a lock that one holds would never be free."""

    def event(self, name: str, body: Message) -> None:
        self.send({"type": "event", "event": PREFIX + name, "body": body})

    def respond(self, request: Message, body: Message) -> None:
        reply = {"type": "response", "request_seq": request["seq"], "command": request["command"]}
        self.send({**reply, "success": True, "body": body})


def out_of_the_way(descriptor: int) -> int:
    """Gives the descriptor a high number, where there is one."""
    if sys.platform == "win32":
        return descriptor
    try:
        moved: int = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _FIRST_DESCRIPTOR)
    except OSError:
        return descriptor
    os.close(descriptor)
    return moved


class _Socket(_socket.socket):
    def __del__(self) -> None:
        """By then its number may be a file of the program's, and a warning would be in the program's output."""


class _UnixSocket:
    def __init__(self, address: str) -> None:
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(None)
        try:
            connection.connect(address)
            self._socket = _Socket(fileno=out_of_the_way(connection.detach()))
        finally:
            connection.close()
        self._socket.settimeout(None)
        self._identity = self._identify()

    def write(self, data: bytes) -> None:
        self._socket.sendall(data, getattr(_socket, "MSG_NOSIGNAL", 0))

    def read(self, size: int) -> bytes:
        return self._socket.recv(size)

    def is_intact(self) -> bool:
        """False once the program has closed our descriptor."""
        return self._identify() == self._identity

    def close(self) -> None:
        self._socket.close()

    def _identify(self) -> tuple[int, int] | None:
        try:
            status = os.fstat(self._socket.fileno())
        except OSError:
            return None
        return status.st_dev, status.st_ino


class SocketChannel(Channel):
    """Writes before it returns, so what was sent survives any death of the program."""

    def __init__(self, address: str) -> None:
        if sys.platform == "win32":
            self._stream = NamedPipe(address)
        else:
            self._stream = _UnixSocket(address)
        self._writing = RLock()
        self._unread = b""
        self._open = True
        # Called once, if the program closes our descriptor, as a daemon does.
        self.on_cut: Callable[[], None] = lambda: None

    def send(self, message: Message) -> None:
        body = encode(message).encode()
        if not self.is_open():
            return
        with self._writing:
            try:
                self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            except OSError:
                pass  # The reader sees the end too, and winds up.

    def receive(self) -> Message | None:
        """The next request, or None at the end."""
        while self.is_open():
            header, separator, rest = self._unread.partition(b"\r\n\r\n")
            if separator and len(rest) >= (length := int(header.partition(b":")[2])):
                self._unread = rest[length:]
                message: Message = decode(rest[:length].decode())
                return message
            try:
                chunk = self._stream.read(65536)
            except OSError:
                chunk = b""
            if not chunk and self.is_open():
                return None
            self._unread += chunk
        return None

    def is_open(self) -> bool:
        if self._open and not self._stream.is_intact():
            self._open = False
            self.on_cut()
        return self._open

    def close(self) -> None:
        if self._open and self._stream.is_intact():
            self._open = False
            self._stream.close()
        self._open = False

    def forget_other_threads(self) -> None:
        self._writing = RLock()
