"""Looks into the program's objects without running any of its code: no getter, hook or metaclass."""

from __future__ import annotations

from collections import OrderedDict
from itertools import islice
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, Callable, Mapping
from weakref import ref

MISSING: Any = object()

class_name: Callable[[type], str] = type.__dict__["__name__"].__get__
bases_of: Callable[[type], tuple[type, ...]] = type.__dict__["__mro__"].__get__
namespace_of: Callable[[type], Mapping[str, Any]] = type.__dict__["__dict__"].__get__
_weak_reference_offset: Callable[[type], int] = type.__dict__["__weakrefoffset__"].__get__
_get = object.__getattribute__

# The built-in types whose own methods are safe to call on an instance of a subclass.
_BASES: tuple[type, ...] = (dict, list, set, bytearray, tuple, frozenset, str, bytes, int, float, type, ModuleType)
_MUTABLE_CONTAINERS = ("dict", "list", "set", "bytearray", "deque")
_SEQUENCES = ("list", "deque", "bytearray", "tuple", "str", "bytes")
_PLAIN = frozenset(map(id, (str, int, bool, float, bytes, type(None))))
_NO_FIELDS: dict[str, Any] = {}
_MAX_SCANNED_KEYS = 64


class Shape:
    """What a class says about its instances. It holds no reference to the class, which may be a temporary one."""

    def __init__(self, kind: type) -> None:
        bases = bases_of(kind)
        self.name = class_name(kind)
        # Such as `decimal.Decimal`, from the class itself up to `object`.
        self.lineage = [_full_name(base) for base in bases]
        self.base: Any = next((base for base in _BASES if issubclass(kind, base)), None)
        if "collections.deque" in self.lineage:
            # From Python 3.12 each import of `collections` makes its own.
            self.base = bases[self.lineage.index("collections.deque")]
        self.is_container = self.base is not None and self.base.__name__ in _MUTABLE_CONTAINERS
        self.is_sequence = self.base is not None and self.base.__name__ in _SEQUENCES
        self.is_subclass = kind is not self.base
        self.is_weakly_referable = _weak_reference_offset(kind) != 0
        native = (GetSetDescriptorType, MemberDescriptorType)
        self.has_dict = self.base is not type and type(inherited(kind, "__dict__")) in native
        self.slots = tuple(
            name
            for base in reversed(bases)
            for name, member in _slots(base)
            if inherited(kind, name) is member
        )
        self.reads_items_plainly = self.base is not None and any(
            inherited(kind, "__getitem__") is namespace_of(base).get("__getitem__") for base in (self.base, OrderedDict)
        )
        hashes_plainly = inherited(kind, "__hash__") is object.__hash__ or "enum.Enum" in self.lineage
        self.is_safe_key = id(kind) in _PLAIN or hashes_plainly and type(inherited(kind, "__eq__")) is type(object.__eq__)
        # Filled in by `values`.
        self.describe: Any = None
        self.can_change = False
        key = id(kind)
        self._watch = ref(kind, lambda _: _shapes.pop(key, None))


_shapes: dict[int, Shape] = {}
known_shape = _shapes.get


def shape_of(value: object) -> Shape:
    key = id(type(value))
    return known_shape(key) or _shapes.setdefault(key, Shape(type(value)))


def _full_name(kind: type) -> str:
    try:
        module = type.__dict__["__module__"].__get__(kind)
    except AttributeError:
        module = None
    return f"{module.partition('.')[0] if type(module) is str else ''}.{class_name(kind)}"


def _slots(kind: type) -> list[tuple[str, Any]]:
    """In the order of their declaration. The class itself has them sorted."""
    declared = namespace_of(kind).get("__slots__")
    if declared is None:
        return []
    order = {name: index for index, name in enumerate(declared)} if type(declared) in (tuple, list) else {}
    members = [pair for pair in list(namespace_of(kind).items()) if type(pair[1]) is MemberDescriptorType]
    return sorted(members, key=lambda pair: order.get(pair[0], len(order)))


def inherited(kind: type, name: str) -> Any:
    for base in bases_of(kind):
        found = namespace_of(base).get(name, MISSING)
        if found is not MISSING:
            return found
    return MISSING


def instance_dict(value: object, shape: Shape) -> dict[str, Any]:
    fields = _get(value, "__dict__") if shape.has_dict else None
    return fields if type(fields) is dict else _NO_FIELDS


def fields_of(value: object, shape: Shape, count: int) -> list[tuple[str, Any]]:
    fields = []
    for name in shape.slots:
        try:
            fields.append((name, _get(value, name)))
        except AttributeError:
            continue
    if shape.has_dict:
        fields += islice(instance_dict(value, shape).items(), count)
    return fields


def attribute(value: Any, name: str) -> tuple[Any, Any]:
    """The object or class that holds the attribute, and its value. That is MISSING if only a getter could tell."""
    shape = known_shape(id(type(value))) or shape_of(value)
    if name in shape.slots:
        try:
            return value, _get(value, name)
        except AttributeError:
            return value, MISSING
    if shape.has_dict:
        found = instance_dict(value, shape).get(name, MISSING)
        if found is not MISSING:
            return value, found
    for base in bases_of(value if shape.base is type else type(value)):
        found = namespace_of(base).get(name, MISSING)
        if found is MISSING:
            continue
        if inherited(type(found), "__get__") is MISSING:
            return base, found
        if shape.base is tuple and shape_of(found).name == "_tuplegetter":
            return value, found.__get__(value)
        break
    return value, MISSING


def is_safe_key(key: Any) -> bool:
    return all(map(is_safe_key, key)) if type(key) is tuple else shape_of(key).is_safe_key


def entry(container: Any, key: Any) -> tuple[Any, Any]:
    """The key, counted from the start if it is an index, and what the container itself holds there."""
    shape = shape_of(container)
    base = shape.base
    if base is dict:
        if is_safe_key(key):
            return key, dict.get(container, key, MISSING)
        pairs = list(islice(dict.items(container), _MAX_SCANNED_KEYS))
        return key, next((item for each, item in pairs if each is key), MISSING)
    if shape.is_sequence and type(key) is int:
        size = base.__len__(container)
        if -size <= key < size:
            return key % size, base.__getitem__(container, key)
    return key, MISSING


def fingerprint(container: Any, base: Any, count: int) -> int:
    """Changes when the size of a mutable container does, or one of its first items is replaced."""
    items = dict.values(container) if base is dict else base.__iter__(container)
    try:
        return hash((base.__len__(container), *map(id, islice(items, count))))
    except RecursionError:
        raise
    except RuntimeError:
        return 0  # Another thread has just changed it.
