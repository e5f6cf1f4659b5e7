"""What a value means, as opposed to how it is laid out."""

from __future__ import annotations

import time
from itertools import islice
from typing import Callable, Iterator, NamedTuple, Optional, Tuple, TypeVar, Union

from ..model import Child, Debugger, RequestError, Value

T = TypeVar("T")
Entry = Tuple[Optional[Value], Value]

#: More elements than any process holds: a larger size is left-over memory.
MAX_PLAUSIBLE = 1 << 36


class Invalid(Exception):
    """A container's own fields contradict each other."""

    def __str__(self) -> str:
        return "The container is not initialised, or was freed."


class Leaf(NamedTuple):
    text: str


class Text(NamedTuple):
    address: int
    #: None if it ends at a zero byte.
    length: int | None
    #: The rest of an array, from its first zero byte, unless that is all zeros.
    tail: bytes = b""


class Items(NamedTuple):
    size: int | None
    #: From the given index on. Lazy, since the size may be huge.
    entries: Callable[[int], Iterator[Entry]]
    braces: str = "[]"


class Record(NamedTuple):
    label: str
    fields: list[Child]


class Pointer(NamedTuple):
    address: int
    target: Value


Shape = Union[Leaf, Text, Items, Record, Pointer]
#: One row of a language's table of types. With None, the value is shown as any other struct.
Reading = Callable[[Value, Debugger], Optional[Shape]]


def plausible(size: int, capacity: int = MAX_PLAUSIBLE) -> int:
    if not 0 <= size <= min(capacity, MAX_PLAUSIBLE):
        raise Invalid()
    return size


class Walk:
    #: By `time.monotonic`. Each request that reads values sets it.
    deadline = 0.0


def from_index(items: Iterator[T], start: int, size: int | None) -> Iterator[T]:
    """For a container that has to be walked from its beginning."""
    for index, item in enumerate(islice(items, size)):
        if index >= start:
            yield item
        elif time.monotonic() > Walk.deadline:
            message = f"It did not finish in time: only {index} items could be passed over. Raise timeout_ms."
            raise RequestError(message, "timeout")


def contiguous(first: Value, size: int) -> Items:
    address = first.address() or 0
    return Items(
        plausible(size),
        lambda start: ((None, first.at(address + index * first.size)) for index in range(start, size)),
    )


def search(value: Value, wanted: Callable[[str, Value], bool]) -> Value:
    """The shallowest field that fits. Libraries wrap their fields differently from version to version."""
    level = value.fields()
    while level:
        for name, child in level:
            if wanted(name, child):
                return child
        level = [inner for _, child in level if child.kind == "struct" for inner in child.fields()]
    raise LookupError(value.canonical)


def field(value: Value, name: str) -> Value:
    return search(value, lambda found, _: found == name)


def first_of_kind(value: Value, kind: str) -> Value:
    return value if value.kind == kind else search(value, lambda _, child: child.kind == kind)


def pointee(value: Value) -> Value:
    target = first_of_kind(value, "pointer").target()
    if target is None:
        raise LookupError(value.canonical)
    return target
