"""Puts the recorder into this process and its children, and takes it out at the end."""

from __future__ import annotations

import atexit
import json
import os
import sys
from types import TracebackType
from typing import Any, NoReturn

import breakwater_test_events as test_events
from breakwater_agent import children
from breakwater_agent.coexistence import suspend_test_timeouts
from breakwater_agent.patches import Patches

from . import reports
from .prints import KEPT_CHARS, Prints
from .project import Project
from .recorder import Recorder
from .tracer import STEPS

REQUEST_VARIABLE = "BREAKWATER_RECORDING"
_TIMEOUT_NOTE = "Recording slows the program, so a test that pytest-timeout ended may be in time when it runs alone."


def launched() -> None:
    """At the start of any Python process that the command leads to."""
    try:
        with open(os.environ[REQUEST_VARIABLE], encoding="utf-8") as stream:
            request = json.load(stream)
        process = _Process(request)
    except OSError:
        return  # The debug session is over, and this process was meant to outlive it.
    process.recorder.switch(STEPS)


def _is_timeout(failure: test_events.Event) -> bool:
    return bool(failure["type"] == "Failed" and failure["message"].startswith(("Timeout >", "Timeout (>")))


class _Process:
    """Listens to the runner and the interpreter for whichever recorder is this process's: a fork starts another."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._project = Project(request["roots"])
        self.recorder = Recorder(request, self._project)
        self._fatal: int | None = None
        self._prints = Prints()
        self._excepthook = sys.excepthook
        patches = self._patches = Patches(lambda name: self._note(f"This version of {name} is not as the recorder expects it."))
        children.pass_hook_on(patches, {REQUEST_VARIABLE: os.environ[REQUEST_VARIABLE]}, self._lost)
        self._tests = test_events.watch(self, patches, self._project.has)
        reports.protect(patches, self._note, is_second_pass=request["detail"]["kind"] == "test")
        patches.on_import("threading", lambda threading: threading.settrace(self._in_new_thread))
        # Programs compare the two to learn whether anyone has set a hook.
        hook = self._on_uncaught
        for name in ("excepthook", "__excepthook__"):
            if getattr(sys, name) is self._excepthook:
                patches.set(sys, name, hook)
        # multiprocessing ends its children that way.
        patches.set(patches.module("os"), "_exit", self._on_exit)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._on_fork)
        atexit.register(self._at_exit)

    def runner_started(self, name: str, version: str | None) -> None:
        self.recorder.runner_started(name, version)

    def test_event(self, event: test_events.Event, _error: BaseException | None) -> None:
        threading = sys.modules.get("threading")
        if threading and event["kind"] == "started":
            threading.settrace(self._in_new_thread)  # coverage.py sets its own.
        if "failure" in event and self.recorder.tracing.mode == STEPS:
            event["failure"]["printed"] = (self._tests.held_output() + self._prints.text)[-KEPT_CHARS:]
        found = self._request["detail"].get("subject", {}).get("failure")
        if found and not _is_timeout(found):
            # The second pass is much slower, and must reach the failure that the first one found.
            suspend_test_timeouts(self._patches)
        if "failure" in event and _is_timeout(event["failure"]):
            self._note(_TIMEOUT_NOTE)
        self.recorder.test_event(event)
        if event["kind"] == "started" and len(self._tests.open) == 1 and self.recorder.tracing.mode == STEPS:
            self._prints.start()
        elif not self._tests.open:
            self._prints.stop()
        if self.recorder.is_done:
            self._tests.request_stop()

    def failed_outside_tests(self, failure: test_events.Event, _error: BaseException) -> None:
        self.recorder.file.always("failure", failure)

    def _note(self, text: str) -> None:
        self.recorder.file.note(text)

    def _lost(self, cause: str) -> None:
        self._note(f"Not all was recorded: {cause}.")

    def _in_new_thread(self, *event: Any) -> Any:
        return self.recorder.tracing.in_new_thread(*event)

    def _on_fork(self) -> None:
        sys.settrace(None)
        self.recorder.file.abandon()
        self._tests.runner = None
        try:
            self.recorder = Recorder(self._request, self._project)
        except OSError:
            return
        self.recorder.switch(STEPS, sys._getframe())

    def _on_uncaught(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._report_fatal(error)
        self._excepthook(kind, error, trace)

    def _report_fatal(self, error: BaseException) -> None:
        if id(error) != self._fatal:
            self._fatal = id(error)
            self.recorder.file.always("failure", test_events.describe_failure(error, self._project.has))

    def _at_exit(self) -> None:
        # For a program with its own sys.excepthook. pytest sets these too, but not from the outermost frame.
        error, trace = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        if error is not None and trace and trace.tb_frame.f_globals.get("__name__") in ("__main__", "runpy"):
            self._report_fatal(error)
        self.recorder.close()

    def _on_exit(self, status: int) -> NoReturn:
        try:
            self.recorder.close()
        finally:
            os._exit(status)
