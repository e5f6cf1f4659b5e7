"""The way to the worker on Windows, where Python has no Unix sockets."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import _winapi  # noqa: E402

_BUSY_MS = 30_000


class NamedPipe:
    """Overlapped, since on any other handle a write would wait for the read that is always under way."""

    def __init__(self, address: str) -> None:
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        while True:
            try:
                self._handle = _winapi.CreateFile(
                    address, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, _winapi.FILE_FLAG_OVERLAPPED, _winapi.NULL
                )
                return
            except OSError as error:
                if error.winerror != _winapi.ERROR_PIPE_BUSY:
                    raise
            _winapi.WaitNamedPipe(address, _BUSY_MS)

    def write(self, data: bytes) -> None:
        _winapi.WriteFile(self._handle, data, overlapped=True)[0].GetOverlappedResult(True)

    def read(self, size: int) -> bytes:
        reading = _winapi.ReadFile(self._handle, size, overlapped=True)[0]
        reading.GetOverlappedResult(True)
        return reading.getbuffer() or b""

    def is_intact(self) -> bool:
        """A handle is no descriptor, so a program that closes all of those leaves it alone."""
        return True

    def close(self) -> None:
        _winapi.CloseHandle(self._handle)
