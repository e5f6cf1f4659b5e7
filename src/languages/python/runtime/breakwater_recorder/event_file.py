"""This process's file of events."""

from __future__ import annotations

import mmap
import os
import sys
from _thread import RLock
from json import dumps

_FIRST_CHUNK = 1 << 16
_LARGEST_CHUNK = 1 << 21
# Far from the numbers that the program's own files get, and under macOS's default limit of 256.
_FIRST_DESCRIPTOR = 240


class EventFile:
    """Written through a shared mapping: that costs no system call, and outlasts a crash or a kill.

    The file grows by chunks of NUL bytes, which the reader ignores.
    """

    def __init__(self, folder: str, max_bytes: int) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._path = os.path.join(folder, f"{os.getpid()}-{os.urandom(4).hex()}.jsonl")
        self._lock = RLock()
        self._map: mmap.mmap | None = None
        self._map_start = 0
        self._size = 0
        self._notes: set[str] = set()
        self.is_full = False
        os.close(os.open(self._path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        self._grow(0)

    def write(self, lines: str) -> None:
        """Whole lines of JSON. They are dropped once the folder is full."""
        if not self.is_full:
            self._append(lines.encode())

    def event(self, *event: object) -> None:
        self.write(dumps(event, separators=(",", ":")) + "\n")

    def always(self, *event: object) -> None:
        self._append(dumps(event, separators=(",", ":")).encode() + b"\n")

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            self.always("note", text)

    def close(self) -> None:
        with self._lock:
            if self._map is None:
                return
            size = self._map_start + self._map.tell()
            self.abandon()
            try:
                os.truncate(self._path, size)
            except OSError:
                pass  # The debug session is closed, and its folder gone.

    def abandon(self) -> None:
        """Also after a fork, where the file is the parent's and the lock may be another thread's."""
        self._map, self._lock, self.is_full = None, RLock(), True

    def _append(self, data: bytes) -> None:
        with self._lock:
            if self._map is None:
                return
            try:
                self._map.write(data)
                return
            except ValueError:
                pass
            try:
                self._grow(len(data)).write(data)
                folder_bytes = sum(entry.stat().st_size for entry in os.scandir(self._folder))
            except OSError:
                self.abandon()  # The missing `end` tells the reader.
                return
            if not self.is_full and folder_bytes + _LARGEST_CHUNK > self._max_bytes:
                self.is_full = True
                self.always("limit", "bytes")

    def _grow(self, needed: int) -> mmap.mmap:
        position = self._map_start + self._map.tell() if self._map else 0
        added = needed + min(max(self._size, _FIRST_CHUNK), _LARGEST_CHUNK)
        start = position - position % mmap.ALLOCATIONGRANULARITY
        descriptor = os.open(self._path, os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0))
        try:
            # Real zeros, since writing to a mapped hole on a full disk would end the program with SIGBUS.
            self._size += os.write(descriptor, bytes(added))
            self._map = _map_out_of_the_way(descriptor, self._size - start, start)
        finally:
            os.close(descriptor)
        self._map_start = start
        self._map.seek(position - start)
        return self._map


def _map_out_of_the_way(descriptor: int, size: int, offset: int) -> mmap.mmap:
    """Before Python 3.13 a mapping always keeps a copy of the descriptor, under the lowest free number."""
    if sys.platform == "win32":
        return mmap.mmap(descriptor, size, offset=offset)  # It keeps a handle, which takes no number.
    taken = [os.dup(descriptor)]
    try:
        while taken[-1] < _FIRST_DESCRIPTOR:
            taken.append(os.dup(descriptor))
    except OSError:
        pass  # The limit on open files is lower.
    free = taken.pop()
    os.close(free)
    try:
        mapping = mmap.mmap(descriptor, size, offset=offset)
    finally:
        for each in taken:
            os.close(each)
    try:
        if os.path.sameopenfile(free, descriptor):
            os.set_inheritable(free, False)
    except OSError:
        pass  # Another thread has opened or closed a file meanwhile.
    return mapping
