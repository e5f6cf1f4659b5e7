"""C and C++ structs. The libraries' simple layouts are read directly; the rest go through the debugger's formatters."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Iterator

from ..model import Debugger, Value
from . import cpp_nodes
from .shapes import Entry, Invalid, Items, Leaf, Pointer, Reading, Record, Shape, Text
from .shapes import contiguous, field, first_of_kind, from_index, plausible, pointee

DEQUE_BLOCK_BYTES = 512
HASH_TABLES = ("unordered_map", "unordered_set", "unordered_multimap", "unordered_multiset")


def shape(value: Value, debugger: Debugger) -> Shape:
    match = re.match(r"std::(?:__\w+::|filesystem::)*(\w+)", value.canonical)
    if match:
        name = match.group(1)
        known = _by_layout(value, name, debugger) or _by_formatter(value, name)
        if known:
            return known
    return Record("", [child for child in value.fields() if not child[0].startswith("_vptr")])


def _by_layout(value: Value, name: str, debugger: Debugger) -> Shape | None:
    for table in (STANDARD_TYPES, LIBCXX_TYPES):
        # A field is missing from another library's layout.
        with suppress(LookupError):
            return table[name](value, debugger)
    return None


def _holds(value: Value, element: str) -> bool:
    return bool(re.match(rf"[^<]*<\s*{element}\b", value.canonical))


def _string(data: str, length: str) -> Reading:
    def read(value: Value, _: Debugger) -> Shape | None:
        start, size = field(value, data), plausible(field(value, length).integer())
        return Text(start.integer(), size) if _holds(value, "char") else contiguous(pointee(start), size)

    return read


def _libcxx_string(value: Value, _: Debugger) -> Shape | None:
    """A short one is kept in the object itself. The order of the fields differs between processors."""
    short = field(value, "__s")
    if field(short, "__is_long_").integer():
        long = field(value, "__l")
        start, size = pointee(field(long, "__data_")), plausible(field(long, "__size_").integer())
    else:
        data = field(short, "__data_")
        start, size = data.target() or data, plausible(field(short, "__size_").integer(), data.size)
    return Text(start.address() or 0, size) if _holds(value, "char") else contiguous(start, size)


def _vector(begin: str, end: str, capacity: str) -> Reading:
    def read(value: Value, _: Debugger) -> Shape | None:
        if _holds(value, "bool"):
            return None
        start, finish, limit = (field(value, part) for part in (begin, end, capacity))
        first = pointee(start)
        size, rest = divmod(finish.integer() - start.integer(), first.size)
        if rest or finish.integer() > limit.integer():
            raise Invalid()
        return contiguous(first, size)

    return read


def _array(name: str) -> Reading:
    def read(value: Value, _: Debugger) -> Shape | None:
        elements = field(value, name)
        first = elements.target()
        return first and contiguous(first, elements.size // first.size)

    return read


def _smart_pointer(value: Value, _: Debugger) -> Shape:
    pointer = first_of_kind(value, "pointer")
    address, target = pointer.integer(), pointer.target()
    if address and target:
        return Pointer(address, target)
    return Leaf(hex(address) if address else "nullptr")


def _optional(engaged: str, content: str) -> Reading:
    def read(value: Value, _: Debugger) -> Shape:
        is_engaged = field(value, engaged).integer()
        return Record("optional", [("0", field(value, content))]) if is_engaged else Leaf("nullopt")

    return read


def _same_as(name: str) -> Reading:
    return lambda value, debugger: shape(field(value, name), debugger)


def _labelled(label: str, name: str) -> Reading:
    return lambda value, _: Record(label, [("0", field(value, name))])


def _deque(value: Value, debugger: Debugger) -> Shape:
    first = pointee(field(field(value, "_M_start"), "_M_cur"))
    per_block = max(DEQUE_BLOCK_BYTES // first.size, 1)

    def position(end: str) -> tuple[int, int]:
        """The address of its block's pointer, and its index in that block."""
        node, current, start = (field(field(value, end), part).integer() for part in ("_M_node", "_M_cur", "_M_first"))
        return node, plausible((current - start) // first.size, per_block)

    (node, skipped), (last_node, used) = position("_M_start"), position("_M_finish")
    size = plausible((last_node - node) // 8 * per_block + used - skipped)
    debugger.word(node)

    def entries(start: int) -> Iterator[Entry]:
        for index in range(start + skipped, size + skipped):
            yield None, first.at(debugger.word(node + index // per_block * 8) + index % per_block * first.size)

    return Items(size, entries)


def _by_formatter(value: Value, name: str) -> Shape | None:
    container = None if name == "pair" else value.container()
    if not container:
        return None
    size = container.size and plausible(container.size)
    braces = "{}" if name.endswith(("map", "set")) else "[]"
    return Items(size, lambda start: from_index(container.entries(), start, size), braces)


#: By name, without `std::`. LLDB's formatters call a container empty when they cannot read GCC's debug information.
STANDARD_TYPES: dict[str, Reading] = {
    "basic_string": _string("_M_p", "_M_string_length"),
    "basic_string_view": _string("_M_str", "_M_len"),
    "path": _same_as("_M_pathname"),
    "vector": _vector("_M_start", "_M_finish", "_M_end_of_storage"),
    "array": _array("_M_elems"),
    "deque": _deque,
    "optional": _optional("_M_engaged", "_M_value"),
    "atomic": _labelled("atomic", "_M_i"),
    "list": cpp_nodes.linked_list,
    **dict.fromkeys(("unique_ptr", "shared_ptr", "weak_ptr"), _smart_pointer),
    **dict.fromkeys(("queue", "stack", "priority_queue"), _same_as("c")),
    **dict.fromkeys(("map", "set", "multimap", "multiset"), cpp_nodes.tree),
    **dict.fromkeys(HASH_TABLES, cpp_nodes.hash_table),
}

#: Where the layout of libc++, which macOS has, differs. LLDB's formatters read its other containers.
LIBCXX_TYPES: dict[str, Reading] = {
    "basic_string": _libcxx_string,
    "basic_string_view": _string("__data_", "__size_"),
    "path": _same_as("__pn_"),
    # Its capacity's field changes from version to version.
    "vector": _vector("__begin_", "__end_", "__end_"),
    "array": _array("__elems_"),
    "optional": _optional("__engaged_", "__val_"),
    "atomic": _labelled("atomic", "__a_value"),
    **dict.fromkeys(HASH_TABLES, cpp_nodes.libcxx_hash_table),
}
