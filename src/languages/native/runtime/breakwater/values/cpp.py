"""C and C++ structs. libstdc++'s flat types are read directly; linked ones go through the debugger's formatters."""

from __future__ import annotations

import re
from itertools import islice

from ..model import Value
from .shapes import Invalid, Items, Leaf, Pointer, Record, Shape, Text
from .shapes import contiguous, field, first_of_kind, plausible, pointee


def shape(value: Value) -> Shape:
    match = re.match(r"std::(?:__\w+::)?(\w+)<\s*(\w*)", value.canonical)
    if match:
        try:
            known = _flat(value, *match.groups())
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


def _bare(pointer: Value) -> str:
    return hex(pointer.integer()) if pointer.integer() else "nullptr"


def _linked(value: Value, name: str) -> Shape | None:
    container = None if name == "pair" else value.container()
    if not container:
        return None
    size = container.size and plausible(container.size)
    braces = "{}" if name.endswith(("map", "set")) else "[]"
    return Items(size, lambda start: islice(container.entries(), start, size), braces)
