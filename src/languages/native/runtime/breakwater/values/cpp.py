"""C and C++ structs. libstdc++'s simple layouts are read directly; the rest go through the debugger's formatters."""

from __future__ import annotations

import re
from typing import Iterator

from ..model import Debugger, Value
from . import cpp_nodes
from .shapes import Entry, Invalid, Items, Leaf, Pointer, Record, Shape, Text
from .shapes import contiguous, field, first_of_kind, from_index, plausible, pointee

DEQUE_BLOCK_BYTES = 512


def shape(value: Value, debugger: Debugger) -> Shape:
    match = re.match(r"std::(?:__\w+::)?(\w+)<\s*(\w*)", value.canonical)
    if match:
        try:
            name, argument = match.groups()
            known = _chained(value, name, debugger) or _flat(value, name, argument)
        except LookupError:
            known = None  # Another standard library's layout.
        known = known or _linked(value, match.group(1))
        if known:
            return known
    return Record("", [child for child in value.fields() if not child[0].startswith("_vptr")])


def _flat(value: Value, name: str, argument: str) -> Shape | None:
    if name == "basic_string" and argument == "char":
        return Text(field(value, "_M_p").integer(), plausible(field(value, "_M_string_length").integer()))
    if name == "basic_string_view" and argument == "char":
        return Text(field(value, "_M_str").integer(), plausible(field(value, "_M_len").integer()))
    if name == "vector" and argument != "bool":
        start, finish, end = (field(value, part) for part in ("_M_start", "_M_finish", "_M_end_of_storage"))
        first = pointee(start)
        size, rest = divmod(finish.integer() - start.integer(), first.size)
        if rest or finish.integer() > end.integer():
            raise Invalid()
        return contiguous(first, size)
    if name == "array":
        elements = field(value, "_M_elems")
        first = elements.target()
        return first and contiguous(first, elements.size // first.size)
    if name in ("unique_ptr", "shared_ptr", "weak_ptr"):
        pointer = first_of_kind(value, "pointer")
        target = pointer.target()
        return Pointer(pointer.integer(), target) if pointer.integer() and target else Leaf(_bare(pointer))
    if name == "optional":
        engaged = field(value, "_M_engaged").integer()
        return Record("optional", [("0", field(value, "_M_value"))]) if engaged else Leaf("nullopt")
    return None


def _chained(value: Value, name: str, debugger: Debugger) -> Shape | None:
    """LLDB's formatters call these empty when they cannot read them, as happens with GCC's debug information."""
    if name in ("queue", "stack", "priority_queue"):
        return shape(field(value, "c"), debugger)
    if name == "deque":
        return _deque(value, debugger)
    return cpp_nodes.shape(value, name, debugger)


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


def _bare(pointer: Value) -> str:
    return hex(pointer.integer()) if pointer.integer() else "nullptr"


def _linked(value: Value, name: str) -> Shape | None:
    container = None if name == "pair" else value.container()
    if not container:
        return None
    size = container.size and plausible(container.size)
    braces = "{}" if name.endswith(("map", "set")) else "[]"
    return Items(size, lambda start: from_index(container.entries(), start, size), braces)
