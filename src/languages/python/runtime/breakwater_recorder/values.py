"""A value's text, in Python's notation and within a given room. Only the standard library's native code makes it."""

from __future__ import annotations

import gc
from collections import OrderedDict
from itertools import islice
from typing import Any, Callable

from .shapes import (
    MISSING,
    Shape,
    attribute,
    bases_of,
    class_name,
    fields_of,
    inherited,
    is_safe_key,
    known_shape,
    shape_of,
)

Describe = Callable[[Any, Shape, int, int], str]

_MAX_DEPTH = 3
_MAX_ITEMS = 40
_MIN_ROOM = 24
_MAX_INT_BITS = 2000
# What unittest keeps in every test case.
_TEST_CASE_FIELDS = {
    *("_testMethodName", "_testMethodDoc", "_outcome", "_cleanups", "_subtest", "_type_equality_funcs"),
    *("_asyncioRunner", "_asyncioTestContext", "_asyncioTestLoop", "_asyncioCallsQueue"),
}


def text_of(value: Any, room: int) -> str:
    text = _text(value, room, 0)
    return text if len(text) <= room else text[: room - 1] + "…"


def head_of(value: Any, room: int) -> list[Any] | None:
    """All that the text of a plain list, tuple, set or dict can show. That is much cheaper to compare than a text."""
    kind = type(value)
    if kind is dict:
        return [*islice(value, _MAX_ITEMS), *islice(value.values(), _MAX_ITEMS)]
    return list(islice(value, room // 3 + 1)) if kind is list or kind is tuple or kind is set else None


def exception_text(error: BaseException, room: int) -> str:
    """As `Type: message`."""
    shape = shape_of(error)
    arguments = _native(error, BaseException, "args")
    if "builtins.OSError" in shape.lineage and len(arguments) == 2 and type(arguments[1]) is str:
        file = _native(error, OSError, "filename")
        message = arguments[1] + ("" if file is None else f": {_text(file, room, 1)}")
    elif len(arguments) == 1 and type(arguments[0]) is str and "builtins.KeyError" not in shape.lineage:
        message = arguments[0]
    elif arguments:
        message = ", ".join(_text(argument, room, 1) for argument in arguments[:_MAX_ITEMS])
    else:
        message = _fields(fields_of(error, shape, _MAX_ITEMS), room, 0)
    text = f"{shape.name}: {message}" if message else shape.name
    return text if len(text) <= room else text[: room - 1] + "…"


def _text(value: Any, room: int, depth: int) -> str:
    kind = type(value)
    if kind is str and len(value) < room or value is None or kind is bool:
        return repr(value)
    shape = known_shape(id(kind)) or shape_of(value)
    describe: Describe = shape.describe or _choose(shape)
    return describe(value, shape, room, depth)


def _choose(shape: Shape) -> Describe:
    # An enum's member may also be a string or a number.
    names = ["enum.Enum"] if "enum.Enum" in shape.lineage else shape.lineage
    describe = next((_DESCRIBERS[name] for name in names if name in _DESCRIBERS), _object)
    is_record = describe in (_object, _exception, _test_case, _mock, _buffer, _array, _ndarray)
    shape.can_change = shape.is_container or is_record or shape.is_subclass and shape.has_dict and describe in _PLAIN
    shape.describe = describe
    return describe


def _native(value: Any, base: type, name: str) -> Any:
    return inherited(base, name).__get__(value)


def _base(value: Any, shape: Shape, *names: str) -> Any:
    """The standard class that a describer was chosen for. The recorder imports none of their modules."""
    return next(base for base, name in zip(bases_of(type(value)), shape.lineage) if name in names)


def _field(value: Any, name: str) -> Any:
    found = attribute(value, name)[1]
    return None if found is MISSING else found


def _named(shape: Shape, text: str) -> str:
    return f"{shape.name}({text})" if shape.is_subclass else text


def _number(value: Any, shape: Shape, room: int, _depth: int) -> str:
    if shape.base is int and int.bit_length(value) > _MAX_INT_BITS:
        return f"<int of {int.bit_length(value)} bits>"
    text = shape.base.__repr__(value)
    return _named(shape, text if len(text) <= room else f"{text[: max(room - 16, 8)]}… ({len(text)} digits)")


def _string(value: Any, shape: Shape, room: int, _depth: int) -> str:
    base = shape.base
    size = base.__len__(value)
    text = repr(base.__getitem__(value, slice(room)))
    if size > room or len(text) > room:
        unit = "chars" if base is str else "bytes"
        ending = f"…{text[-2 if base is bytearray else -1]} ({size} {unit})"
        text = text[: max(room - len(ending), 10)] + ending
    return _named(shape, text)


def _listed(brackets: str, parts: list[str], size: int, room: int) -> str:
    text = ", ".join(parts)
    if len(parts) == size and (len(text) + 2 <= room or size < 2):
        return brackets[0] + text + brackets[1]
    while len(parts) > 1 and len(text) + 16 > room:
        text = text[: -len(parts.pop()) - 2]
    count = "1 item" if size == 1 else f"{size} items"
    return f"{brackets[0]}{text}{', ' if parts else ''}…{brackets[1]} ({count})"


def _sequence(value: Any, shape: Shape, room: int, depth: int) -> str:
    base = shape.base
    size = base.__len__(value)
    if base is tuple and shape.is_subclass:
        names = inherited(type(value), "_fields")
        if type(names) is tuple and len(names) == size:
            return f"{shape.name}({_fields(list(zip(names, tuple.__iter__(value))), room - len(shape.name) - 2, depth)})"
    is_set = base is set or base is frozenset
    if is_set and not size:
        return f"{shape.name}()"
    is_named = shape.is_subclass or base not in (list, tuple, set)
    left = room = room - len(shape.name) - 2 if is_named else room
    parts: list[str] = []
    if depth < _MAX_DEPTH:
        for item in list(islice(base.__iter__(value), room // 3 + 1 if room > 0 else 0)):
            parts.append(_text(item, left - 2 if len(parts) + 1 == size else max(left // 2, _MIN_ROOM), depth + 1))
            left -= len(parts[-1]) + 2
            if left < 4:
                break
    if base is tuple:
        text = f"({parts[0]},)" if size == len(parts) == 1 else _listed("()", parts, size, room)
    else:
        text = _listed("{}" if is_set else "[]", parts, size, room)
    return _with_fields(value, shape, text, room, depth) if is_named else text


def _dict(value: Any, shape: Shape, room: int, depth: int) -> str:
    size = dict.__len__(value)
    left = room = room - len(shape.name) - 2 if shape.is_subclass else room
    parts: list[str] = []
    if depth < _MAX_DEPTH:
        pairs = list(islice(dict.items(value), _MAX_ITEMS))
        # An OrderedDict has an order of its own, and hashes its keys to follow it.
        if issubclass(type(value), OrderedDict) and size == len(pairs) and all(is_safe_key(key) for key, _ in pairs):
            pairs = list(OrderedDict.items(value))
        for key, item in pairs:
            label = _text(key, max(left // 3, _MIN_ROOM), depth + 1)
            left -= len(label) + 4
            shown = _text(item, max(left if len(parts) + 1 == size else left // 2, _MIN_ROOM), depth + 1)
            parts.append(f"{label}: {shown}")
            left -= len(shown)
            if left < 8:
                break
    text = _listed("{}", parts, size, room)
    return _with_fields(value, shape, text, room, depth) if shape.is_subclass else text


def _with_fields(value: Any, shape: Shape, items: str, room: int, depth: int) -> str:
    fields = fields_of(value, shape, _MAX_ITEMS)
    if not fields:
        return f"{shape.name}({items})"
    return f"{shape.name}({items}, {_fields(fields, room - len(items) - 2, depth)})"


def _fields(fields: list[tuple[str, Any]], room: int, depth: int) -> str:
    if depth >= _MAX_DEPTH:
        return "…" if fields else ""
    parts = []
    remaining = len(fields)
    # Room is short, and public fields say more than caches and other internals.
    for name, value in sorted((field for field in fields if type(field[0]) is str), key=_is_private):
        room -= len(name) + 3
        if room < 4:
            parts.append("…")
            break
        # No one field may crowd out all the others.
        share = room // 3 if remaining > 2 else room // remaining
        text = _text(value, share if share > _MIN_ROOM else _MIN_ROOM, depth + 1)
        room -= len(text)
        if room < 0 and parts:
            parts.append("…")
            break
        parts.append(f"{name}={text}")
        remaining -= 1
    return ", ".join(parts)


def _is_private(field: tuple[str, Any]) -> bool:
    return field[0].startswith("_")


def _object(value: Any, shape: Shape, room: int, depth: int) -> str:
    if not shape.has_dict and not shape.slots:
        return f"<{shape.name}>"
    return f"{shape.name}({_fields(fields_of(value, shape, _MAX_ITEMS), room - len(shape.name) - 2, depth)})"


def _test_case(value: Any, shape: Shape, room: int, depth: int) -> str:
    hidden = {*_TEST_CASE_FIELDS, _field(value, "_testMethodName")}
    fields = [field for field in fields_of(value, shape, _MAX_ITEMS) if field[0] not in hidden]
    return f"{shape.name}({_fields(fields, room - len(shape.name) - 2, depth)})"


def _mock(value: Any, shape: Shape, _room: int, _depth: int) -> str:
    name = _field(value, "_mock_name")
    return f"<{shape.name} {name}>" if type(name) is str else f"<{shape.name}>"


def _exception(value: Any, shape: Shape, room: int, depth: int) -> str:
    arguments = _native(value, BaseException, "args")
    if not arguments:
        return _object(value, shape, room, depth)
    return shape.name + _listed("()", [_text(each, room, depth + 1) for each in arguments[:3]], len(arguments), room)


def _enum(value: Any, shape: Shape, room: int, depth: int) -> str:
    name = _field(value, "_name_")
    if type(name) is str:
        return f"{shape.name}.{name}"
    return f"{shape.name}({_text(_field(value, '_value_'), room, depth + 1)})"


def _moment(value: Any, shape: Shape, _room: int, _depth: int) -> str:
    base = _base(value, shape, "datetime.datetime", "datetime.date", "datetime.time")
    zone = None if class_name(base) == "date" else _native(value, base, "tzinfo")
    if zone is None or shape_of(zone).lineage[0] in ("datetime.timezone", "zoneinfo.ZoneInfo"):
        return f"{shape.name}({base.isoformat(value)})"
    # Any other zone gives its offset by the program's code.
    clock = base.time(value) if class_name(base) == "datetime" else base(*_clock_fields(value, base))
    day = f"{base.date(value).isoformat()}T" if class_name(base) == "datetime" else ""
    return f"{shape.name}({day}{clock.isoformat()}, tzinfo={shape_of(zone).name})"


def _clock_fields(value: Any, base: type) -> list[int]:
    return [_native(value, base, name) for name in ("hour", "minute", "second", "microsecond")]


def _by_native_repr(name: str) -> Describe:
    def describe(value: Any, shape: Shape, _room: int, _depth: int) -> str:
        text: str = _base(value, shape, name).__repr__(value)
        return text

    return describe


def _by_attributes(*names: str) -> Describe:
    """For a native class that cannot be subclassed, whose attributes may hold any object."""

    def describe(value: Any, shape: Shape, room: int, depth: int) -> str:
        return f"{shape.name}({', '.join(_text(getattr(value, name), room, depth + 1) for name in names)})"

    return describe


def _path(value: Any, shape: Shape, room: int, depth: int) -> str:
    # pathlib keeps the parts as given from 3.12, and parsed before.
    parts = _field(value, "_raw_paths") or _field(value, "_parts") or ["."]
    text = ""
    for part in parts:
        if type(part) is not str:
            return _object(value, shape, room, depth)
        text = part if part.startswith("/") or not text else f"{text.rstrip('/')}/{part}"
    return f"{shape.name}({_text(text, room - len(shape.name) - 2, depth)})"


def _uuid(value: Any, shape: Shape, room: int, depth: int) -> str:
    number = _field(value, "int")
    if type(number) is not int:
        return _object(value, shape, room, depth)
    digits = f"{number:032x}"
    return f"UUID('{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}')"


def _fraction(value: Any, shape: Shape, room: int, depth: int) -> str:
    parts = (_text(_field(value, name), room, depth + 1) for name in ("_numerator", "_denominator"))
    return f"{shape.name}({', '.join(parts)})"


def _match(value: Any, _shape: Shape, room: int, depth: int) -> str:
    return f"<re.Match span={value.span()}, match={_text(value.group(), max(room - 32, _MIN_ROOM), depth + 1)}>"


def _pattern(value: Any, _shape: Shape, room: int, depth: int) -> str:
    if type(value.pattern) is str and len(value.pattern) < room - 16:
        return repr(value)
    return f"re.compile({_text(value.pattern, room - 12, depth)})"


def _buffer(value: Any, shape: Shape, room: int, depth: int) -> str:
    base = _base(value, shape, "_io.StringIO", "_io.BytesIO")
    if _native(value, base, "closed"):
        return f"<closed {shape.name}>"
    return f"{shape.name}({_text(base.getvalue(value), room - len(shape.name) - 2, depth)})"


def _array(value: Any, shape: Shape, room: int, _depth: int) -> str:
    base = _base(value, shape, "array.array")
    items = list(map(repr, islice(base.__iter__(value), _MAX_ITEMS)))
    return f"{shape.name}({_listed('[]', items, base.__len__(value), room - len(shape.name) - 2)})"


def _ndarray(value: Any, shape: Shape, room: int, depth: int) -> str:
    base = _base(value, shape, "numpy.ndarray")
    first = [base.item(value, index) for index in range(min(_native(value, base, "size"), _MAX_ITEMS))]
    items = _listed("[]", [_text(item, _MIN_ROOM, depth + 1) for item in first], _native(value, base, "size"), room - 32)
    return f"{shape.name}({items}, shape={_native(value, base, 'shape')})"


def _numpy_scalar(value: Any, shape: Shape, room: int, depth: int) -> str:
    item = _base(value, shape, "numpy.generic").item(value)
    return f"<{shape.name}>" if type(item) is type(value) else f"{shape.name}({_text(item, room, depth + 1)})"


def _view(value: Any, shape: Shape, room: int, depth: int) -> str:
    """A view or a proxy, by the dictionary behind it."""
    return f"{shape.name}({_text(gc.get_referents(value)[0], room - len(shape.name) - 2, depth)})"


def _callable(value: Any, shape: Shape, _room: int, _depth: int) -> str:
    function = value.__func__ if shape.name == "method" else value
    if shape_of(function).lineage[0] not in _NAMED_BY_PYTHON:
        return f"<{shape.name}>"
    name = function.__name__ if shape.name == "builtin_function_or_method" else function.__qualname__
    return f"<{'function' if shape.name.startswith('builtin') else shape.name} {name.rpartition('<locals>.')[2]}>"


_PLAIN = (_number, _string, _sequence)
_NAMED_BY_PYTHON = [
    f"builtins.{name}" for name in ("function", "builtin_function_or_method", "generator", "coroutine", "async_generator")
]
_NATIVE_REPRS = ("builtins.complex", "builtins.range", "builtins.ellipsis", "builtins.NotImplementedType")
_DESCRIBERS: dict[str, Describe] = {
    **{name: _by_native_repr(name) for name in _NATIVE_REPRS},
    **{name: _by_native_repr(name) for name in ("decimal.Decimal", "datetime.timedelta", "datetime.timezone")},
    **dict.fromkeys(("builtins.int", "builtins.float"), _number),
    **dict.fromkeys(("builtins.str", "builtins.bytes", "builtins.bytearray"), _string),
    **dict.fromkeys(("builtins.list", "builtins.tuple", "builtins.set", "builtins.frozenset"), _sequence),
    **dict.fromkeys(("builtins.dict_keys", "builtins.dict_values", "builtins.dict_items"), _view),
    **dict.fromkeys(("datetime.datetime", "datetime.date", "datetime.time"), _moment),
    **dict.fromkeys(("_io.StringIO", "_io.BytesIO"), _buffer),
    **dict.fromkeys((*_NAMED_BY_PYTHON, "builtins.method"), _callable),
    "array.array": _array,
    "builtins.BaseException": _exception,
    "builtins.dict": _dict,
    "builtins.mappingproxy": _view,
    "builtins.module": lambda value, *_: f"<module {_text(_field(value, '__name__'), 80, 1)}>",
    "builtins.slice": _by_attributes("start", "stop", "step"),
    "builtins.type": lambda value, *_: f"<class {class_name(value)}>",
    "collections.deque": _sequence,
    "enum.Enum": _enum,
    "fractions.Fraction": _fraction,
    "numpy.generic": _numpy_scalar,
    "numpy.ndarray": _ndarray,
    "os._Environ": lambda *_: "<os.environ>",
    "pathlib.PurePath": _path,
    "re.Match": _match,
    "re.Pattern": _pattern,
    "unittest.NonCallableMock": _mock,
    "unittest.TestCase": _test_case,
    "uuid.UUID": _uuid,
}
