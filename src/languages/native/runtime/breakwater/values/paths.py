"""Steps into a value: fields, indexes, keys and sizes.

Debuggers cannot call `v.len()` or `m["a"]` unless the compiler happened to emit that function.
"""

from __future__ import annotations

from itertools import islice
from typing import Union

from ..model import RequestError, Value
from .literals import quote
from .reader import Reader
from .shapes import Items, Pointer, Record, Text

#: A value in the program, or an answer that was worked out here.
Operand = Union[Value, int, bool, str]

MAX_KEYS_SEARCHED = 20_000
VARIANT_TESTS = {"is_some": "Some", "is_none": "None", "is_ok": "Ok", "is_err": "Err"}


def member(reader: Reader, value: Value, name: str) -> Value | None:
    shape = reader.shape(value)
    if isinstance(shape, Pointer):
        shape = reader.shape(shape.target)
    return dict(shape.fields).get(name) if isinstance(shape, Record) else None


def call(reader: Reader, value: Value, name: str) -> Operand | None:
    shape = reader.shape(value)
    if isinstance(shape, Pointer):
        shape = reader.shape(shape.target)
    if isinstance(shape, Record):
        if name in VARIANT_TESTS and shape.label in VARIANT_TESTS.values():
            return shape.label == VARIANT_TESTS[name]
        holds = shape.label in ("Some", "Ok", "optional")
        return shape.fields[0][1] if holds and name in ("unwrap", "value") else None
    size = shape.size if isinstance(shape, Items) else shape.length if isinstance(shape, Text) else None
    if size is None:
        return None
    if name in ("len", "size", "length"):
        return size
    return size == 0 if name in ("empty", "is_empty") else None


def element(reader: Reader, value: Value, key: Operand) -> Value | None:
    # C lets a program index past an array's end, and finding that is often the point.
    if value.kind in ("array", "pointer") and not reader.is_rust:
        return None
    shape = reader.shape(value)
    if not isinstance(shape, Items):
        return None
    wanted = reader.line(key) if isinstance(key, Value) else quote(key) if isinstance(key, str) else str(key)
    if shape.braces == "{}":
        for found, item in islice(shape.entries(0), MAX_KEYS_SEARCHED):
            if found is None:
                return None
            if reader.line(found) == wanted:
                return item
        searched = "" if (shape.size or 0) <= MAX_KEYS_SEARCHED else f" among the first {MAX_KEYS_SEARCHED}"
        raise RequestError(f"There is no key {wanted}{searched}.")
    if not wanted.lstrip("-").isdigit():
        return None
    entry = next(shape.entries(int(wanted)), None) if int(wanted) >= 0 else None
    if entry is None:
        raise RequestError(f"Index {wanted} is out of range: the length is {shape.size}.")
    return entry[1]
