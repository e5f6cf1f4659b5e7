"""Pending asyncio tasks, and where each one waits."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, Iterable

from . import frames
from .channel import Message


def pending(tops: Iterable[FrameType]) -> list[Message]:
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or not hasattr(asyncio, "all_tasks"):
        return []
    tasks = [task for loop in _loops(tops) for task in asyncio.all_tasks(loop)]
    tasks.sort(key=lambda task: (len(task.get_name()), task.get_name()))
    return [described for task in tasks if (described := _describe(task))]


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


def _describe(task: Any) -> Message | None:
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
    described = {"name": task.get_name(), **frames.describe((chain[shown], chain[shown].f_lineno))}
    if shown + 1 < len(chain):
        code = chain[shown + 1].f_code
        described["awaits"] = getattr(code, "co_qualname", code.co_name)
    return described
