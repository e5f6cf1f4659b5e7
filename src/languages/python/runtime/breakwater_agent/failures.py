"""Exceptions that end a program, a thread or a process. Their tracebacks keep the frames and locals alive."""

from __future__ import annotations

import sys
from types import TracebackType
from typing import Any, Callable

from . import frames
from .patches import Patches

NOT_FAILURES = (SystemExit, KeyboardInterrupt, GeneratorExit)

Failed = Callable[[BaseException, "TracebackType | None"], None]


class Failures:
    """Hooks the places where a failure is known to be one. Handled exceptions never get there, and cost nothing."""

    def __init__(self, patches: Patches, failed: Failed, uncompilable: Callable[[str], None]) -> None:
        self._patches = patches
        self._failed = failed
        self._uncompilable = uncompilable
        self._fatal: int | None = None
        self._hook_interpreter()
        patches.on_import("threading", self._hook_threading)
        patches.on_import("multiprocessing.process", self._hook_multiprocessing)

    def catch_up(self) -> None:
        """At the exit of a program with its own sys.excepthook. pytest sets these too, but not from the outermost frame."""
        error, trace = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        if error is not None and trace and trace.tb_frame.f_globals.get("__name__") in ("__main__", "runpy"):
            self._on_fatal(error, trace)

    def _hook_interpreter(self) -> None:
        original = sys.excepthook

        def excepthook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
            if sys._getframe().f_back is None:  # Otherwise the program only wants it printed.
                self._on_fatal(error, trace)
            trace = _without_debugger(trace)
            original(kind, error if error is None else error.with_traceback(trace), trace)

        self._replace_hook(sys, excepthook)

    def _hook_threading(self, threading: Any) -> None:
        original = threading.excepthook

        def excepthook(args: Any) -> None:
            self._failed(args.exc_value, args.exc_traceback)
            _without_debugger(args.exc_traceback)  # It cuts the chain in place.
            original(args)

        self._replace_hook(threading, excepthook)

    def _replace_hook(self, module: Any, hook: object) -> None:
        # Programs compare the two to learn whether anyone has set a hook.
        if module.excepthook is getattr(module, "__excepthook__", None):
            self._patches.set(module, "__excepthook__", hook)
        self._patches.set(module, "excepthook", hook)

    def _on_fatal(self, error: BaseException, trace: TracebackType | None) -> None:
        if id(error) == self._fatal:
            return
        self._fatal = id(error)
        if isinstance(error, SyntaxError) and all(frames.is_library(frame) for frame, _ in frames.stack_of(trace)):
            text = f"\n    {error.text.strip()}" if error.text else ""
            self._uncompilable(f'File "{error.filename}", line {error.lineno}{text}\n{type(error).__name__}: {error.msg}')
        else:
            self._failed(error, trace)

    def _hook_multiprocessing(self, module: Any) -> None:
        """A child catches its own exception, and reads its name to print it. A wrapper would show in the traceback."""
        original = module.BaseProcess.name
        bootstrap = module.BaseProcess._bootstrap.__code__

        def name(process: Any) -> Any:
            _, error, trace = sys.exc_info()
            if error is not None and trace is not None and trace.tb_frame.f_code is bootstrap:
                self._on_fatal(error, trace)
            return original.fget(process)

        self._patches.set(module.BaseProcess, "name", original.getter(name))


def _without_debugger(trace: TracebackType | None) -> TracebackType | None:
    """Without the frames that started the program, nor the tracer's, where the recursion limit may strike."""
    kept: list[TracebackType] = []
    starting = False
    while trace is not None:
        filename = trace.tb_frame.f_code.co_filename
        ours = frames.is_debugger_file(filename)
        starting = ours and not kept or starting and "runpy" in filename
        if not ours and not starting:
            kept.append(trace)
        trace = trace.tb_next
    for outer, inner in zip(kept, [*kept[1:], None]):
        if outer.tb_next is not inner:
            outer.tb_next = inner
    return kept[0] if kept else None
