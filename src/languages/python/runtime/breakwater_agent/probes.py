"""A breakpoint's behaviour at each pass: condition, hit rule, record, log and trace."""

from __future__ import annotations

import time
from _thread import RLock
from types import FrameType
from typing import Callable

from . import scopes
from .channel import Message
from .values import Renderer, error_text

# Counts alone are sent at most this often.
COUNT_INTERVAL_SECONDS = 0.05

_now = time.monotonic
_HIT_RULES: dict[str, Callable[[int, int], bool]] = {
    "==": lambda hits, n: hits == n,
    ">=": lambda hits, n: hits >= n,
    "<=": lambda hits, n: hits <= n,
    "%": lambda hits, n: hits % n == 0,
}


class Probe:
    def __init__(self, spec: Message) -> None:
        self.spec = spec
        self.passes = self.hits = self.errors = 0
        self.error: str | None = None
        self.sent_passes = 0
        self.sent_at = float("-inf")

    def counts(self) -> Message:
        self.sent_passes, self.sent_at = self.passes, _now()
        counts = {"id": self.spec["id"], "passes": self.passes, "hits": self.hits}
        return {**counts, "errors": self.errors, "error": self.error} if self.errors else counts


class Probes:
    def __init__(self, send: Callable[[list[Message]], None], renderer: Callable[[], Renderer]) -> None:
        self._send = send
        self._renderer = renderer
        self._known: dict[int, Probe] = {}
        # Counting and sending are one step, so rows leave in the order of their numbers.
        self._lock = RLock()
        # The traced calls under way: their depth, and each probe with its hit.
        self._calls: dict[FrameType, tuple[int, list[tuple[Probe, int]]]] = {}

    def get(self, spec: Message) -> Probe:
        """Sites are replaced whenever a breakpoint in their file changes, and the counts go on."""
        probe = self._known.setdefault(spec["id"], Probe(spec))
        probe.spec = spec
        return probe

    def run(self, probes: list[Probe], frame: FrameType) -> list[int]:
        """One pass. Returns the ids of the probes that stop the program."""
        return [probe.spec["id"] for probe in probes if self._pass(probe, frame) and probe.spec["stops"]]

    def is_tracing(self, frame: FrameType) -> bool:
        return frame in self._calls

    def left(self, frame: FrameType, value: object, error: BaseException | None) -> None:
        _, hits = self._calls.pop(frame, (0, []))
        if hits:
            result = {"threw": error_text(error)} if error is not None else {"returned": self._renderer().line(value)}
            with self._lock:
                self._send([{**probe.counts(), "result": {"hit": hit, **result}} for probe, hit in hits])

    def flush(self) -> None:
        with self._lock:
            behind = [probe.counts() for probe in list(self._known.values()) if probe.passes != probe.sent_passes]
            if behind:
                self._send(behind)

    def _pass(self, probe: Probe, frame: FrameType) -> bool:
        spec = probe.spec
        failure = None
        try:
            holds = "condition" not in spec or bool(scopes.run(spec["condition"], frame, expression_only=True))
        except (Exception, SystemExit) as error:
            holds, failure = False, error
        rule = spec.get("hit")
        # A note may run the program's code and take its locks, so it is made outside ours unless the count decides.
        notes = self._notes(spec, frame) if holds and not rule else None
        with self._lock:
            probe.passes += 1
            probe.hits += holds
            probe.errors += failure is not None
            first_error = failure is not None and probe.errors == 1
            if failure is not None and first_error:
                probe.error = error_text(failure)
            if holds and rule and _HIT_RULES[rule["op"]](probe.hits, rule["n"]):
                notes = self._notes(spec, frame)
            if notes and "call" in notes:
                self._calls.setdefault(frame, (notes["call"]["depth"], []))[1].append((probe, probe.hits))
            first_hit = holds and probe.hits == 1
            if notes is not None or first_error or first_hit or _now() - probe.sent_at > COUNT_INTERVAL_SECONDS:
                self._send([{**probe.counts(), **(notes or {})}])
        return notes is not None

    def _notes(self, spec: Message, frame: FrameType) -> Message:
        notes: Message = {}
        if spec.get("record"):
            notes["values"] = [self._show(expression, frame) for expression in spec["record"]]
        if "log" in spec:
            parts = (
                part["text"] if "text" in part else self._show(part["expression"], frame, True) for part in spec["log"]
            )
            notes["log"] = "".join(parts)
        if spec.get("trace"):
            renderer = self._renderer()
            arguments = {name: renderer.line(value) for name, value in scopes.arguments(frame)}
            notes["call"] = {"args": arguments, "depth": self._depth(frame)}
        return notes

    def _show(self, expression: str, frame: FrameType, bare_text: bool = False) -> str:
        try:
            value = scopes.run(expression, frame)
        except (Exception, SystemExit) as error:
            return f"<error: {error_text(error)}>"
        return value if bare_text and type(value) is str and len(value) <= 2000 else self._renderer().line(value)

    def _depth(self, frame: FrameType) -> int:
        outer = frame.f_back if self._calls else None
        while outer is not None:
            if outer in self._calls:
                return self._calls[outer][0] + 1
            outer = outer.f_back
        return 0
