"""One process's recording: what is watched when, and the events that are not steps."""

from __future__ import annotations

import os
import sys
import time
from _thread import get_ident
from types import FrameType
from typing import Any

from breakwater_test_events import Event, describe_failure

from .branches import Branches
from .calls import Steps
from .catalogue import Catalogue
from .event_file import EventFile
from .project import Project
from .statements import Statement
from .tracer import BRANCHES, OFF, STEPS, ThreadTracer, Tracing

_COVERAGE_NOTE = "The recorder and coverage.py cannot both trace, so this run's coverage figures are too low."
_LOST_NOTE = "Python's trace function was replaced or removed while the program ran, so some of what it ran is missing."
# Past so many passes of one assertion in one test, a pass that ran nothing new is not written.
_REPEATED_CHECKS = 50


def _now() -> float:
    return round(_clock() * 1000, 3)


# Tests may put a fake one in its place.
_clock = time.time


class Recorder:
    def __init__(self, request: dict[str, Any], project: Project) -> None:
        self._detail = request["detail"]
        self._project = project
        self.file = EventFile(request["folder"], request["limits"]["bytes"])
        self._branches = Branches(self.file, self._checked)
        self._steps = Steps(self.file, request["limits"], self._checked)
        self.tracing = Tracing(Catalogue(project, self.file), self._branches, self._steps, self._uncaught)
        self._thread: ThreadTracer | None = None
        self._displaced: Any = None
        # The tests under way, from the outermost in, each with the mode to return to.
        self._tests: list[tuple[str, int]] = []
        self._passes: dict[Statement, int] = {}
        self._patterns: set[int] = set()
        self._has_failed = False
        self.is_done = False
        command = " ".join(getattr(sys, "orig_argv", None) or [sys.executable, *getattr(sys, "argv", [])])
        self.file.always("process", dict(version=1, pid=os.getpid(), parent=os.getppid(), at=_now(), command=command))

    def switch(self, mode: int, frame: FrameType | None = None, is_subtest: bool = False) -> None:
        """On the thread that runs the tests. `frame` is the innermost of those that are to be recorded from here."""
        if mode == self.tracing.mode:
            return
        if self._thread is not None and is_subtest and OFF in (mode, self.tracing.mode):
            self._pause(self._thread, mode)
            return
        self._check_tracing()
        self._steps.period += 1
        self.tracing.mode = mode
        if mode == OFF:
            if self._thread is not None and sys.gettrace() is self._thread.on_call:
                sys.settrace(self._displaced)
            self._thread = self._displaced = None
            return
        if self._thread is None:
            self._displace(sys.gettrace())
        sys.settrace(None)
        self._thread = ThreadTracer(self.tracing)
        if mode == STEPS:
            self._thread.adopt(frame)
        self._thread.install()

    def _pause(self, thread: ThreadTracer, mode: int) -> None:
        """Around a subtest that is not wanted. The calls that are under way go on afterwards."""
        self._check_tracing()
        self.tracing.mode, self._thread = mode, thread
        if mode == OFF:
            sys.settrace(None)
        else:
            thread.install()

    def _displace(self, other: Any) -> None:
        if other is None:
            return
        self._displaced = other
        if _is_coverage(other):
            self.file.note(_COVERAGE_NOTE)
        else:
            self.file.note("The program's own trace function was set aside while its tests were recorded.")

    def _check_tracing(self) -> None:
        thread = self._thread
        # Another thread, which has a trace function of its own, may end the process.
        if self.tracing.mode != OFF and thread and thread.ident == get_ident() and sys.gettrace() is not thread.on_call:
            thread.note_gap(_LOST_NOTE)
            self._thread = None

    def runner_started(self, name: str, version: str | None) -> None:
        self.file.always("runner", {"name": name, **({"version": version} if version else {})})
        if self._detail["kind"] != "all":
            self.tracing.records_imports = False
            self.switch(OFF)

    def test_event(self, event: Event) -> None:
        kind, name = event["kind"], event["test"]
        self._write_branches(self._branches.take())
        if kind == "started":
            self.file.always("test", event, _now())
            if "file" in event:
                self._project.test_files.add(event["file"])
            self._passes.clear()
            self._patterns.clear()
            mode = self._mode_for(event)
            self._tests.append((name, self.tracing.mode))
            self.switch(mode, sys._getframe(), len(self._tests) > 1)
            return
        self.file.always("test", event, _now())
        was_recorded = self.tracing.mode == STEPS and self._detail["kind"] != "all"
        if kind == "checked":
            self._has_failed |= was_recorded
        elif self._tests:
            _, outer_mode = self._tests.pop()
            # Only a second pass is cut short. A first one gives the counts, and the passing tests to compare.
            if self._detail["kind"] == "test":
                self.is_done |= was_recorded and (self._has_failed or self._detail["test"] == name)
            self.switch(outer_mode, sys._getframe(), bool(self._tests))

    def _mode_for(self, event: Event) -> int:
        kind, name = self._detail["kind"], event["test"]
        if kind == "all":
            return STEPS
        if kind == "none":
            return BRANCHES
        if kind == "tests":
            is_inside = self.tracing.mode == STEPS
            return STEPS if (is_inside or self._detail["part"] in name) and not self._has_failed else BRANCHES
        subject = self._detail.get("subject", {"test": self._detail["test"], "parents": []})
        is_elsewhere = "file" in event and event["file"] != self._detail.get("file", event["file"])
        if self.is_done or self._has_failed or is_elsewhere or self._tests and self.tracing.mode == OFF:
            return OFF
        # The wanted test's own subtests, or what leads up to the wanted subtest, but not the subtests beside that.
        is_inside = any(outer == subject["test"] for outer, _ in self._tests)
        return STEPS if is_inside or name == subject["test"] or name in subject["parents"] else OFF

    def _checked(self, statement: Statement, has_passed: bool) -> None:
        if not self._tests or self.tracing.mode == OFF:
            return
        branches = self._branches.take()
        if not has_passed:
            self._write_branches(branches)
            self.file.event("checkThrew")
            return
        passes = self._passes[statement] = self._passes.get(statement, 0) + 1
        if self.tracing.mode == BRANCHES and passes > _REPEATED_CHECKS:
            pattern = hash(frozenset(branches))
            if pattern in self._patterns:
                return
            self._patterns.add(pattern)
        self._write_branches(branches)
        self.file.event("test", {"kind": "checked", "test": self._tests[-1][0]}, _now())

    def _write_branches(self, branches: set[int]) -> None:
        if branches:
            self.file.event("ran", list(branches))

    def _uncaught(self, info: Any) -> Event:
        # While it unwinds, an exception does not yet have its traceback.
        _, error, trace = info
        error.__traceback__ = trace
        return describe_failure(error, self._project.has)

    def close(self) -> None:
        self._write_branches(self._branches.take())
        self.switch(OFF)
        self.file.always("end")
        self.file.close()


def _is_coverage(trace: Any) -> bool:
    return str(getattr(trace, "__module__", type(trace).__module__)).partition(".")[0] == "coverage"
