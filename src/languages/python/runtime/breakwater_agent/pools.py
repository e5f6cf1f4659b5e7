"""A process pool sends a worker's exception to the parent without its frames. This sends their locals along."""

from __future__ import annotations

from types import TracebackType
from typing import Any, Callable

from . import frames, scopes
from .causes import MAX_FRAMES, REMOTE_CAUSES, Failure
from .channel import Message
from .patches import Patches
from .values import Renderer

# The class in each module that carries an exception to the parent.
CARRIERS = {"concurrent.futures.process": "_ExceptionWithTraceback", "multiprocessing.pool": "ExceptionWithTraceback"}
FRAMES_WITH_LOCALS = 3
MAX_LOCALS = 50


class _Call:
    """Is unpickled as the result of a call. The parent needs nothing of ours for that."""

    def __init__(self, function: Any, *args: object) -> None:
        self._reduced = (function, args)

    def __reduce__(self) -> Any:
        return self._reduced


def send_locals(patches: Patches, renderer: Callable[[], Renderer]) -> None:
    def patch(carrier: Any) -> None:
        initialise, reduce = carrier.__init__, carrier.__reduce__

        def __init__(self: Any, exc: BaseException, tb: TracebackType | None) -> None:
            try:
                self.causes = _as_causes(exc, tb, renderer())
            except Exception:
                self.causes = []  # The parent then shows the traceback's text.
            initialise(self, exc, tb)

        def __reduce__(self: Any) -> Any:
            rebuild, args = reduce(self)
            # pickle takes only the functions of the program's own copies of these modules.
            builtins, operator = patches.module("builtins"), patches.module("operator")
            error = _Call(rebuild, *args)
            marking = _Call(builtins.setattr, _Call(builtins.getattr, error, "__cause__"), REMOTE_CAUSES, self.causes)
            return operator.getitem, ((error, marking), 0)

        patches.set(carrier, "__init__", __init__)
        patches.set(carrier, "__reduce__", __reduce__)

    for name in CARRIERS:
        patches.on_import(name, lambda module: patch(getattr(module, CARRIERS[module.__name__])))


def _as_causes(error: BaseException, trace: TracebackType | None, renderer: Renderer) -> list[Message]:
    def with_locals(stack: frames.Stack) -> list[Message]:
        described = [frames.describe(position) for position in stack[:MAX_FRAMES]]
        own = [(entry, frame) for entry, (frame, _) in zip(described, stack) if not entry["library"]]
        for entry, frame in own[:FRAMES_WITH_LOCALS]:
            entry["locals"] = [renderer.variable(*each) for each in scopes.variables(frame, "locals")[:MAX_LOCALS]]
        return described

    failure = Failure(error).describe(with_locals)
    earlier: list[Message] = failure.pop("causes", [])
    return [{**failure, "frames": with_locals(frames.stack_of(trace))}, *earlier]
