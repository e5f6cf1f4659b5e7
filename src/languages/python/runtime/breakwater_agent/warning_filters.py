"""Silences warnings that only the debugger causes. `catch_warnings` would make the program repeat its own."""

from __future__ import annotations

import _warnings
import sys
from typing import Any


class Ignored:
    def __init__(self, message: object = None, module: str | None = None) -> None:
        """`message` is anything with a pattern's `match`."""
        self._filter = ("ignore", message, Warning, module, 0)
        self._filters: list[Any] = []

    def __enter__(self) -> None:
        self._filters = getattr(sys.modules.get("warnings"), "filters", _warnings.filters)
        self._filters.insert(0, self._filter)

    def __exit__(self, *_error: object) -> None:
        if self._filter in self._filters:
            self._filters.remove(self._filter)
