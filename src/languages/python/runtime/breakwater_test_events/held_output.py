"""What a runner holds back of the running test's prints and logs. Reading it takes nothing from the runner."""

from __future__ import annotations

import mmap
import os
from typing import Any, Callable

from .failures import without_colours

Streams = Callable[[], "dict[str, str]"]


class HeldOutput:
    """Several streams as one text, which only ever grows at its end."""

    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._taken: dict[str, int] = {}
        self._text = ""

    def read(self) -> str:
        try:
            streams = self._streams()
        except (AttributeError, OSError, ValueError):
            return self._text  # The program has closed or replaced a stream.
        for name, text in streams.items():
            self._text += text[self._taken.get(name, 0) :]
            self._taken[name] = max(len(text), self._taken.get(name, 0))
        return self._text


def of_unittest(result: Any) -> dict[str, str]:
    """With `--buffer`."""
    buffers = {name: getattr(result, f"_{name}_buffer", None) for name in ("stdout", "stderr")}
    return {name: buffer.getvalue() for name, buffer in buffers.items() if buffer is not None}


def of_pytest(item: Any, in_phase: bool) -> dict[str, str]:
    """The sections of the phases that are over, then what the present phase has captured."""
    plugins = item.config.pluginmanager
    parts = [(name, text) for _when, name, text in item._report_sections]
    capturing = getattr(plugins.get_plugin("capturemanager"), "_global_capturing", None)
    if capturing is not None:
        parts += [("stdout", _captured(capturing.out)), ("stderr", _captured(capturing.err))]
    logging = plugins.get_plugin("logging-plugin")
    if logging is not None and in_phase:
        parts.append(("log", logging.report_handler.stream.getvalue().strip()))
    streams = {"stdout": "", "stderr": "", "log": ""}
    for name, text in parts:
        if text and name in streams:
            streams[name] += without_colours(text) + "\n" if name == "log" else text
    # With tee-sys, prints have reached the real output as well.
    return {"log": streams["log"]} if item.config.getoption("capture", None) == "tee-sys" else streams


def _captured(capture: Any) -> str:
    file = getattr(capture, "tmpfile", None)
    if file is None:
        return ""
    if hasattr(file, "getvalue"):
        return str(file.getvalue())
    descriptor = file.fileno()
    size = os.fstat(descriptor).st_size
    if hasattr(os, "pread"):
        return os.pread(descriptor, size, 0).decode(errors="replace")
    if size == 0:
        return ""
    # On Windows. A plain read would move the position that the program writes at.
    with mmap.mmap(descriptor, size, access=mmap.ACCESS_READ) as content:
        return content[:].decode(errors="replace")
