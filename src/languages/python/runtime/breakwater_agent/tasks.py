"""Pending asyncio tasks, and where each one waits."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any, Iterable

from . import frames

NAMES_SHOWN = 3


def pending(tops: Iterable[FrameType], root: str) -> list[str]:
    """A line for each place where tasks wait. Files under `root` are named from there."""
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or not hasattr(asyncio, "all_tasks"):
        return []
    tasks = [task for loop in _loops(tops) for task in asyncio.all_tasks(loop)]
    tasks.sort(key=lambda task: (len(task.get_name()), task.get_name()))
    places: dict[str, list[str]] = {}
    for task in tasks:
        if place := _place(task, root):
            places.setdefault(place, []).append(task.get_name())
    return [f"{_named(names)} {place}" for place, names in places.items()]


def _named(names: list[str]) -> str:
    listed = ", ".join(names[:NAMES_SHOWN]) + (", …" if len(names) > NAMES_SHOWN else "")
    return f"task {listed}" if len(names) == 1 else f"{len(names)} tasks ({listed})"


def _loops(tops: Iterable[FrameType]) -> set[Any]:
    """Found on the stacks, since a thread can ask only for its own."""
    loops = set()
    for top in tops:
        for frame in frames.outwards(top):
            if frame.f_code.co_name in ("run", "run_forever") and str(frame.f_globals.get("__name__")).startswith(
                "asyncio."
            ):
                owner = frame.f_locals.get("self")
                loops.add(frame.f_locals.get("loop") or getattr(owner, "_loop", owner))
    return loops - {None}


def _place(task: Any, root: str) -> str | None:
    """The task's innermost user frame, and what it awaits there."""
    chain: list[FrameType] = []
    awaited = task.get_coro()
    if getattr(awaited, "cr_running", False):
        return None
    while frame := getattr(awaited, "cr_frame", None) or getattr(awaited, "gi_frame", None):
        chain.append(frame)
        awaited = getattr(awaited, "cr_await", None) or getattr(awaited, "gi_yieldfrom", None)
    if not chain:
        return None
    shown = max((index for index, frame in enumerate(chain) if not frames.is_library(frame)), default=0)
    file = frames.file_of(chain[shown])
    file = os.path.relpath(file, root) if file.startswith(root + os.sep) else file
    place = f"in {chain[shown].f_code.co_name}, {file}:{chain[shown].f_lineno}"
    if shown + 1 == len(chain):
        return place
    code = chain[shown + 1].f_code
    return f"{place}, awaiting {getattr(code, 'co_qualname', code.co_name)}"
