"""Exceptions that end a program, a thread or a test. Their tracebacks keep the frames and locals alive."""

from __future__ import annotations

import atexit
import sys
import threading
import traceback
from types import TracebackType
from typing import Any, Callable

from . import frames
from .channel import Message
from .patches import Patches
from .values import message_of

MAX_CAUSES = 8
NOT_FAILURES = (SystemExit, KeyboardInterrupt, GeneratorExit)

Failed = Callable[[BaseException, "TracebackType | None"], None]


def describe(error: BaseException) -> Message:
    causes: list[Message] = []
    pending, seen = _causes_of(error), {id(error)}
    while pending and len(causes) < MAX_CAUSES:
        cause = pending.pop(0)
        if id(cause) in seen:
            continue
        seen.add(id(cause))
        stack = frames.stack_of(cause.__traceback__)
        where = next(
            (position for position in stack if not frames.is_library(position[0])), stack[0] if stack else None
        )
        causes.append({**_summary(cause), **({"file": frames.file_of(where[0]), "line": where[1]} if where else {})})
        pending += _causes_of(cause)
    return {**_summary(error), **({"causes": causes} if causes else {})}


def _summary(error: BaseException) -> Message:
    return {"type": type(error).__name__, "message": message_of(error)}


def _causes_of(error: BaseException) -> list[BaseException]:
    if any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__):
        return list(getattr(error, "exceptions"))
    cause = error.__cause__ if error.__suppress_context__ else error.__context__
    return [] if cause is None else [cause]


class Failures:
    """Hooks the places where a failure is known to be one. Handled exceptions never get there, and cost nothing."""

    def __init__(self, patches: Patches, failed: Failed, uncompilable: Callable[[str], None]) -> None:
        self._patches = patches
        self._failed = failed
        self._uncompilable = uncompilable
        self._fatal: BaseException | None = None
        self._hook_interpreter()
        patches.on_import("_pytest.runner", self._hook_pytest)
        patches.on_import("unittest.result", self._hook_unittest)
        patches.on_import("multiprocessing.process", self._hook_multiprocessing)

    def close(self) -> None:
        atexit.unregister(self._catch_up)

    def _hook_interpreter(self) -> None:
        main_hook, thread_hook = sys.excepthook, threading.excepthook

        def on_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
            self._on_fatal(error, trace)
            trace = _without_debugger(trace)
            main_hook(kind, error.with_traceback(trace), trace)

        def on_uncaught_in_thread(args: Any) -> None:
            self._failed(args.exc_value, args.exc_traceback)
            _without_debugger(args.exc_traceback)  # It cuts the chain in place.
            thread_hook(args)

        self._patches.set(sys, "excepthook", on_uncaught)
        self._patches.set(threading, "excepthook", on_uncaught_in_thread)
        atexit.register(self._catch_up)

    def _on_fatal(self, error: BaseException, trace: TracebackType | None) -> None:
        if error is self._fatal:
            return
        self._fatal = error
        if isinstance(error, SyntaxError) and all(frames.is_library(frame) for frame, _ in frames.stack_of(trace)):
            self._uncompilable("".join(traceback.format_exception_only(type(error), error)).rstrip())
        else:
            self._failed(error, trace)

    def _catch_up(self) -> None:
        """For a program that has set its own sys.excepthook. pytest sets these too, but not from the outermost frame."""
        error, trace = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        if error is not None and trace and trace.tb_frame.f_globals.get("__name__") in ("__main__", "runpy"):
            self._on_fatal(error, trace)

    def _hook_pytest(self, runner: Any) -> None:
        """The module is one of pytest's plug-ins, so a hook added to it is found. Skips and xfails do not reach it."""

        def pytest_exception_interact(call: Any, report: Any) -> None:
            error = call.excinfo.value
            if type(error).__name__ == "CollectError":
                error = error.__cause__ or error
            if report.failed:
                self._failed_test(error, error.__traceback__ or call.excinfo.tb)

        self._patches.set(runner, "pytest_exception_interact", pytest_exception_interact)

    def _hook_unittest(self, module: Any) -> None:
        # Every failure and error is formatted here, and of the rest only expected failures are.
        original = module.TestResult._exc_info_to_string

        def format_failure(result: Any, info: Any, test: Any) -> Any:
            if sys._getframe(1).f_code.co_name in ("addError", "addFailure", "addSubTest"):
                self._failed_test(info[1], info[2])
            return original(result, info, test)

        self._patches.set(module.TestResult, "_exc_info_to_string", format_failure)

    def _failed_test(self, error: BaseException, trace: TracebackType | None) -> None:
        if any(not frames.is_library(frame) for frame, _ in frames.stack_of(trace)):
            self._failed(error, trace)

    def _hook_multiprocessing(self, module: Any) -> None:
        original = module.BaseProcess._bootstrap

        def bootstrap(process: Any, *args: Any, **kwargs: Any) -> Any:
            run = process.run

            def run_watched() -> None:
                try:
                    run()
                except Exception as error:
                    self._failed(error, error.__traceback__)
                    # What multiprocessing would do, without this frame in the traceback.
                    print(f"Process {process.name}:", file=sys.stderr)
                    traceback.print_exception(type(error), error, _without_debugger(error.__traceback__))
                    raise SystemExit(1) from None

            process.run = run_watched
            return original(process, *args, **kwargs)

        self._patches.set(module.BaseProcess, "_bootstrap", bootstrap)


def _without_debugger(trace: TracebackType | None) -> TracebackType | None:
    """Without the frames that started the program, nor the tracer's, where the recursion limit may strike."""
    kept: list[TracebackType] = []
    starting = False
    while trace is not None:
        filename = trace.tb_frame.f_code.co_filename
        ours = frames.is_debugger_file(filename)
        if ours and any(not frames.is_library(entry.tb_frame) for entry in kept[-1:]):
            break
        starting = ours and not kept or starting and "runpy" in filename
        if not ours and not starting:
            kept.append(trace)
        trace = trace.tb_next
    for outer, inner in zip(kept, [*kept[1:], None]):
        if outer.tb_next is not inner:
            outer.tb_next = inner
    return kept[0] if kept else None
