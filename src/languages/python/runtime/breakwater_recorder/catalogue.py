"""What each code object is to the recorder, worked out at its first call."""

from __future__ import annotations

import os
from itertools import count
from types import CodeType, FrameType
from typing import Dict, Optional, Union

from .event_file import EventFile
from .functions import RESUMABLE, Function
from .project import Project
from .source import Source

# A runner makes its report here, by calling the program's `__repr__` or `__eq__` for failing tests alone.
REPORTS = "reports"
# The same, but only when unittest is the caller.
PRINTS = "prints"
# It is given work that is to run later: a task, a thread or an executor's job.
SCHEDULES = "schedules"
RUNS_SCHEDULED = "runs scheduled"

_LIBRARY_ROLES: dict[str, dict[str, str]] = {
    "_pytest/_io/saferepr.py": dict.fromkeys(("saferepr", "saferepr_unlimited", "safeformat"), REPORTS),
    "_pytest/assertion/rewrite.py": dict.fromkeys(("_call_reprcompare", "_format_assertmsg", "_saferepr"), REPORTS),
    "_pytest/reports.py": {"from_item_and_call": REPORTS},
    "breakwater_test_events/failures.py": {"describe_failure": REPORTS},
    "unittest/result.py": {"_exc_info_to_string": REPORTS},
    "unittest/util.py": {"safe_repr": REPORTS},
    "pprint.py": {"pformat": PRINTS},
    "asyncio/base_events.py": {"create_task": SCHEDULES},
    "concurrent/futures/thread.py": {"__init__": SCHEDULES, "run": RUNS_SCHEDULED},
    "threading.py": {"start": SCHEDULES, "run": RUNS_SCHEDULED},
}

# A function of the project, a library function's role, or nothing of interest.
Entry = Union[Function, str, None]
Table = Dict[int, Entry]


class Catalogue:
    def __init__(self, project: Project, file: EventFile) -> None:
        self._project = project
        self._file = file
        self._new_number = count(1).__next__
        self._sources: dict[str, Source | None] = {}
        # The tables go by address, which is quicker than a code object's hash. So the objects have to stay.
        self._kept: list[CodeType] = []
        self.tables: dict[str, Optional[Table]] = {}

    def add(self, frame: FrameType) -> Entry:
        code = frame.f_code
        path = self._project.path_of(code.co_filename)
        roles = None if path else _roles(code.co_filename)
        table = self.tables.setdefault(code.co_filename, {} if path or roles else None)
        if table is None:
            return None
        entry: Entry = None
        if path:
            entry = self._function(path, frame)
        elif roles and not code.co_flags & RESUMABLE:
            entry = roles.get(code.co_name)
        self._kept.append(code)
        return table.setdefault(id(code), entry)

    def _function(self, path: str, frame: FrameType) -> Function | None:
        source = self._source(path)
        definition = source.find(frame.f_code) if source else None
        if definition is None:
            return None
        function = Function(self._new_number(), frame.f_code, definition, self._project.is_test(path))
        function.is_main = function.is_module and frame.f_globals.get("__name__") == "__main__"
        self._file.event("function", function.number, function.describe())
        return function

    def _source(self, path: str) -> Source | None:
        if path not in self._sources:
            try:
                self._sources[path] = Source(path)
            except (OSError, SyntaxError, ValueError) as error:
                self._sources[path] = None
                if path.endswith(".py"):  # Else it is a template, whose engine gives its name to generated code.
                    self._file.note(f"{path} was not recorded, since it could not be read as Python: {error}")
        return self._sources[path]


def _roles(filename: str) -> dict[str, str] | None:
    path = filename.replace(os.sep, "/")
    return next((roles for ending, roles in _LIBRARY_ROLES.items() if path.endswith("/" + ending)), None)
