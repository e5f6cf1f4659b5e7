"""The trace function of one thread, which decides what becomes of each call."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from types import FrameType
from typing import Any, Callable, NoReturn

from .branches import Branches, Place
from .calls import Call, Steps
from .catalogue import PRINTS, REPORTS, SCHEDULES, Catalogue
from .functions import Function

OFF, BRANCHES, STEPS = range(3)

_RUNTIME = os.path.dirname(os.path.dirname(__file__))
_STANDARD = os.path.dirname(os.__file__)
_UNKNOWN: Any = object()
_NO_TABLE: dict[int, Any] = {}
_MAX_SCHEDULED = 10_000
_RECURSION_NOTE = "The program came near Python's recursion limit. What it ran from there is missing."


class Tracing:
    """What the threads of a process share."""

    def __init__(self, catalogue: Catalogue, branches: Branches, steps: Steps, uncaught: Callable[[Any], Any]) -> None:
        self.mode = OFF
        # What a test imports for the first time would otherwise count as its own doing.
        self.records_imports = True
        self.catalogue = catalogue
        self.branches = branches
        self.steps = steps
        # Gives the `TestFailure` for an exception that is about to end a thread or a child process.
        self.uncaught = uncaught
        # The call that scheduled it, by the address of a coroutine's frame, a thread or an executor's job.
        self.scheduled: dict[int, Call] = {}

    def in_new_thread(self, frame: FrameType, event: str, arg: Any) -> Any:
        thread = ThreadTracer(self)
        thread.install()
        thread.origin = self.scheduled.pop(id(frame.f_back.f_locals.get("self")), None) if frame.f_back else None
        return thread.on_call(frame, event, arg)


class ThreadTracer:
    def __init__(self, tracing: Tracing) -> None:
        self._tracing = tracing
        self._steps = tracing.steps
        self.ident = get_ident()
        # The innermost recorded call, and the one that gave this thread its work.
        self.call: Call | None = None
        self.origin: Call | None = None
        self._is_muted = False
        self._failure: tuple[Call, Any] | None = None
        self.is_interrupted = False
        self.on_call = self._trace_function()

    def install(self) -> None:
        self.is_interrupted = False
        sys.settrace(self.on_call)

    def _trace_function(self) -> Callable[[FrameType, str, Any], Any]:
        """Python calls it for every call of any function, so it is kept short."""
        tracing, table_of = self._tracing, self._tracing.catalogue.tables.get

        def on_call(frame: FrameType, _event: str, _arg: Any) -> Any:
            code = frame.f_code
            table = table_of(code.co_filename, _NO_TABLE)
            if table is None or self._is_muted:
                return None
            entry = table.get(id(code), _UNKNOWN)
            if entry is None:
                return None
            if tracing.mode == BRANCHES and entry.__class__ is Function and entry.entry:
                return entry.entry
            try:
                return self._on_call(frame, entry)
            except BaseException as error:
                return self.on_error(error, frame)

        return on_call

    def _on_call(self, frame: FrameType, entry: Any) -> Any:
        tracing = self._tracing
        if tracing.mode == OFF or self._steps.file.is_full:
            frame.f_trace = None
            return None
        if not tracing.records_imports and frame.f_code.co_name == "<module>" and _is_import(frame):
            return self._mute(frame)
        if entry is _UNKNOWN:
            entry = tracing.catalogue.add(frame)
        if entry.__class__ is not Function:
            return self._on_library_call(frame, entry) if entry else None
        if tracing.mode == STEPS:
            return self._record(frame, entry)
        if not entry.is_resumable:
            entry.entry = tracing.branches.entry(entry)
        elif isinstance(getattr(frame.f_trace, "__self__", None), Place):
            return frame.f_trace
        return tracing.branches.entry(entry)

    def _record(self, frame: FrameType, function: Function) -> Any:
        steps = self._steps
        caller = self.call if self.call and self.call.period == steps.period else None
        parent = caller or self.origin
        if function.is_resumable:
            resumed = getattr(frame.f_trace, "__self__", None)
            if isinstance(resumed, Call) and resumed.steps is steps and resumed.period == steps.period:
                resumed.thread, resumed.caller, self.call = self, caller, resumed
                return frame.f_trace
            frame.f_trace = None
            parent = self._tracing.scheduled.pop(id(frame), parent)
        if steps.is_sampling or parent is not None and parent.is_import and not function.is_import:
            quota = parent.quota if parent else steps.root_quota
            kept = quota.get(function, 0)
            if kept >= steps.sampled_calls:
                if parent is not None:
                    parent.left_out[function] = parent.left_out.get(function, 0) + 1
                return None
            quota[function] = kept + 1
        if caller is not None:
            caller.show_line(frame)
        self.call = caller
        self.call = Call(steps, self, function, frame, parent)
        return self.call.trace

    def adopt(self, innermost: FrameType | None) -> None:
        """Records the calls that are under way from their present lines on."""
        frames = []
        while innermost is not None:
            frames.append(innermost)
            innermost = innermost.f_back
        self.call = None
        for frame in reversed(frames):
            table = self._tracing.catalogue.tables.get(frame.f_code.co_filename) or _NO_TABLE
            entry = table.get(id(frame.f_code)) or self._tracing.catalogue.add(frame)
            if isinstance(entry, Function):
                self.call = Call(self._steps, self, entry, frame, self.call)
                frame.f_trace = self.call.trace
                self.call.on_line(frame)

    def _on_library_call(self, frame: FrameType, role: str) -> Any:
        if role == REPORTS or role == PRINTS and frame.f_back and "__unittest" in frame.f_back.f_globals:
            return self._mute(frame)
        if self._tracing.mode != STEPS or role == PRINTS:
            return None
        scheduled, own = self._tracing.scheduled, frame.f_locals
        if role != SCHEDULES:
            self.origin = scheduled.pop(id(own.get("self")), self.origin)
        elif self.call is not None:
            if len(scheduled) > _MAX_SCHEDULED:
                del scheduled[next(iter(scheduled))]  # It ran none of the project's code.
            coroutine = own.get("coro")
            is_task = type(coroutine).__name__ == "coroutine"
            scheduled[id(getattr(coroutine, "cr_frame") if is_task else own.get("self"))] = self.call
        return None

    def _mute(self, frame: FrameType) -> Any:
        """Leaves out all that this call runs."""

        def until_return(_frame: FrameType, event: str, _arg: Any) -> None:
            if event == "return":
                self._is_muted = False

        self._is_muted = True
        frame.f_trace_lines = False
        return until_return

    def on_root_exception(self, call: Call, frame: FrameType, arg: Any) -> None:
        """`threading` and `multiprocessing` print such an exception themselves, if the call does not handle it."""
        starter = frame.f_back.f_globals.get("__name__") if frame.f_back else None
        if starter in ("threading", "multiprocessing.process") and not issubclass(arg[0], SystemExit):
            self._failure = (call, self._tracing.uncaught(arg))

    def on_throw(self, call: Call) -> None:
        if self._failure is not None and self._failure[0] is call:
            self._steps.file.always("failure", self._failure[1])
            self._failure = None

    def on_error(self, error: BaseException, frame: FrameType) -> None:
        """An exception in a trace function would go to the program, and make Python stop tracing."""
        if isinstance(error, RecursionError) and sys.version_info >= (3, 9):
            self._interrupt(frame)
        elif isinstance(error, RecursionError):
            # Python 3.8 raises it only once, and aborts if the program then goes on deeper.
            self._pass_on(error, _RECURSION_NOTE)
        elif isinstance(error, Exception) and _is_ours(error):
            where = f"{frame.f_code.co_filename}:{frame.f_lineno}"
            self._steps.file.note(f"Some of what {where} did is missing: the recorder met {type(error).__name__}.")
        else:
            # A signal's handler has raised it, for the program.
            self._pass_on(error, "A signal raised an exception while the recorder ran, so some steps are missing.")

    def note_gap(self, note: str) -> None:
        """The calls under way may have run lines that were not seen."""
        self._steps.file.note(note)
        call = self.call
        while call is not None:
            self._steps.file.event("skipped", call.number, 0, 0)
            call = call.caller

    def _pass_on(self, error: BaseException, note: str) -> NoReturn:
        self.is_interrupted = True
        self.note_gap(note)
        if sys.getprofile() is None:
            sys.setprofile(self._reinstall)
        raise error

    def _reinstall(self, frame: FrameType, _event: str, _arg: Any) -> None:
        sys.setprofile(None)
        self.install()

    def _interrupt(self, frame: FrameType) -> None:
        """Leaves the last of the stack to the program, so that it meets the limit where it would have."""
        self.is_interrupted = True
        sys.settrace(None)
        frame.f_trace = _OnRelease(self._resume)

    def _resume(self) -> None:
        self._steps.file.note(_RECURSION_NOTE)
        if get_ident() == self.ident and self._tracing.mode != OFF and self.is_interrupted:
            self.install()


class _OnRelease:
    """A frame's trace function that does nothing but tell when the frame is gone."""

    def __init__(self, released: Callable[[], None]) -> None:
        self._released = released

    def __call__(self, *_: object) -> None:
        pass

    def __del__(self) -> None:
        try:
            self._released()
        except RecursionError:
            pass  # The recorder finds its trace function missing later, and says so.


def _is_import(frame: FrameType) -> bool:
    """As against a script that a test runs with `runpy` or `exec`."""
    return getattr(frame.f_globals.get("__spec__"), "_initializing", False) is True


def _is_ours(error: BaseException) -> bool:
    trace = error.__traceback__
    while trace is not None:
        filename = trace.tb_frame.f_code.co_filename
        if not filename.startswith((_RUNTIME, _STANDARD, "<frozen")) or "site-packages" in filename[len(_STANDARD) :]:
            return filename.startswith(_RUNTIME)
        trace = trace.tb_next
    return True
