"""Keeps a recorded run from replacing the project's coverage figures, reports or snapshots with wrong ones."""

from __future__ import annotations

from typing import Any, Callable, Generator

from breakwater_agent.patches import Patches

_NO_COVERAGE = "Coverage was not measured in this run, since it would need the trace function that the recorder holds."


def protect(patches: Patches, note: Callable[[str], None], is_second_pass: bool) -> None:
    def skip_measuring(cmdline: Any) -> None:
        original = cmdline.CoverageScript.do_run

        def do_run(script: Any, *args: Any) -> Any:
            note(_NO_COVERAGE)
            script.coverage.start = script.coverage.stop = script.coverage.save = lambda: None
            return original(script, *args)

        patches.set(cmdline.CoverageScript, "do_run", do_run)

    def pytest_addhooks(pluginmanager: Any) -> None:
        pluginmanager.register(_Plugin(note, is_second_pass))

    patches.on_import("coverage.cmdline", skip_measuring)
    # That module is one of pytest's own plug-ins.
    patches.on_import("_pytest.main", lambda module: patches.set(module, "pytest_addhooks", pytest_addhooks))


class _Plugin:
    def __init__(self, note: Callable[[str], None], is_second_pass: bool) -> None:
        self._note = note
        self._is_second_pass = is_second_pass

    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        """As pytest-cov's `--no-cov`."""
        options = early_config.known_args_namespace
        if getattr(options, "cov_source", None) and not options.no_cov:
            options.no_cov = True
            self._note(_NO_COVERAGE)
        yield

    def pytest_cmdline_main(self, config: Any) -> Generator[None, Any, None]:
        if self._is_second_pass:
            config.option.xmlpath = None  # The first pass has written the JUnit report of all the tests.
        yield

    def pytest_runtestloop(self, session: Any) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            # The run was cut short, and syrupy would delete the snapshots of the tests that did not run.
            session.config.option.update_snapshots = False


# As `pytest.hookimpl(hookwrapper=True)`, so that they come before the plug-ins concerned.
for _method in (_Plugin.pytest_load_initial_conftests, _Plugin.pytest_cmdline_main, _Plugin.pytest_runtestloop):
    setattr(_method, "pytest_impl", {"hookwrapper": True})
