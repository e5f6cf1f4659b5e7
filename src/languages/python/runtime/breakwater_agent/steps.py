"""Where a step ends."""

from __future__ import annotations

from types import FrameType

from . import frames, source
from .tracer import END, LINES

_ASYNC = 0x80 | 0x200  # Coroutines and asynchronous generators.


class Step:
    """It follows the frame that it began in, across yields and awaits. Once that has ended, it takes the next line."""

    def __init__(self, ident: int, motion: str, frame: FrameType | None) -> None:
        self.ident = ident
        self.motion = motion
        self.frame = frame
        self._line = frame.f_lineno if frame else None
        # A step from the user's code does not come out in a library.
        self._user_only = frame is None or not frames.is_library(frame)
        # What the frame returned; in a list, since None is a value too.
        self.returned: list[object] = []

    def wants_file(self, filename: str) -> bool:
        frame = self.frame
        if frame is None:
            return not self._user_only or frames.may_be_user_file(filename)
        return self.motion == "step_in" or frame.f_code.co_filename == filename

    def wanted(self, frame: FrameType) -> int:
        origin = self.frame
        if origin is None:
            return LINES if self.may_end_in(frame) else 0
        if frame.f_code is origin.f_code:
            return END if self.motion == "step_out" else END | LINES
        return LINES if self.motion == "step_in" and frames.has_source(frame) else 0

    def may_end_in(self, frame: FrameType) -> bool:
        return not frames.is_library(frame) if self._user_only else frames.has_source(frame)

    def ends_at_line(self, frame: FrameType) -> bool:
        origin = self.frame
        if origin is None:
            return self.may_end_in(frame)
        if frame is origin:
            return self.motion != "step_out" and not self._is_same_statement(frame)
        if self.motion != "step_in":
            return False
        if any(outer is origin for outer in frames.outwards(frame)):
            return frames.has_source(frame)
        # A generator's consumer comes next, but the tasks that run during an `await` are not this step's.
        return not origin.f_code.co_flags & _ASYNC and self.may_end_in(frame)

    def _is_same_statement(self, frame: FrameType) -> bool:
        """From Python 3.12, each item of a comprehension reports the line again."""
        if frame.f_lineno != self._line or frame.f_code.co_name.startswith(source.COMPREHENSION_CODE):
            return False
        text = source.read(frames.file_of(frame))
        return text is not None and text.repeat_test(frame.f_lineno)(frame)
