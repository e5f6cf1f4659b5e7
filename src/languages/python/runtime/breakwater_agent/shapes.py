"""What a value holds, found without running any of its code: no property is read, and `isinstance` is not asked."""

from __future__ import annotations

import collections
import types
from typing import Any, Iterable, Iterator, Tuple

Entry = Tuple[str, object]

TEXTS = (str, bytes, bytearray)
BRACKETS: dict[Any, str] = {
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
_FIELD_WISE_MODULES = {"builtins", "collections", "types"}
_mro = type.__dict__["__mro__"].__get__
_module = type.__dict__["__module__"].__get__
_members = type.__dict__["__dict__"].__get__


def base_of(kind: type, bases: Iterable[Any]) -> Any:
    return next((base for base in bases if issubclass(kind, base)), None)


def _lookup(kind: type, name: str) -> tuple[type, Any]:
    return next(((owner, _members(owner)[name]) for owner in _mro(kind) if name in _members(owner)), (object, None))


def class_attribute(kind: type, name: str) -> Any:
    return _lookup(kind, name)[1]


def class_names(kind: type) -> list[str]:
    """Of the class and its bases, each with its top package alone, as in `numpy.ndarray`."""
    names = []
    for owner in _mro(kind):
        try:
            names.append(f"{str(_module(owner)).partition('.')[0]}.{owner.__name__}")
        except AttributeError:
            pass  # A class that was made where there is no `__name__` has no module.
    return names


def has_own_repr(kind: type) -> bool:
    """False where the repr would only list the contents, without bound, or say nothing."""
    owner, method = _lookup(kind, "__repr__")
    code = getattr(getattr(method, "__wrapped__", method), "__code__", None)
    if code is not None and code.co_filename.startswith("<") and "__dataclass_fields__" in _members(owner):
        return False
    if issubclass(kind, tuple) and "_fields" in _members(owner):
        return code is None or "collections" not in code.co_filename
    return owner.__module__ not in _FIELD_WISE_MODULES or not (
        owner is object or issubclass(owner, (*BRACKETS, *TEXTS, int, BaseException, types.SimpleNamespace))
    )


def fields_of(value: object) -> list[Entry]:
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


def shown_fields(value: object) -> list[Entry]:
    declared = _lookup(type(value), "__dataclass_fields__")[1] or {}
    return [(name, field) for name, field in fields_of(value) if name not in declared or declared[name].repr]


def container_of(kind: type) -> Any:
    return None if issubclass(kind, tuple) and _lookup(kind, "_fields")[1] else base_of(kind, BRACKETS)


def items_of(value: Any, base: Any) -> Iterator[Any]:
    if base is not dict:
        items: Iterator[Any] = base.__iter__(value)
        return items
    return iter((collections.OrderedDict if issubclass(type(value), collections.OrderedDict) else dict).items(value))
