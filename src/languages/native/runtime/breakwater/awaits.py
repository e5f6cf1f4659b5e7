"""Steps in Rust's async functions, which return at an `.await` and go on later, perhaps in another thread."""

from __future__ import annotations

import linecache
import re
from typing import Iterator

from .model import Breakpoint, Debugger, Frame, Local, RequestError, Value
from .values.raw_pointers import marked_locals
from .values.shapes import field, pointee

AWAITS = re.compile(r"\.await\b|\b(try_)?join!|\bselect!")
#: Every async function and block has this variable.
CONTEXT = "_task_context"


class AwaitStep:
    """A `next` over an `.await` runs on, until the same call reaches another of its lines."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._breakpoints: list[Breakpoint] = []
        #: The thread in which the step has ended.
        self.arrived: int | None = None

    def begin(self, frame: Frame) -> bool:
        """Returns whether the frame is at an `.await`."""
        file, line = frame.place()
        call = _call_of(frame) if AWAITS.search(linecache.getline(file or "", line)) else None
        if call is None:
            return False

        def on_pass(at: Frame) -> bool:
            if _call_of(at) == call:
                self.arrived = at.thread
            return self.arrived == at.thread

        places = list(frame.line_starts())
        # A call that goes on passes the function's first line, and the `.await`, again.
        skipped = (line, places[0][2])
        for address, at_file, at_line in places:
            if at_file == file and at_line and at_line not in skipped:
                self._breakpoints.append(self._debugger.break_at_address(address, on_pass))
        return True

    def end(self) -> None:
        self.arrived = None
        while self._breakpoints:
            self._breakpoints.pop().delete()


def _call_of(frame: Frame) -> tuple[int, int | None] | None:
    """The task, by its waker, and where the call keeps its first argument. Both stay the same from poll to poll."""
    locals = frame.locals()
    context = next((local.value for local in locals if local.name == CONTEXT), None)
    if context is None:
        return None
    try:
        waker = pointee(field(pointee(context), "waker"))
        task = field(waker, "data").integer()
    except Exception:
        return None
    arguments = (local for local in locals if local.line == locals[0].line and not _is_on_stack(local, frame))
    return task, next((argument.value.address() for argument in arguments), None)


def _is_on_stack(local: Local, frame: Frame) -> bool:
    return frame.register("sp") <= (local.value.address() or 0) < frame.base()


def kept_locals(frame: Frame) -> list[Local]:
    """What is not used after an `.await` is not kept across it, yet its old place on the stack is still listed."""
    locals = marked_locals(frame)
    if not any(local.name == CONTEXT for local in locals):
        return locals
    file, line = frame.place()

    def is_kept(local: Local) -> bool:
        text = [linecache.getline(file or "", each) for each in range(local.line, line + 1)]
        # Beside an argument, there is a copy of it as it was passed, which serves unless the argument can change.
        has_copy = sum(other.name == local.name and other.line == local.line for other in locals) > 1
        can_change = has_copy and f"mut {local.name}" in "".join(text[:1])
        # At the line of an `.await`, it is not known whether the call has been suspended there.
        if not any(map(AWAITS.search, text[1:] if has_copy and not can_change else text[1:-1])):
            return True
        return not _is_on_stack(local, frame) and not (can_change and local is next(_named(locals, local.name)))

    return list(filter(is_kept, locals))


def look_up(frame: Frame, name: str) -> Value | None:
    """Like `Frame.lookup`, but it refuses what was not kept."""
    may_be_async = frame.is_rust() and "{" in frame.function()
    if not may_be_async or not any(_named(frame.locals(), name)):
        return frame.lookup(name)
    kept = list(_named(kept_locals(frame), name))
    if not kept:
        raise RequestError(f"{name} was not kept across an .await, since nothing after that uses it.", "name")
    return kept[-1].value if len(kept) < len(list(_named(frame.locals(), name))) else frame.lookup(name)


def _named(locals: list[Local], name: str) -> Iterator[Local]:
    return (local for local in locals if local.name == name)
