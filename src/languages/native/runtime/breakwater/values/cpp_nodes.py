"""The containers of linked nodes. The debuggers' formatters take minutes over a large one."""

from __future__ import annotations

import struct
from typing import Callable, Iterator

from ..model import Debugger, Value
from .shapes import Entry, Invalid, Items, Shape, field, first_of_kind, from_index, plausible, search

MAX_TREE_HEIGHT = 128
#: Where a node's element begins: after one link, two links, or a colour and three links.
HASHED_ELEMENT, LIST_ELEMENT, TREE_ELEMENT = 8, 16, 32


def linked_list(value: Value, debugger: Debugger) -> Shape:
    head = field(value, "_M_node")
    first, size = field(head, "_M_next").integer(), field(head, "_M_size").integer()
    return _items(value, size, value.argument_at(0, 0), LIST_ELEMENT, lambda: _chain(debugger, first))


def hash_table(value: Value, debugger: Debugger) -> Shape:
    table = field(value, "_M_h")
    first, size = field(table, "_M_nxt").integer(), field(table, "_M_element_count").integer()
    return _items(value, size, table.argument_at(1, 0), HASHED_ELEMENT, lambda: _chain(debugger, first))


def libcxx_hash_table(value: Value, debugger: Debugger) -> Shape:
    """LLDB's formatter gives copies, in which a short string has no address to be read from."""
    table = field(value, "__table_")
    first = field(table, "__next_").integer()
    size = first_of_kind(search(table, lambda name, _: name in ("__size_", "__p2_")), "int").integer()
    allocator = value.argument_at(4 if value.canonical.partition("<")[0].endswith("map") else 3, 0)
    # A link and the hash come before the element.
    return _items(value, size, allocator.argument_at(0, 0), LIST_ELEMENT, lambda: _chain(debugger, first))


def tree(value: Value, debugger: Debugger) -> Shape:
    nodes = field(value, "_M_t")
    root, size = field(nodes, "_M_parent").integer(), field(nodes, "_M_node_count").integer()
    return _items(value, size, nodes.argument_at(1, 0), TREE_ELEMENT, lambda: _in_order(debugger, root))


def _items(value: Value, size: int, element: Value, offset: int, nodes: Callable[[], Iterator[int]]) -> Shape:
    name = value.canonical.partition("<")[0]

    def entries(start: int) -> Iterator[Entry]:
        for node in from_index(nodes(), start, size):
            item = element.at(node + offset)
            yield (field(item, "first"), field(item, "second")) if name.endswith("map") else (None, item)

    return Items(plausible(size), entries, "[]" if name.endswith("list") else "{}")


def _chain(debugger: Debugger, node: int) -> Iterator[int]:
    while node:
        following = debugger.word(node)
        yield node
        node = following


def _in_order(debugger: Debugger, node: int) -> Iterator[int]:
    #: Each with its right child.
    above: list[tuple[int, int]] = []
    while node or above:
        while node:
            if len(above) > MAX_TREE_HEIGHT:
                raise Invalid()
            left, right = struct.unpack("<QQ", debugger.read(node + 16, 16))
            above.append((node, right))
            node = left
        visited, node = above.pop()
        yield visited
