"""Conditions, hit counts, records and logs, run in the debugger so that a pass costs no round trip."""

from __future__ import annotations

import time
from functools import partial

from . import channel
from .expressions import Evaluator
from .model import Debugger, Frame, Json, Value
from .traces import Traces
from .values.reader import LIMITS
from .values.shapes import Text

#: How stale the counts of a running program may get.
COUNT_INTERVAL = 0.2


class Probe:
    #: Set while any probe runs. A call that it makes must not set off probes.
    running = False

    def __init__(self, spec: Json, traces: Traces) -> None:
        self._traces = traces
        self.spec = spec
        self._counts: Json = {"id": spec["id"], "passes": 0, "hits": 0, "errors": 0, "timedMs": 0.0}
        self._sent_at = 0.0
        self._unsent = False

    def run(self, frame: Frame, evaluator: Evaluator) -> bool:
        """One pass. Returns whether to stop."""
        began = time.monotonic()
        self._counts["passes"] += 1
        self._unsent = True
        counted = self._holds(evaluator) and self._count_hit()
        notes: Json = {}
        if counted and self.spec.get("record"):
            notes["values"] = [_noted(evaluator, expression) for expression in self.spec["record"]]
        if counted and self.spec.get("log"):
            notes["log"] = "".join(
                part["text"] if "text" in part else _logged(evaluator, part["expression"]) for part in self.spec["log"]
            )
        if counted and self.spec.get("trace"):
            notes["call"] = self._traces.begin(frame, partial(self._end_call, self._counts["hits"]))
        now = time.monotonic()
        self._counts["timedMs"] += (now - began) * 1000
        if notes or now - self._sent_at > COUNT_INTERVAL:
            self.flush(notes)
        return counted and bool(self.spec["stops"])

    def flush(self, notes: Json | None = None) -> None:
        if self._unsent:
            self._unsent, self._sent_at = False, time.monotonic()
            channel.send("probes", {"events": [{**self._counts, **(notes or {})}]})

    def _end_call(self, hit: int, outcome: Json) -> None:
        self._unsent = True
        self.flush({"result": {"hit": hit, **outcome}})

    def _holds(self, evaluator: Evaluator) -> bool:
        try:
            return not self.spec.get("condition") or evaluator.test(self.spec["condition"])
        except Exception as error:
            self._counts["errors"] += 1
            if "error" not in self._counts:
                self._counts["error"], self._sent_at = str(error), 0.0
            return False

    def _count_hit(self) -> bool:
        self._counts["hits"] += 1
        hits, rule = self._counts["hits"], self.spec.get("hit")
        if not rule:
            return True
        n = rule["n"]
        return bool({"==": hits == n, ">=": hits >= n, "<=": hits <= n, "%": n and hits % n == 0}[rule["op"]])


def updated(probes: dict[int, Probe], specs: list[Json], traces: Traces) -> dict[int, Probe]:
    """Those that stay keep their counts."""
    return {spec["id"]: probes.get(spec["id"]) or Probe(spec, traces) for spec in specs}


def run_probes(probes: dict[int, Probe], debugger: Debugger, frame: Frame) -> list[int]:
    """One pass of each. Returns the ids of those that stop the program."""
    evaluator = Evaluator(debugger, frame)
    Probe.running = True
    try:
        return [id for id, probe in probes.items() if probe.run(frame, evaluator)]
    finally:
        Probe.running = False


def _noted(evaluator: Evaluator, expression: str) -> str:
    try:
        return evaluator.line(expression)
    except Exception as error:
        return f"<error: {error}>"


def _logged(evaluator: Evaluator, expression: str) -> str:
    """In a message, a string stands without its quotes."""
    try:
        result = evaluator.evaluate(expression)
        if not isinstance(result, Value):
            return str(result).lower()
        shape = evaluator.reader.shape(result)
        if isinstance(shape, Text):
            text = evaluator.reader.text(shape, 0, LIMITS["textPage"])[0]
            return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
        return evaluator.reader.line(result)
    except Exception as error:
        return f"<error: {error}>"
