"""Hands the tracer's events to breakpoints and steps, and tells it which events they want."""

from __future__ import annotations

from functools import wraps
from sys import _getframe, getrecursionlimit, version_info
from types import FrameType, TracebackType
from typing import Any, Callable, TypeVar, cast

from . import frames
from .causes import Failure
from .cpython import HEADROOM, recursion_limit
from .failures import NOT_FAILURES
from .function_sites import FunctionSites
from .line_sites import LineSites
from .probes import Probes
from .reporter import Reporter
from .sampling import Sampler
from .stops import Stop, Stops
from .threads import Threads
from .tracer import END, LINES, RAISES, START
from .values import error_text

# One frame can count as several calls, when native code lies between.
_CALLS_PER_FRAME = 4
# Where a StopIteration only says that a loop or an `await` is done.
_ITERATION = ("FOR_ITER", "END_FOR", "SEND", "END_SEND", "YIELD_FROM", "YIELD_VALUE", "GET_ANEXT", "CLEANUP_THROW")

Method = TypeVar("Method", bound=Callable[..., Any])


def _guarded(method: Method) -> Method:
    """Gives the debugger room on a deep stack, and keeps its own errors out of the program."""

    @wraps(method)
    def guarded(self: Events, subject: Any, *args: Any) -> Any:
        try:
            deep = bool(_getframe(max(getrecursionlimit() - HEADROOM, 0) // _CALLS_PER_FRAME))
            recursion_limit.lift()
        except ValueError:
            deep = False
        try:
            return method(self, subject, *args)
        except Exception as error:
            # A signal handler of the program's may run, and raise, anywhere.
            if isinstance(error, RecursionError) or not frames.is_debugger_error(error):
                raise
            self.lost(f"the debugger failed with {error_text(error)}")
            return 0
        finally:
            if deep:
                recursion_limit.restore()

    return cast(Method, guarded)


class Events:
    def __init__(
        self,
        reporter: Reporter,
        threads: Threads,
        stops: Stops,
        probes: Probes,
        lines: LineSites,
        functions: FunctionSites,
        sampler: Sampler,
    ) -> None:
        self._threads = threads
        self._stops = stops
        self._probes = probes
        self._lines = lines
        self._functions = functions
        self._sampler = sampler
        self.lost = reporter.lost
        self.note = reporter.note
        self.line_numbers: set[int] = set()
        self.every_line = False
        self.stops_at_raises = False

    def update(self) -> None:
        self.line_numbers = self._lines.numbers()
        self.every_line = self._stops.wants_lines() or bool(self._sampler.files)

    def wants_anything(self) -> bool:
        return self.every_line or self.stops_at_raises or bool(self.line_numbers) or self._functions.any()

    def wants_exceptions(self) -> int:
        ends = self._stops.wants_ends() or self._functions.traces
        return (END if ends else 0) | (RAISES if self.stops_at_raises else 0)

    @_guarded
    def wants_file(self, filename: str) -> bool:
        if frames.is_debugger_file(filename):
            return False
        has_lines = self._lines.running(filename)
        has_functions = self._functions.running(filename)
        in_user_code = self.stops_at_raises and frames.may_be_user_file(filename)
        is_sampled = filename in self._sampler.files
        return has_lines or has_functions or in_user_code or is_sampled or self._stops.wants_file(filename)

    @_guarded
    def wanted(self, frame: FrameType) -> int:
        wanted = self._stops.wanted(frame)
        if self._lines.are_in(frame.f_code) or self._sampler.wants(frame):
            wanted |= LINES
        if self._functions.of(frame.f_code):
            wanted |= START | (END if self._functions.traces else 0)
        if self.stops_at_raises and not frames.is_library(frame):
            wanted |= RAISES
        return wanted

    @_guarded
    def line(self, frame: FrameType) -> bool:
        site = self._lines.at(frame)
        if (site or self.every_line) and not self._threads.is_debugging():
            if site and not site.repeats(frame):
                self._stops.hit(frame, site.keys, self._probes.run(site.probes, frame))
            self._sampler.line(frame)
            self._stops.line(frame)
            _refresh_locals(frame)
        return site is not None or self._sampler.wants(frame) or bool(self._stops.wanted(frame) & LINES)

    @_guarded
    def started(self, frame: FrameType) -> None:
        if not self._threads.is_debugging():
            for site in self._functions.of(frame.f_code):
                stopping = self._probes.run(site.probes, frame, site.function_name(frame.f_code))
                self._stops.hit(frame, [site.key], stopping, entering=True)
            _refresh_locals(frame)

    @_guarded
    def returned(self, frame: FrameType, value: object) -> None:
        self._probes.returned(frame, value)
        self._stops.returned(frame, value)
        _refresh_locals(frame)

    @_guarded
    def unwound(self, frame: FrameType, error: BaseException | str) -> None:
        self._probes.threw(frame, error)
        self._stops.unwound(frame)

    @_guarded
    def raised(self, frame: FrameType, error: BaseException, trace: TracebackType | None) -> None:
        if not self.stops_at_raises or isinstance(error, NOT_FAILURES) or frames.is_library(frame):
            return
        if self._threads.is_debugging():
            return
        if isinstance(error, (StopIteration, StopAsyncIteration)) and frames.instruction(frame) in _ITERATION:
            return
        # Once for each exception: where it first reaches the user's code.
        if all(frames.is_library(inner) for inner, _ in frames.stack_of(trace and trace.tb_next)):
            self._stops.stop_here(frames.stack_from(frame), Stop("exception", Failure(error)))
            _refresh_locals(frame)


def _refresh_locals(frame: FrameType) -> None:
    """Before 3.11, Python writes `f_locals` back after each event, over what other threads did to a closure."""
    if version_info < (3, 11):
        frame.f_locals  # noqa: B018
