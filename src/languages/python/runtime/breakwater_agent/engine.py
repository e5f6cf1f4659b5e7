"""pydevd's tracer, cut loose from its protocol: it finds breakpoint lines and ends steps, and calls us.

With `loader`, `calls` and `adoption`, this is all that knows pydevd's internals.
"""

from __future__ import annotations

import os
import sys
import threading
from types import FrameType
from typing import Any, Callable, Iterable, Mapping, Protocol

import pydevd_file_utils
import pydevd_tracing as _tracing
from _pydevd_bundle import pydevd_constants, pydevd_trace_dispatch
from _pydevd_bundle.pydevd_additional_thread_info import set_additional_thread_info

from . import frames
from .calls import CallListener, MonitoredCalls, TracedCalls, Tracer
from .patches import Patches
from .threads import get_ident

# pydevd's step commands. The `USER` ones pass over library code.
RUN, INTO, OVER, OUT, INTO_USER, OVER_USER, INTO_COROUTINE = -1, 107, 108, 109, 144, 159, 206
_RUNNING, _SUSPENDED = 1, 2
_UNTRACED = 2
_HEADROOM = 16
_THREADING = threading.Thread.run.__code__.co_filename

# From Python 3.12, pydevd uses sys.monitoring in place of sys.settrace.
_monitoring: Any = None
if getattr(pydevd_constants, "PYDEVD_USE_SYS_MONITORING", False):
    from _pydevd_sys_monitoring import pydevd_sys_monitoring as _monitoring  # type: ignore[no-redef]


class Listener(CallListener, Protocol):
    def suspended(self, frame: FrameType, event: str, arg: Any) -> None:
        """A breakpoint stopped, a step ended or an exception was raised. The thread waits until this returns."""

    def running(self, filename: str) -> None:
        """Code of this file is about to run."""


class _Line:
    """What pydevd expects of a line breakpoint. `passed` takes the place of its condition."""

    has_condition = True
    expression = None
    is_logpoint = False
    suspend_policy = "NONE"
    func_name = "None"
    breakpoint_id = 0

    def __init__(self, passed: Callable[[FrameType], bool]) -> None:
        self.passed = passed


class Engine:
    def __init__(self, debugger: Any, listener: Listener) -> None:
        self._debugger = debugger
        self._listener = listener
        self._patches = Patches()
        self._active = True
        self._dormant = False
        # By their real identity: under gevent, `threading` lists them by their greenlets'.
        self._suspended_before: dict[int, threading.Thread] = {}
        self._names: set[str] = set()
        self._calls = MonitoredCalls(listener) if _monitoring else TracedCalls(listener)
        overrides = {
            "get_file_type": self._file_type,
            "in_project_scope": lambda frame, _file=None: not frames.is_library(frame),
            "apply_files_filter": lambda frame, _file, user_only: user_only and frames.is_library(frame),
            "is_files_filter_enabled": False,
            "handle_breakpoint_condition": lambda _info, line, frame: line.passed(frame),
            "set_suspend": self._set_suspend,
            "do_wait_suspend": self._wait,
            "set_trace_for_frame_and_parents": lambda *_args, **_kwargs: None,
            "send_caught_exception_stack": lambda *_args: None,
            "send_caught_exception_stack_proceeded": lambda *_args: None,
            "ignore_exceptions_thrown_in_lines_with_ignore_exception": False,
            "breakpoints": {},
            "break_on_caught_exceptions": {},
        }
        for name, value in overrides.items():
            self._patches.set(debugger, name, value)
        debugger.get_cache_file_type().clear()
        self._tracer_module: Any = sys.modules[debugger.fix_top_level_trace_and_get_trace_func.__module__]
        if _monitoring:
            # pydevd has `threading` name each thread of ours, which would shift the names of the program's own.
            name = vars(threading)["_newname"]
            self._patches.set(threading, "_newname", lambda form: form % 0 if "Dummy" in form else name(form))
        else:
            # Asked at every call, it costs time, and ends tracing before the atexit handlers have run.
            self._patches.set(self._tracer_module, "is_thread_alive", bool)

    def start(self, from_outside: bool) -> None:
        """On the program's main thread; or `from_outside`, on a thread of ours."""
        if _monitoring:
            if from_outside:
                self.exempt_this_thread()
            _monitoring.start_monitoring(all_threads=True)
        elif from_outside:
            self._trace_running_threads()
        elif self._is_watching() or _tracing._load_python_helper_lib() is None:
            self._patches.set(threading, "_trace_hook", self._adopt)
            sys.settrace(self._adopt)
        else:
            # A trace function halves the program's speed, and uncaught exceptions are found without one.
            self._dormant = True
        self._forget_skips()

    def reclaim(self) -> bool:
        """Takes this thread's one trace function back from another tool. False where there is no need."""
        if _monitoring or self._dormant:
            return False
        threading.settrace(self._adopt)
        sys.settrace(self._adopt)
        return True

    def close(self) -> None:
        self._active = False
        self._names = set()
        self._calls.close()
        self.command(self._threads(), RUN)
        self._patches.undo()
        if not _monitoring and not self._dormant and sys.gettrace():
            sys.settrace(self._adopt)
        if not self._dormant:
            self._forget_skips()

    def exempt_this_thread(self) -> None:
        """For the agent's own threads, which neither pydevd nor the program should see."""
        if _monitoring and not hasattr(thread := threading.current_thread(), "is_pydev_daemon_thread"):
            setattr(thread, "is_pydev_daemon_thread", True)
            self._debugger.disable_tracing()
            vars(threading)["_active"].pop(thread.ident, None)

    def set_lines(self, file: str, lines: Mapping[int, Callable[[FrameType], bool]]) -> None:
        """Each line's function is called at every pass, and returns whether to suspend."""
        key = pydevd_file_utils.canonical_normalized_path(file)
        self._debugger.breakpoints[key] = {line: _Line(passed) for line, passed in lines.items()}
        self._forget_skips()

    def watch_calls(self, names: set[str]) -> None:
        self._names = names
        self._calls.watch(names)
        self._forget_skips()

    def watch_raises(self, enabled: bool) -> None:
        self._debugger.break_on_caught_exceptions.clear()
        if enabled:
            kind = sys.modules["_pydevd_bundle.pydevd_breakpoints"].ExceptionBreakpoint
            in_user_code = kind("BaseException", None, None, True, False, False, False, True)
            self._debugger.break_on_caught_exceptions["BaseException"] = in_user_code
        self._forget_skips()

    def command(self, threads: Iterable[int], command: int, frame: FrameType | None = None) -> None:
        """Gives threads a step command, relative to `frame`."""
        known = self._threads()
        idents = [ident for ident in threads if ident in known]
        info = None
        for ident in idents:
            info = set_additional_thread_info(known[ident])
            info.pydev_step_stop = frame if command not in (INTO, INTO_USER) else None
            info.step_in_initial_location = frame and (frame, frame.f_lineno)
            info.pydev_original_step_cmd = info.pydev_step_cmd = command
        if _monitoring and info:
            info.update_stepping_info()
        if command != RUN and idents:
            self._calls.watch_unwinding()
            self._retrace(idents)
        elif command == RUN and _monitoring:
            _monitoring.update_monitor_events()

    def _is_watching(self) -> bool:
        return bool(
            self._names or self._debugger.break_on_caught_exceptions or any(self._debugger.breakpoints.values())
        )

    def _trace_running_threads(self) -> None:
        """Through pydevd's native helper, which not every platform has."""
        self._dormant = False
        self._patches.set(threading, "_trace_hook", self._adopt)
        _tracing.set_trace_to_threads(self._adopt, list(self._threads()), False)

    def _threads(self) -> dict[int, threading.Thread]:
        threads = {**self._suspended_before, **vars(threading)["_active"]}
        return {ident: thread for ident, thread in threads.items() if not hasattr(thread, "is_pydev_daemon_thread")}

    def _forget_skips(self) -> None:
        """pydevd remembers which code it need not trace."""
        self._debugger.mtime += 1
        pydevd_trace_dispatch.global_cache_skips.clear()
        pydevd_trace_dispatch.global_cache_frame_skips.clear()
        if not self._dormant or self._is_watching():
            self._retrace(self._threads())

    def _retrace(self, threads: Iterable[int]) -> None:
        """Makes the calls that are under way report their lines again."""
        if self._dormant:
            self._trace_running_threads()
        if _monitoring:
            _monitoring.update_monitor_events()
        tops = sys._current_frames()
        for ident in threads:
            for frame in frames.outwards(tops.get(ident)):
                if self._file_type(frame) is not None:
                    continue
                if isinstance(self._calls, TracedCalls):
                    self._calls.set_local_tracer(frame, self._adopt)
                else:
                    _monitoring.enable_code_tracing(ident, frame.f_code, frame)
        if _monitoring:
            _monitoring.restart_events()

    def _adopt(self, frame: FrameType, event: str, arg: Any) -> Any:
        """A trace function that gives its thread pydevd's tracer, since only a thread can set its own."""
        debugger = self._debugger
        if not self._active:
            if getattr(debugger, "reader", None) is None:
                sys.settrace(None)
                return None
            return debugger.trace_dispatch(frame, event, arg)
        assert isinstance(self._calls, TracedCalls)
        thread = threading.current_thread()
        skips = (pydevd_trace_dispatch.global_cache_skips, pydevd_trace_dispatch.global_cache_frame_skips)
        tracer = self._tracer_module.ThreadTracer((debugger, thread, set_additional_thread_info(thread), *skips))
        outer = self._calls.around(_with_headroom(tracer) if sys.version_info < (3, 11) else tracer)
        sys.settrace(outer)
        return (outer if event == "call" else tracer)(frame, event, arg)

    def _file_type(self, frame: FrameType, _paths: object = None) -> int | None:
        """pydevd asks this about all code before it first runs. Its own answer goes by base names alone."""
        filename = frame.f_code.co_filename
        if filename.startswith("<"):
            return _UNTRACED if frames.is_library(frame) else None
        if frames.is_debugger_file(filename):
            return _UNTRACED
        self._listener.running(filename)
        if filename == _THREADING and not self._debugger.breakpoints.get(os.path.normcase(frames.real_path(filename))):
            return _UNTRACED
        return None

    def _set_suspend(self, thread: threading.Thread, *_args: object, **_kwargs: object) -> None:
        set_additional_thread_info(thread).pydev_state = _SUSPENDED

    def _wait(
        self, thread: threading.Thread, frame: FrameType, event: str, arg: Any, *_args: object, **_kwargs: object
    ) -> None:
        set_additional_thread_info(thread).pydev_state = _RUNNING
        if get_ident() not in vars(threading)["_active"]:
            self._suspended_before[get_ident()] = thread
        self._listener.suspended(frame, event, arg)
        if isinstance(self._calls, TracedCalls):
            sys.settrace(self._adopt)  # Function sites may have come or gone meanwhile.


def _with_headroom(tracer: Tracer) -> Tracer:
    """Lets the recursion limit strike before pydevd runs. It would swallow the error, and Python would then abort."""
    one: tuple[object, ...] = ()
    other: tuple[object, ...] = ()
    for _ in range(_HEADROOM):
        one, other = (one,), (other,)

    def on_call(frame: FrameType, event: str, arg: Any) -> Any:
        return one == other and tracer(frame, event, arg)  # Each level of the comparison counts as a call.

    return on_call
