"""A pytest plug-in. Under xdist each worker reports its own tests, and the controller none."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any, Callable, Generator, TypeVar

from .held_output import HeldOutput, of_pytest
from .run import Event, Patcher, TestRun
from .subtests import Subtest

_Method = TypeVar("_Method")


def install(run: TestRun, patches: Patcher) -> None:
    def pytest_addhooks(pluginmanager: Any) -> None:
        if not run.open:  # Else a test is running pytest, and those are not the command's tests.
            pluginmanager.register(_Plugin(run), "breakwater")
            run.take_charge("pytest", getattr(sys.modules["_pytest"], "__version__", None))

    def on_plugin(plugin: object) -> None:
        """pytest imports its plug-ins by a hook of its own, which `on_import` does not see."""
        if type(plugin) is type(sys) and getattr(plugin, "__name__") in ("pytest_subtests", "pytest_subtests.plugin"):
            fixture = getattr(plugin, "SubTests", None)
            if fixture is not None and fixture.test.__module__ != __name__:
                _wrap_subtests(run, patches, fixture)

    # That module is one of pytest's own plug-ins. `-p` and PYTEST_PLUGINS would show in the program.
    patches.on_import("_pytest.runner", lambda module: patches.set(module, "pytest_addhooks", pytest_addhooks))
    patches.on_import("_pytest.subtests", lambda module: _wrap_subtests(run, patches, module.Subtests))
    patches.on_import("_pytest.runner", lambda module: patches.set(module, "pytest_plugin_registered", on_plugin))


def _wrap_subtests(run: TestRun, patches: Patcher, fixture: Any) -> None:
    original = fixture.test

    def test(self: Any, msg: object = None, **params: Any) -> Any:
        block = original(self, msg, **params)
        return Subtest(run, block, msg, params, False) if run.open else block

    patches.set(fixture, "test", test)


def _hook(**options: bool) -> Callable[[_Method], _Method]:
    """What `pytest.hookimpl` does, which cannot be imported before the program has imported it."""

    def mark(function: _Method) -> _Method:
        setattr(function, "pytest_impl", options)
        return function

    return mark


class _Plugin:
    def __init__(self, run: TestRun) -> None:
        self._run = run
        self._call: Any = None
        self._compared: Event | None = None
        self._in_phase = False

    @_hook(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo and type(outcome.excinfo[1]).__name__ == "ConftestImportFailure":
            self._fail_outside_tests(outcome.excinfo[1])

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._fail_outside_tests(call.excinfo.value)

    def _fail_outside_tests(self, error: BaseException) -> None:
        if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
            error = error.__cause__ or error.__context__ or error
        self._run.fail_outside_tests(error)

    @_hook(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        line = item.location[1]
        file = os.path.realpath(getattr(item, "path", None) or item.fspath)
        self._run.start(item.nodeid, item, file, None if line is None else line + 1)
        self._run.open[-1].held_output = HeldOutput(lambda: of_pytest(item, self._in_phase))
        outcome = yield
        if outcome.excinfo and self._run.open:
            self._run.skip()  # It was interrupted, so it has not passed.
        self._run.end_all()
        if self._run.stop_requested and not item.session.shouldfail:
            item.session.shouldfail = "stopping after the recorded test"

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self._compared = None
        frame = _asserting_frame()
        if op == "==" and frame is not None:
            sides = self._run.compare(left, right, frame, frame.f_lineno)
            self._compared = {**sides, "place": (id(frame), frame.f_lineno)}

    @_hook(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self._in_phase = True

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    @_hook(tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> None:
        self._call = call
        self._in_phase = bool(self._run.open[1:])  # A subtest's report comes in the middle of a phase.

    @_hook(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        call, self._call = self._call, None
        compared, self._compared = self._compared, None
        if not self._run.open:
            return
        test = self._run.open[-1]
        error = call.excinfo.value if call is not None and call.excinfo else None
        if hasattr(report, "context"):
            test.reported = report.outcome
            test.compared = None if error is None else _if_raised_there(compared, error)
        elif report.skipped:
            self._run.skip()
        elif report.failed and hasattr(report.longrepr, "errorstring"):
            self._run.fail(error, report.longrepr.errorstring)  # A fixture was not found, and the error does not say so.
        elif report.failed and error is not None:
            self._run.fail(error, compared=_if_raised_there(compared, error))
        elif report.failed and test.outcome != "group":
            self._run.fail(None, str(report.longrepr))


def _asserting_frame() -> FrameType | None:
    frame: Any = sys._getframe(2)
    while frame is not None and frame.f_code.co_name != "_call_reprcompare":
        frame = frame.f_back
    return None if frame is None else frame.f_back


def _if_raised_there(compared: Event | None, error: BaseException) -> Event | None:
    """The last comparison may belong to an assertion whose failure the test caught."""
    trace = error.__traceback__
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    if compared is None or trace is None or compared.pop("place") != (id(trace.tb_frame), trace.tb_lineno):
        return None
    return compared
