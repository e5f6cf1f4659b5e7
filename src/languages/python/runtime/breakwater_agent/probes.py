"""A breakpoint's behaviour at each pass: condition, hit rule, record, log and trace."""

from __future__ import annotations

from _thread import RLock
from time import monotonic
from types import FrameType
from typing import Callable

from . import expressions, frames, scopes
from .channel import Message
from .values import Renderer, error_text

# Counts alone are sent at most this often.
COUNT_INTERVAL_SECONDS = 0.05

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
        self.timed = self.timed_until = 0.0

    def counts(self) -> Message:
        self.sent_passes, self.sent_at = self.passes, monotonic()
        counts = {"id": self.spec["id"], "passes": self.passes, "hits": self.hits, "timedMs": int(self.timed * 1000)}
        return {**counts, "errors": self.errors, "error": self.error} if self.errors else counts


class Probes:
    def __init__(
        self,
        send: Callable[[list[Message]], None],
        renderer: Callable[[], Renderer],
        running_tests: Callable[[], list[str]],
    ) -> None:
        self._send = send
        self._renderer = renderer
        self._running_tests = running_tests
        self._known: dict[int, Probe] = {}
        # Counting and sending are one step, so rows leave in the order of their numbers.
        self._lock = RLock()
        self._interval = COUNT_INTERVAL_SECONDS
        # The traced calls under way: their depth, and each probe with its hit.
        self._calls: dict[FrameType, tuple[int, list[tuple[Probe, int]]]] = {}

    def get(self, spec: Message) -> Probe:
        """Sites are replaced whenever a breakpoint in their file changes, and the counts go on."""
        probe = self._known.setdefault(spec["id"], Probe(spec))
        probe.spec = spec
        return probe

    def run(self, probes: list[Probe], frame: FrameType, function: str | None = None) -> list[int]:
        """One pass. Returns the ids of the probes that stop the program."""
        return [probe.spec["id"] for probe in probes if self._pass(probe, frame, function) and probe.spec["stops"]]

    def returned(self, frame: FrameType, value: object) -> None:
        if frame in self._calls:
            self._end_call(frame, {"returned": self._renderer().line(value)})

    def threw(self, frame: FrameType, error: BaseException | str) -> None:
        if frame in self._calls:
            self._end_call(frame, {"threw": error if isinstance(error, str) else error_text(error)})

    def forget_calls(self) -> None:
        """Their ends will not be reported any more."""
        self._calls = {}

    def flush(self) -> None:
        with self._lock:
            behind = [probe.counts() for probe in list(self._known.values()) if probe.passes != probe.sent_passes]
            if behind:
                self._send(behind)

    def finish(self) -> None:
        """Destructors may still pass breakpoints, and nothing will flush their counts."""
        self.flush()
        self._lock, self._interval = RLock(), -1.0

    def _end_call(self, frame: FrameType, result: Message) -> None:
        _, hits = self._calls.pop(frame, (0, []))
        with self._lock:
            self._send([{**probe.counts(), "result": {"hit": hit, **result}} for probe, hit in hits])

    def _pass(self, probe: Probe, frame: FrameType, function: str | None) -> bool:
        began = monotonic()
        spec = probe.spec
        failure = None
        holds = "test" not in spec or self._is_in_test(spec)
        try:
            holds = holds and ("condition" not in spec or expressions.holds(spec["condition"], frame))
        except (Exception, SystemExit) as error:
            holds, failure = False, error_text(error)
        rule = spec.get("hit")
        # A note may run the program's code and take its locks, so it is made outside ours unless the count decides.
        notes = self._notes(spec, frame, function) if holds and not rule else None
        with self._lock:
            probe.passes += 1
            probe.hits += holds
            probe.errors += failure is not None
            first_error = failure is not None and probe.errors == 1
            if first_error:
                probe.error = failure
            if holds and rule and _HIT_RULES[rule["op"]](probe.hits, rule["n"]):
                notes = self._notes(spec, frame, function)
            if notes and "call" in notes:
                self._calls.setdefault(frame, (notes["call"]["depth"], []))[1].append((probe, probe.hits))
            first_hit = holds and probe.hits == 1
            if notes is not None or first_error or first_hit or began - probe.sent_at > self._interval:
                self._send([{**probe.counts(), **(notes or {})}])
            # Threads can be in the probe at once, and that time counts once.
            now = monotonic()
            probe.timed += now - (began if began > probe.timed_until else probe.timed_until)
            probe.timed_until = now
        return notes is not None

    def _is_in_test(self, spec: Message) -> bool:
        running = self._running_tests()
        return spec["test"] in running if spec.get("wholeTestName") else any(spec["test"] in name for name in running)

    def _notes(self, spec: Message, frame: FrameType, function: str | None) -> Message:
        notes: Message = {}
        if spec.get("record"):
            notes["values"] = [self._show(expression, frame) for expression in spec["record"]]
        if "log" in spec:
            parts = (
                part["text"] if "text" in part else self._show(part["expression"], frame, True) for part in spec["log"]
            )
            notes["log"] = "".join(parts)
        if spec.get("trace"):
            notes["call"] = self._call(frame, function)
        return notes

    def _show(self, expression: str, frame: FrameType, in_log: bool = False) -> str:
        try:
            value = expressions.run(expression, frame)
        except (Exception, SystemExit) as error:
            return f"<error: {error_text(error)}>"
        return self._renderer().logged(value) if in_log else self._renderer().line(value)

    def _call(self, frame: FrameType, function: str | None) -> Message:
        renderer = self._renderer()
        arguments = {name: renderer.line(value) for name, value in scopes.arguments(frame)}
        call = {"args": arguments, "depth": self._depth(frame), "function": function or frame.f_code.co_name}
        caller = frame.f_back
        if caller is None or frames.is_debugger_file(caller.f_code.co_filename):
            return call
        place = {"file": frames.file_of(caller), "line": caller.f_lineno or 0} if frames.has_source(caller) else {}
        return {**call, "caller": {"function": caller.f_code.co_name, **place}}

    def _depth(self, frame: FrameType) -> int:
        outer = frame.f_back if self._calls else None
        while outer is not None:
            if outer in self._calls:
                return self._calls[outer][0] + 1
            outer = outer.f_back
        return 0
