"""The tests that are under way in this process, whichever runner runs them."""

from __future__ import annotations

from typing import Any, Callable, Dict, Protocol

from .comparisons import Compare, compared_in_traceback
from .failures import describe_failure
from .held_output import HeldOutput

Event = Dict[str, Any]


class Listener(Protocol):
    """Called on the runner's thread. An `error` is live: its traceback still has the frames and their locals."""

    def runner_started(self, name: str, version: str | None) -> None:
        """A runner is in charge, and its tests will be reported."""

    def test_event(self, event: Event, error: BaseException | None) -> None:
        """A `TestEvent`. Runners do not tell of checks that pass, so each `checked` has a failure."""

    def failed_outside_tests(self, failure: Event, error: BaseException) -> None:
        """A file of tests could not be loaded, or the set-up of a whole class or module failed."""


class Patcher(Protocol):
    def set(self, owner: object, name: str, value: object) -> None: ...

    def on_import(self, name: str, patch: Callable[[Any], None]) -> None: ...


class OpenTest:
    def __init__(self, name: str, owner: object) -> None:
        self.name = name
        # The runner's own object for it. Reports about any other come from a runner that a test has started.
        self.owner = owner
        self.outcome = "passed"
        # Only for a subtest: what the runner made of it, where it said so in time.
        self.reported: str | None = None
        self.compared: Event | None = None
        self.subtest_names: dict[str, int] = {}
        self.held_output: HeldOutput | None = None


class TestRun:
    def __init__(self, listener: Listener, is_project_file: Callable[[str], bool], compare: Compare) -> None:
        self.compare = compare
        self._listener = listener
        self._is_project_file = is_project_file
        self.runner: str | None = None
        # A test, then its subtests from the outermost in.
        self.open: list[OpenTest] = []
        self.stop_requested = False

    @property
    def current(self) -> str | None:
        """The full name of the innermost test under way."""
        return self.open[-1].name if self.open else None

    def held_output(self) -> str:
        """What the test under way has printed or logged, and its runner has not passed on."""
        held = next((test.held_output for test in self.open[:1]), None)
        return held.read() if held else ""

    def request_stop(self) -> None:
        """Asks the runner to start no further test."""
        self.stop_requested = True

    def take_charge(self, name: str, version: str | None) -> None:
        if self.runner is None:
            self.runner = name
            self._listener.runner_started(name, version)

    def start(self, name: str, owner: object, file: str | None = None, line: int | None = None) -> None:
        self.open.append(OpenTest(name, owner))
        event: Event = {"kind": "started", "test": name}
        if file:
            event["file"] = file
        if line:
            event["line"] = line
        self._listener.test_event(event, None)

    def fail(self, error: BaseException | None, message: str = "", compared: Event | None = None) -> None:
        """`message` says why, where the error does not, or there is none: a test was meant to fail and did not."""
        test = self.open[-1]
        test.outcome = "failed"
        failure: Event = {"type": "Failed", "message": message, "stack": []}
        if error is not None:
            compared = compared or compared_in_traceback(error, self.compare)
            failure = {**describe_failure(error, self._is_project_file), **compared}
            failure["message"] = message or failure["message"]
        self._listener.test_event({"kind": "checked", "test": test.name, "failure": failure}, error)

    def fail_outside_tests(self, error: BaseException) -> None:
        self._listener.failed_outside_tests(describe_failure(error, self._is_project_file), error)

    def skip(self) -> None:
        if self.open[-1].outcome == "passed":
            self.open[-1].outcome = "skipped"

    def end(self) -> None:
        test = self.open.pop()
        if self.open and test.outcome in ("failed", "group") and self.open[-1].outcome != "failed":
            self.open[-1].outcome = "group"
        self._listener.test_event({"kind": "ended", "test": test.name, "outcome": test.outcome}, None)

    def end_all(self) -> None:
        """Also ends a subtest that a generator has left open."""
        while self.open:
            self.end()
