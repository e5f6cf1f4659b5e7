"""No runner tells when a subtest starts, so its `with` block is wrapped."""

from __future__ import annotations

from types import TracebackType
from typing import Any, ContextManager, Mapping

from .comparisons import compared_in_traceback
from .run import Event, TestRun

_SKIPS = {"SkipTest", "Skipped", "XFailed"}
_INTERRUPTIONS = {"KeyboardInterrupt", "GeneratorExit", "Exit", "_ShouldStop"}
_MAX_DEPTH = 3


class Subtest:
    def __init__(
        self, run: TestRun, block: ContextManager[Any], message: object, params: Mapping[str, object], xfail: bool
    ) -> None:
        self._run = run
        self._block = block
        self._label = _label(message, params)
        self._xfail = xfail

    def __enter__(self) -> Any:
        entered = self._block.__enter__()
        parent = self._run.open[-1]
        # Subtests may share a label, and a name has to pick out one of them in the next run.
        count = parent.subtest_names[self._label] = parent.subtest_names.get(self._label, 0) + 1
        self._run.start(f"{parent.name} {self._label}" + (f" #{count}" if count > 1 else ""), self)
        return entered

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool | None:
        # First, since unittest cuts its own frames from the traceback.
        compared = {} if error is None else compared_in_traceback(error, self._run.compare)
        try:
            return self._block.__exit__(kind, error, trace)
        finally:
            if self._run.open and self._run.open[-1].owner is self:
                self._judge(error, compared)
                self._run.end()

    def _judge(self, error: BaseException | None, compared: Event) -> None:
        if error is None:
            return
        names = {base.__name__ for base in type(error).__mro__}
        if self._xfail or self._run.open[-1].reported == "skipped" or names & (_SKIPS | _INTERRUPTIONS):
            self._run.skip()
        else:
            self._run.fail(error, compared=compared or self._run.open[-1].compared)


def _label(message: object, params: Mapping[str, object]) -> str:
    parts = []
    if message is not None:
        parts.append(f"[{message if type(message) is str else _text(message)}]")
    if params:
        parts.append("(" + ", ".join(f"{name}={_text(value)}" for name, value in params.items()) + ")")
    return " ".join(parts) or "(<subtest>)"


def _text(value: Any, depth: int = 0) -> str:
    """As `repr` for plain data. Any other `repr` is the program's code, and may hold an address that changes."""
    kind = type(value)
    if value is None or any(kind is plain for plain in (str, bytes, int, float, bool)):
        return repr(value)
    if depth < _MAX_DEPTH and kind is dict:
        return "{" + ", ".join(f"{_text(k, depth + 1)}: {_text(v, depth + 1)}" for k, v in value.items()) + "}"
    if depth < _MAX_DEPTH and (kind is list or kind is tuple):
        items = ", ".join(_text(item, depth + 1) for item in value)
        return f"[{items}]" if kind is list else f"({items}{',' * (len(value) == 1)})"
    return f"<{kind.__name__}>"
