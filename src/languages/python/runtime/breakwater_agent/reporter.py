"""What the agent tells the worker unasked, besides stops and probes."""

from __future__ import annotations

import sys
from typing import Callable

from . import frames
from .channel import Channel
from .errors import Text


class Reporter:
    def __init__(self, channel: Channel, is_exiting: Callable[[], bool]) -> None:
        self.event = channel.event
        self._is_exiting = is_exiting
        self._losses: set[str] = set()

    def note(self, message: Text, again: bool = False) -> None:
        self.event("note", {"message": message, "again": again})

    def lost(self, cause: str) -> None:
        # The interpreter's last act is to take apart `sys`, and the tracer with it.
        if cause not in self._losses and not self._is_exiting():
            self._losses.add(cause)
            self.event("tracingLost", {"cause": cause})

    def hook_missed(self, tool: str, consequence: str) -> None:
        version = getattr(sys.modules.get(tool), "__version__", None)
        if tool in sys.modules and frames.is_standard_file(getattr(sys.modules[tool], "__file__", "")):
            version = "of Python {}.{}.{}".format(*sys.version_info)
        known = {"version": version} if isinstance(version, str) else {}
        self.event("hookMissed", {"tool": tool, **known, "consequence": consequence})
