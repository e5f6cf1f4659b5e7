"""A copy of what a recorded test writes to the real stdout and stderr, where its runner holds nothing back."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, Callable

KEPT_CHARS = 100_000
_RUNNERS = ("_pytest.terminal", "_pytest._io.terminalwriter", "unittest.runner", "unittest.result")


class Prints:
    def __init__(self) -> None:
        self.text = ""
        self._streams: list[Any] = []

    def start(self) -> None:
        """The streams stay the objects that they were, since log handlers already hold them."""
        self.stop()
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream is not None and "write" not in vars(stream):
                vars(stream)["write"] = self._copying(stream.write)
                self._streams.append(stream)

    def stop(self) -> None:
        self.text = ""
        while self._streams:
            vars(self._streams.pop()).pop("write", None)

    def _copying(self, original: Callable[[str], int]) -> Callable[[str], int]:
        def write(text: str) -> int:
            written = original(text)
            caller: FrameType | None = sys._getframe().f_back
            if caller is not None and caller.f_globals.get("__name__") not in _RUNNERS:
                self.text += text
                if len(self.text) > 2 * KEPT_CHARS:
                    self.text = self.text[-KEPT_CHARS:]
            return written

        return write
