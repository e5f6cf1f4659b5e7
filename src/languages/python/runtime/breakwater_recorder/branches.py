"""The cheap pass: which statement followed which."""

from __future__ import annotations

import sys
from itertools import count
from types import FrameType
from typing import Any, Callable, Dict

from .event_file import EventFile
from .functions import Function
from .statements import Statement

TraceFunction = Callable[[FrameType, str, Any], Any]

# In place of a line: the call ended.
_END = -1


class Branches:
    def __init__(self, file: EventFile, checked: Callable[[Statement, bool], None]) -> None:
        self._file = file
        self.checked = checked
        self._new_number = count(1).__next__
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._places: dict[tuple[object, int, bool], TraceFunction] = {}
        self.taken: list[int] = []
        self.visited: list[Place] = []

    def entry(self, function: Function) -> TraceFunction:
        return self.place(function, None, 0, False)

    def take(self) -> set[int]:
        """The branches since the last time."""
        visited, self.visited = self.visited, []
        taken, self.taken = set(self.taken), []
        for place in visited:
            place.clear()
        taken.discard(0)
        return taken

    def number(self, function: Function, origin: int, target: int) -> int:
        key = (function.number, origin, target)
        if key not in self._numbers:
            number = self._new_number()
            self._file.write(f'["branch",{number},{function.number},{origin},{target}]\n')
            self._numbers[key] = number
        return self._numbers[key]

    def place(self, function: Function, statement: Statement | None, line: int, raised: bool) -> TraceFunction:
        key = (statement or function, line, raised)
        if key not in self._places:
            place = Place(self, function, statement, line, raised)
            is_check = statement is not None and statement.is_check
            shares = function.shares_variables and sys.version_info < (3, 11)
            self._places[key] = place.trace_with_care if is_check or shares or function.is_resumable else place.trace
        return self._places[key]


class Place(Dict[int, TraceFunction]):
    """A frame's trace function stands for the statement that it is in, and returns that of the next.

    This maps the lines that have followed since the last `ran` to theirs, so a repeated branch costs one look-up.
    """

    __slots__ = ("_branches", "_function", "_statement", "_line", "_raised", "_known")

    def __init__(self, branches: Branches, function: Function, statement: Statement | None, line: int, raised: bool):
        self._branches = branches
        self._function = function
        self._statement = statement
        # That of the last step, which the exit of a `with` is not.
        self._line = line
        # The statement is a check, and has failed.
        self._raised = raised
        self._known: dict[int, tuple[int, TraceFunction]] = {}

    def trace(self, frame: FrameType, event: str, _arg: Any) -> Any:
        if event == "line":
            return self[frame.f_lineno]
        if event == "return":
            return self[_END]
        return None

    def trace_with_care(self, frame: FrameType, event: str, arg: Any) -> Any:
        function, statement, follower = self._function, self._statement, None
        if statement is not None and statement.is_check and not self._raised:
            if event == "exception" and not function.is_end_of_iteration(frame, arg[0]):
                follower = self._branches.place(function, statement, self._line, True)
                self._branches.checked(statement, False)
            elif event == "return" and function.is_returning(frame) or event == "line" and self._is_left(frame.f_lineno):
                self._branches.checked(statement, True)
        if event == "line":
            follower = self[frame.f_lineno]
        elif event == "return" and not function.is_at_yield(frame):
            follower = self[_END]
        if function.shares_variables and sys.version_info < (3, 11):
            # Python writes `f_locals` back afterwards (bpo-30744), which would undo another thread's store.
            frame.f_locals  # noqa: B018
        return follower

    def __missing__(self, line: int) -> TraceFunction:
        number, follower = self._known.get(line) or self._known.setdefault(line, self._follow(line))
        self[line] = follower
        branches = self._branches
        branches.taken.append(number)
        branches.visited.append(self)
        return follower

    def _is_left(self, line: int) -> bool:
        found = self._function.statement_at.get(line)
        return found is not None and found.after(self._statement) is not self._statement

    def _follow(self, line: int) -> tuple[int, TraceFunction]:
        """The number of the branch to a reported line, or 0 if that starts no step, and the trace function there."""
        branches, function = self._branches, self._function
        if not self._is_left(line):
            number = branches.number(function, self._line, 0) if line == _END else 0
            return number, branches.place(function, self._statement, self._line, self._raised)
        following = function.statement_at[line].after(self._statement)
        if following.is_exit:
            return 0, branches.place(function, following, self._line, False)
        number = branches.number(function, self._line, following.line)
        return number, branches.place(function, following, following.line, False)
