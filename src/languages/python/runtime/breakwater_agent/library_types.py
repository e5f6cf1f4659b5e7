"""Types of libraries that are not well shown by their `__repr__` or by all their fields. A new type is a row of `TYPES`."""

from __future__ import annotations

import sys
from typing import Any, Callable, List, NamedTuple, Tuple

from .shapes import Entry, class_attribute, class_names, fields_of

# How many items there are, and those from `start` to `stop`.
Page = Tuple[int, List[Entry]]


class Verbatim:
    """Shown as this text."""

    def __init__(self, text: str) -> None:
        self.text = text


class LibraryType(NamedTuple):
    # Takes the place of `repr`, and like it runs with a deadline.
    line: Callable[[Any], str] | None = None
    # The children of a container.
    page: Callable[[Any, int, int], Page] | None = None
    # How many of them an evaluation lists unasked.
    listed: int = 0
    # The fields that are shown, in place of `repr` too.
    fields: Callable[[Any], list[Entry]] | None = None
    # It is a test runner's own, unless it has `fields` to show.
    runner: bool = False


# numpy would round to eight digits, and pad.
_EXACT_NUMBERS = dict.fromkeys(("int_kind", "float_kind", "complex_kind", "bool"), str)


def _array_line(array: Any) -> str:
    numpy = sys.modules["numpy"]
    heading = f"{type(array).__name__}(shape={array.shape}, dtype={array.dtype})"
    if type(array) is not numpy.ndarray:
        return f"{heading} {array}"  # A masked array hides some of its data.
    data = numpy.array2string(array, separator=", ", threshold=30, edgeitems=2, formatter=_EXACT_NUMBERS)
    return f"{heading} {data}"


def _array_page(array: Any, start: int, stop: int) -> Page:
    if array.ndim == 0:
        return 0, []
    return len(array), [(str(index), row) for index, row in enumerate(array[start:stop].tolist(), start)]


def _frame_line(frame: Any) -> str:
    columns = ", ".join(f"{name}: {dtype}" for name, dtype in frame.dtypes.iloc[:50].items())
    return f"{type(frame).__name__}({frame.shape[0]} rows x {frame.shape[1]} columns; {columns})"


def _frame_page(frame: Any, start: int, stop: int) -> Page:
    rows = frame.iloc[start:stop].itertuples(name=None)
    return len(frame), [(str(label), dict(zip(frame.columns, cells))) for label, *cells in rows]


def _series_line(series: Any) -> str:
    first = ", ".join(f"{label!r}: {value!r}" for label, value in series.iloc[:5].items())
    heading = f"{type(series).__name__}({len(series)} rows; {series.name}: {series.dtype})"
    return f"{heading} {{{first}{', …' if len(series) > 5 else ''}}}"


def _series_page(series: Any, start: int, stop: int) -> Page:
    return len(series), [(str(label), value) for label, value in series.iloc[start:stop].items()]


def _sqlalchemy_fields(model: Any) -> list[Entry]:
    """Reading one that is not loaded would query the database, as a model's `__repr__` may."""
    mapped = dict.fromkeys(class_attribute(type(model), "_sa_class_manager"), Verbatim("<not loaded>"))
    return list({**mapped, **dict(_fields_without("_sa_instance_state")(model))}.items())


def _queryset_line(queryset: Any) -> str:
    """Its `__repr__` runs a query."""
    rows = queryset._result_cache
    return f"QuerySet({queryset.model.__name__}, {'not fetched' if rows is None else f'{len(rows)} rows'})"


def _queryset_page(queryset: Any, start: int, stop: int) -> Page:
    rows = queryset._result_cache or []
    return len(rows), [(str(index), row) for index, row in enumerate(rows[start:stop], start)]


def _fields_without(*prefixes: str) -> Callable[[Any], list[Entry]]:
    return lambda value: [(name, field) for name, field in fields_of(value) if not name.startswith(prefixes)]


def _file_fields(file: Any) -> list[Entry]:
    return [("closed", True)] if file.closed else [("position", file.tell()), ("bytes", file.getvalue())]


def _test_case_fields(case: Any) -> list[Entry]:
    """Those that the test has set. pytest also stores the test's method there."""
    own = _fields_without("_testMethod", "_outcome", "_cleanups", "_subtest", "_type_equality", "_asyncio")(case)
    method = dict(fields_of(case)).get("_testMethodName")
    return [(name, field) for name, field in own if name != method]


# By a base class, as its top package and its name; or by an attribute that the library gives the class.
TYPES = {
    "numpy.ndarray": LibraryType(_array_line, _array_page),
    "pandas.DataFrame": LibraryType(_frame_line, _frame_page, listed=10),
    "pandas.Series": LibraryType(_series_line, _series_page, listed=10),
    "._sa_class_manager": LibraryType(fields=_sqlalchemy_fields),
    "django.Model": LibraryType(fields=_fields_without("_state", "_prefetched_objects_cache", "_django_version")),
    "django.QuerySet": LibraryType(_queryset_line, _queryset_page),
    "builtins.memoryview": LibraryType(lambda view: f"memoryview({view.nbytes} bytes) {view[:200].tobytes()!r}"),
    "_io.BytesIO": LibraryType(fields=_file_fields),
    "unittest.TestCase": LibraryType(fields=_test_case_fields, runner=True),
    "_pytest.FixtureRequest": LibraryType(runner=True),
    "_pytest.CaptureFixture": LibraryType(runner=True),
    "_pytest.LogCaptureFixture": LibraryType(runner=True),
    "_pytest.MonkeyPatch": LibraryType(runner=True),
    "_pytest.Config": LibraryType(runner=True),
    "_pytest.TempPathFactory": LibraryType(runner=True),
    "_pytest.Subtests": LibraryType(runner=True),
    "pytest_subtests.SubTests": LibraryType(runner=True),
    "pytest_mock.MockerFixture": LibraryType(runner=True),
}
_BY_ATTRIBUTE = [key for key in TYPES if key.startswith(".")]
_ORDINARY = LibraryType()


def library_type(kind: type) -> LibraryType:
    marked = (key for key in _BY_ATTRIBUTE if class_attribute(kind, key[1:]) is not None)
    return next((TYPES[key] for key in (*class_names(kind), *marked) if key in TYPES), _ORDINARY)


def is_runners_own(value: object) -> bool:
    row = library_type(type(value))
    return row.runner and not (row.fields and row.fields(value))
