"""DAP messages to and from the worker."""

from __future__ import annotations

import _socket
import json
from _thread import RLock
from typing import Any, Dict

Message = Dict[str, Any]

# Bound now, since the program may patch `json` later.
encode = json.JSONEncoder(separators=(",", ":")).encode
decode = json.JSONDecoder().decode


class Channel:
    def send(self, message: Message) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def event(self, name: str, body: Message) -> None:
        self.send({"type": "event", "event": name, "body": body})

    def respond(self, request: Message, body: Message) -> None:
        self.send({**_response_to(request), "success": True, "body": body})

    def refuse(self, request: Message, cause: str) -> None:
        self.send({**_response_to(request), "success": False, "message": cause})


def _response_to(request: Message) -> Message:
    return {"type": "response", "request_seq": request["seq"], "command": request["command"]}


class SocketChannel(Channel):
    """Writes before it returns, so what was sent survives any death of the program."""

    def __init__(self, address: str) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX)
        self._socket.settimeout(None)
        self._writing = RLock()
        self._unread = b""
        try:
            self._socket.connect(address)
        except OSError:
            self.close()
            raise

    def send(self, message: Message) -> None:
        body = encode(message).encode()
        with self._writing:
            try:
                frame = b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
                self._socket.sendall(frame, getattr(_socket, "MSG_NOSIGNAL", 0))
            except OSError:
                pass  # The reader sees the end too, and winds up.

    def receive(self) -> Message | None:
        """The next request, or None at the end."""
        while True:
            header, separator, rest = self._unread.partition(b"\r\n\r\n")
            if separator and len(rest) >= (length := int(header.partition(b":")[2])):
                self._unread = rest[length:]
                message: Message = decode(rest[:length].decode())
                return message
            try:
                chunk = self._socket.recv(65536)
            except OSError:
                return None
            if not chunk:
                return None
            self._unread += chunk

    def close(self) -> None:
        try:
            self._socket.close()
        except OSError:
            pass  # A daemon closes every descriptor itself.
