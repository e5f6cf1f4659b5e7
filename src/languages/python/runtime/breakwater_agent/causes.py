"""An exception as the worker sees it, with what led to it: chained exceptions, and the members of a group."""

from __future__ import annotations

from typing import Callable

from breakwater_test_events.failures import MAX_CAUSES, all_causes, details_of, without_colours

from . import frames
from .channel import Message
from .values import WHOLE_CHARS, message_of

MAX_FRAMES = 50
# On the stand-in that a process pool makes for a worker's traceback. See `pools`.
REMOTE_CAUSES = "_breakwater_causes"


def summary(error: BaseException) -> Message:
    return {"type": type(error).__name__, "message": without_colours(message_of(error, WHOLE_CHARS))}


class Failure:
    """Made on the failing thread, where the program's `__str__` may run."""

    def __init__(self, error: BaseException, compared: Message | None = None) -> None:
        self._summary = {**summary(error), **details_of(error), **(compared or {})}
        self._causes: list[tuple[Message, frames.Stack]] = []
        for cause in all_causes(error):
            if len(self._causes) < MAX_CAUSES:
                self._add(cause)

    def describe(self, describe_frames: Callable[[frames.Stack], list[Message]]) -> Message:
        causes = [{**cause, "frames": describe_frames(stack)} if stack else cause for cause, stack in self._causes]
        return {**self._summary, **({"causes": causes} if causes else {})}

    def _add(self, cause: BaseException) -> None:
        remote = vars(cause).get(REMOTE_CAUSES)
        if remote:
            self._causes += [(each, []) for each in remote]
            return
        stack = frames.stack_of(cause.__traceback__)
        shown = frames.innermost_user_position(stack) or next(iter(stack), None)
        place = {"file": frames.file_of(shown[0]), "line": shown[1]} if shown else {}
        self._causes.append(({**summary(cause), **place}, stack[:MAX_FRAMES]))
