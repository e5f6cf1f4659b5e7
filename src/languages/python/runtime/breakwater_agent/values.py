"""Values as one bounded line, and their children. Nothing here reads a property or trusts `isinstance`."""

from __future__ import annotations

import collections
import types
from itertools import islice
from typing import Any, Callable, Iterable, Iterator, Tuple

from .channel import Message

LINE_CHARS = 200
TEXT_PAGE = 2000
CHILD_PAGE = 50
NESTED_CHILDREN = 20
NODE_BUDGET = 1000
MAX_NESTING = 6

# Runs a value's own `__repr__`; gives None if that is too slow or fails.
GuardedRepr = Callable[[object], "str | None"]
Entry = Tuple[str, object]

_SCALARS = (type(None), bool, float, complex, range, type(Ellipsis))
_TEXTS = (str, bytes, bytearray)
_BRACKETS: dict[Any, str] = {
    dict: "{}",
    list: "[]",
    tuple: "()",
    set: "{}",
    frozenset: "{}",
    collections.deque: "[]",
    type({}.keys()): "[]",
    type({}.values()): "[]",
    type({}.items()): "[]",
}
# Modules whose reprs are short and run nothing of the program's.
_PLAIN_MODULES = {"datetime", "decimal", "fractions", "pathlib", "pathlib._local", "uuid"}
_FIELD_WISE_MODULES = {"builtins", "collections", "types"}
_mro = type.__dict__["__mro__"].__get__
_members = type.__dict__["__dict__"].__get__


def error_text(error: BaseException) -> str:
    message = message_of(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def message_of(error: BaseException) -> str:
    try:
        if isinstance(error, SyntaxError) and error.filename == "<expression>":
            return str(error.msg)
        return _clip(str(error), TEXT_PAGE)
    except Exception:
        return "<its __str__ failed>"


def _clip(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room]}… ({len(text)} chars)"


def _base(kind: type, bases: Iterable[Any]) -> Any:
    return next((base for base in bases if issubclass(kind, base)), None)


def _lookup(kind: type, name: str) -> tuple[type, Any]:
    return next(((owner, _members(owner)[name]) for owner in _mro(kind) if name in _members(owner)), (object, None))


def _has_own_repr(kind: type) -> bool:
    """False where the repr would only list the contents, without bound, or say nothing."""
    owner, method = _lookup(kind, "__repr__")
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    if code is not None and code.co_filename.startswith("<") and "__dataclass_fields__" in _members(owner):
        return False
    if issubclass(kind, tuple) and "_fields" in _members(owner):
        return code is None or "collections" not in code.co_filename
    return owner.__module__ not in _FIELD_WISE_MODULES or not (
        owner is object or issubclass(owner, (*_BRACKETS, *_TEXTS, int, BaseException, types.SimpleNamespace))
    )


def _fields(value: object) -> list[Entry]:
    kind = type(value)
    names = _lookup(kind, "_fields")[1]
    if issubclass(kind, tuple) and type(names) is tuple:
        return list(zip(names, tuple.__iter__(value)))  # type: ignore[arg-type]
    fields: list[Entry] = []
    for owner in _mro(kind):
        for name, member in list(_members(owner).items()) if "__slots__" in _members(owner) else ():
            if type(member) is types.MemberDescriptorType:
                try:
                    fields.append((name, member.__get__(value)))
                except AttributeError:
                    pass  # An empty slot.
    holder = _lookup(kind, "__dict__")[1]
    if type(holder) in (types.GetSetDescriptorType, types.MemberDescriptorType):
        fields += [(name, field) for name, field in list(holder.__get__(value).items()) if type(name) is str]
    return [(name, field) for name, field in fields if not name.startswith("__") or not name.endswith("__")]


def _shown_fields(value: object) -> list[Entry]:
    declared = _lookup(type(value), "__dataclass_fields__")[1] or {}
    return [(name, field) for name, field in _fields(value) if name not in declared or declared[name].repr]


def _container(kind: type) -> Any:
    return None if issubclass(kind, tuple) and _lookup(kind, "_fields")[1] else _base(kind, _BRACKETS)


def _items(value: Any, base: Any) -> Iterator[Any]:
    if base is not dict:
        return iter(base.__iter__(value))
    return iter((collections.OrderedDict if issubclass(type(value), collections.OrderedDict) else dict).items(value))


class Renderer:
    """For one request."""

    def __init__(self, guarded_repr: GuardedRepr) -> None:
        self._repr = guarded_repr
        self._nodes_left = NODE_BUDGET

    def line(self, value: object, room: int = LINE_CHARS) -> str:
        try:
            return self._line(value, room, ())
        except Exception as error:  # Another thread may change a container meanwhile.
            return f"<{type(value).__name__}: not readable, {type(error).__name__}>"

    def variable(self, name: str, value: object) -> Message:
        return {"name": name, "value": self.line(value), "type": type(value).__name__}

    def opened(self, value: Any, depth: int, start: int, count: int | None) -> Message:
        """A value with `depth` levels of children, or a page of its text."""
        kind = type(value)
        text = _base(kind, _TEXTS)
        if text and not _has_own_repr(kind):
            size = text.__len__(value)
            page = text.__getitem__(value, slice(start, start + (count or TEXT_PAGE)))
            return {"value": repr(page), "type": kind.__name__, **({"total": size} if len(page) < size else {})}
        children = self._children(value, depth, start, count or CHILD_PAGE)
        return {"value": self.line(value, LINE_CHARS if children else TEXT_PAGE // 2), "type": kind.__name__, **children}

    def _children(self, value: object, depth: int, start: int, count: int) -> Message:
        if depth <= 0 or self._nodes_left <= 0:
            return {}
        base = _container(type(value))
        if base:
            total, page = base.__len__(value), list(islice(_items(value, base), start, start + count))
            if base is dict:
                entries = [(self.line(key, 60), item) for key, item in page]
            else:
                entries = [(str(index), item) for index, item in enumerate(page, start)]
        else:
            fields = _fields(value)
            total, entries = len(fields), fields[start : start + count]
        if not total:
            return {}
        self._nodes_left -= len(entries)
        children = [{**self.variable(name, item), **self._children(item, depth - 1, 0, NESTED_CHILDREN)} for name, item in entries]
        return {"children": children, **({"total": total} if total > len(children) else {})}

    def _line(self, value: Any, room: int, around: tuple[int, ...]) -> str:
        kind = type(value)
        if kind is int:
            return _clip(repr(value), room) if value.bit_length() < 10_000 else f"<int of {value.bit_length()} bits>"
        if kind in _SCALARS:
            return repr(value)
        if kind in _TEXTS:
            return _text(value, kind, room)
        if kind is types.FunctionType:
            return f"<function {value.__qualname__}>"
        if kind is types.MethodType:
            return f"<method {getattr(value.__func__, '__qualname__', '?')}>"
        if kind not in _BRACKETS and _has_own_repr(kind):
            own = repr(value) if kind.__module__ in _PLAIN_MODULES else self._repr(value)
            if own is not None:
                return _clip(" ".join(part.strip() for part in own.splitlines()) if len(own) < 100_000 else own, room)
        return self._structure(value, kind, room, around)

    def _structure(self, value: Any, kind: type, room: int, around: tuple[int, ...]) -> str:
        name = kind.__name__
        if text := _base(kind, _TEXTS):
            return _text(value, text, room)
        if issubclass(kind, int):
            return self._line(int.__add__(value, 0), room, around)
        base = _container(kind)
        if id(value) in around:
            return f"{_BRACKETS[base][0]}...{_BRACKETS[base][1]}" if base else f"{name}(...)"
        around = (*around, id(value))
        if base is None:
            entries = [(f"{field}=", item) for field, item in _shown_fields(value)]
            if issubclass(kind, BaseException):
                entries = [("", item) for item in vars(BaseException)["args"].__get__(value)] + entries
            if not entries:
                return f"<{name} object>"
            return f"{name}({self._list(entries, len(entries), room - len(name), around)[0]})"
        size = base.__len__(value)
        items = _items(value, base)
        labelled = ((f"{self._line(k, 40, around)}: ", v) for k, v in items) if base is dict else (("", v) for v in items)
        inner, whole = self._list(labelled, size, room - 2, around)
        opening, closing = _BRACKETS[base]
        if not whole:
            return f"{name}[{size}]" if inner == "…" else f"{name}[{size}] {opening}{inner}{closing}"
        literal = f"{opening}{inner}{',' if base is tuple and size == 1 else ''}{closing}"
        return literal if kind in (list, tuple, dict) or kind is set and size else f"{name}({literal if size else ''})"

    def _list(self, entries: Iterable[Entry], size: int, room: int, around: tuple[int, ...]) -> tuple[str, bool]:
        """As many entries as fit, and whether that is all. If not all do, half of the room gives the idea."""
        parts: list[str] = []
        left = room if len(around) <= MAX_NESTING else 0
        for label, item in entries if left > 0 else ():
            # The first of several may not take all the room.
            share = left - len(label) if len(parts) == size - 1 else min(left - len(label), room * 2 // 3)
            part = label + self._line(item, max(share, 12), around)
            left -= len(part) + 2
            if left < -20 or left < 0 and len(parts) < size - 1:
                break
            parts.append(part)
        if len(parts) == size:
            return ", ".join(parts), True
        while len(parts) > 3 and sum(map(len, parts)) + 2 * len(parts) > room // 2:
            parts.pop()
        return ", ".join([*parts, "…"]), False


def _text(value: Any, base: Any, room: int) -> str:
    size = base.__len__(value)
    if size <= room:
        return str(base.__repr__(value))
    start = repr(base.__getitem__(value, slice(max(room // 2, 12))))
    return f"{start}… ({size} {'chars' if base is str else 'bytes'})"
