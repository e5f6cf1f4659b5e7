"""Rust's standard types. rustc's own formatters need the toolchain at hand, and trust any length they read."""

from __future__ import annotations

import re
from copy import copy
from typing import Iterator

from ..model import Debugger, Value
from .raw_pointers import mark_field
from .shapes import Entry, Invalid, Items, Leaf, Pointer, Reading, Record, Shape, Text
from .shapes import contiguous, field, first_of_kind, from_index, plausible, pointee

#: Types that stand for one of their fields.
WRAPPERS = {
    "Cell": "value",
    "RefCell": "value",
    "UnsafeCell": "value",
    "ManuallyDrop": "value",
    "Mutex": "data",
    "RwLock": "data",
    "Pin": "pointer",
}
#: The same for other crates, by the whole path.
CRATE_WRAPPERS = {"tokio::sync::mutex::Mutex": "c", "tokio::sync::rwlock::RwLock": "c"}
MAX_TREE_HEIGHT = 20


def short_name(value: Value) -> str:
    return value.canonical.partition("<")[0].rpartition("::")[2]


def is_standard(value: Value) -> bool:
    return value.canonical.startswith(("std::", "alloc::", "core::"))


def unwrap(value: Value) -> Value | None:
    """What a reference, a smart pointer or a cell holds."""
    if value.kind == "pointer":
        return value.target() if value.integer() and not value.is_raw else None
    held = CRATE_WRAPPERS.get(value.canonical.partition("<")[0])
    if held and value.kind == "struct":
        return field(value, held)
    if value.kind != "struct" or not is_standard(value):
        return None
    name = short_name(value)
    if name in ("Rc", "Arc"):
        return field(pointee(field(value, "ptr")), "value" if name == "Rc" else "data")
    if name in ("Ref", "RefMut"):
        return pointee(field(value, "value"))
    if name in ("NonNull", "AtomicPtr"):
        pointer = first_of_kind(value, "pointer") if name == "AtomicPtr" else field(value, "pointer")
        pointer.is_raw = True
        return pointer
    if name.startswith("Atomic") and name != "AtomicBool":
        return field(value, "value")
    return field(value, WRAPPERS[name]) if name in WRAPPERS else None


def shape(value: Value, debugger: Debugger) -> Shape:
    variant = value.variant()
    if variant:
        return Record(variant[0], _named(variant[1]))
    fields = _named(value)
    names = [name for name, _ in fields]
    if names == ["data_ptr", "length"]:
        data, length = fields[0][1], plausible(fields[1][1].integer())
        if value.canonical.startswith("*"):
            target = copy(value)
            target.canonical = re.sub(r"^\*\w+ ", "&", value.canonical)
            return Pointer(data.integer(), target)
        if re.search(r"(^&(mut )?|Box<)(str|[\w:]*::(Path|OsStr))\b", value.canonical):
            return Text(data.integer(), length)
        return contiguous(pointee(data), length)
    if names == ["pointer", "vtable"]:
        return Leaf(re.sub(r"\w+::", "", value.canonical))
    name = short_name(value)
    known = STANDARD_TYPES[name](value, debugger) if is_standard(value) and name in STANDARD_TYPES else None
    return known or Record("" if value.canonical.startswith("(") else name, fields)


def _named(value: Value) -> list[tuple[str, Value]]:
    return [(re.sub(r"^__(?=\d+$)", "", name), mark_field(name, child)) for name, child in value.fields()]


def _capacity(value: Value) -> int:
    return first_of_kind(field(value, "cap"), "int").integer()


def _length(value: Value) -> int:
    return plausible(field(value, "len").integer(), _capacity(value))


def _first_slot(value: Value) -> Value:
    return value.argument_at(0, first_of_kind(value, "pointer").integer())


def _string(value: Value, _: Debugger) -> Shape:
    return Text(first_of_kind(value, "pointer").integer(), _length(value))


def _c_string(value: Value, _: Debugger) -> Shape:
    """Its length counts the zero byte at the end."""
    return Text(first_of_kind(value, "pointer").integer(), plausible(field(value, "length").integer() - 1))


def _duration(value: Value, _: Debugger) -> Shape:
    seconds, nanoseconds = (first_of_kind(field(value, name), "int").integer() for name in ("secs", "nanos"))
    return Leaf(f"{seconds}.{nanoseconds:09}".rstrip("0").rstrip(".") + "s")


def _vec(value: Value, _: Debugger) -> Shape:
    first = _first_slot(value)
    return contiguous(first, _length(value) if first.size else field(value, "len").integer())


def _deque(value: Value, _: Debugger) -> Shape:
    first, size = _first_slot(value), _length(value)
    address, head, capacity = first.address() or 0, field(value, "head").integer(), _capacity(value)
    return Items(
        size,
        lambda start: (
            (None, first.at(address + (head + index) % capacity * first.size)) for index in range(start, size)
        ),
    )


def _hash_table(value: Value, debugger: Debugger) -> Shape:
    table = field(value, "table")
    buckets = field(table, "bucket_mask").integer() + 1
    if buckets & (buckets - 1):
        raise Invalid()
    size = plausible(field(table, "items").integer(), plausible(buckets))
    control = first_of_kind(field(table, "ctrl"), "pointer").integer()
    pair, is_set = table.argument_at(0, control), short_name(value) == "HashSet"

    def used() -> Iterator[int]:
        for base in range(0, buckets, 4096):
            tags = debugger.read(control + base, min(4096, buckets - base))
            yield from (base + offset for offset, tag in enumerate(tags) if tag < 0x80)

    def entries(start: int) -> Iterator[Entry]:
        # The buckets lie below the control bytes, in reverse.
        for index in from_index(used(), start, size):
            parts = pair.at(control - (index + 1) * pair.size).fields()
            yield (None, parts[0][1]) if is_set else (parts[0][1], parts[1][1])

    return Items(size, entries, "{}")


def _btree(value: Value, debugger: Debugger) -> Shape:
    is_set = short_name(value) == "BTreeSet"
    tree = field(value, "map") if is_set else value
    size = plausible(field(tree, "length").integer())

    def slot(node: Value, argument: int, index: int) -> Value:
        start = field(node, ("keys", "vals")[argument]).address() or 0
        first = tree.argument_at(argument, start)
        return first.at(start + index * first.size)

    def walk(node: Value, height: int) -> Iterator[tuple[Value, int]]:
        count = plausible(field(node, "len").integer(), 11)
        edges = (node.address() or 0) + node.size
        for index in range(count + 1):
            if height:
                yield from walk(node.at(debugger.word(edges + 8 * index)), height - 1)
            if index < count:
                yield node, index

    def entries(start: int) -> Iterator[Entry]:
        root = field(tree, "root").variant()
        if not size or not root:
            return
        height = plausible(field(root[1], "height").integer(), MAX_TREE_HEIGHT)
        for node, index in from_index(walk(pointee(field(root[1], "node")), height), start, size):
            yield (None, slot(node, 0, index)) if is_set else (slot(node, 0, index), slot(node, 1, index))

    return Items(size, entries, "{}")


#: By name, without the module.
STANDARD_TYPES: dict[str, Reading] = {
    **dict.fromkeys(("String", "PathBuf", "OsString"), _string),
    "AtomicBool": lambda value, _: Leaf("true" if field(value, "value").integer() else "false"),
    "CString": _c_string,
    "Duration": _duration,
    "BinaryHeap": lambda value, debugger: _vec(field(value, "data"), debugger),
    "Vec": _vec,
    "VecDeque": _deque,
    "HashMap": _hash_table,
    "HashSet": _hash_table,
    "BTreeMap": _btree,
    "BTreeSet": _btree,
}
