"""Turns values into one line each, and into pages of children."""

from __future__ import annotations

import time
from itertools import islice
from typing import Iterable, Iterator

from ..model import Child, Debugger, Json, RequestError, Value
from . import cpp, rust
from .literals import decode, quote
from .shapes import Invalid, Items, Leaf, Pointer, Record, Shape, Text, Walk, contiguous

#: Filled by the handshake.
LIMITS: dict[str, int] = {}
#: What a line may run over by, for its last item, closing brackets and size.
LINE_SLACK = 40
READING_SECONDS = 3
LINE_PARTS = 20
LINE_TAIL = 8
MAX_NESTING = 4
MAX_C_STRING = 1 << 20
RUNNERS_OWN = ("testing::", "Catch::", "core::panicking::AssertKind")
OPTIMISED_OUT = "<optimized out>"
UNKNOWN_LENGTH = "<array of unknown length at {:#x}>"
UNREADABLE = "<unreadable: not initialised, or freed>"


class Reader:
    """One request's reading. Past its deadline it opens no more containers."""

    def __init__(self, debugger: Debugger, is_rust: bool, seconds: float = READING_SECONDS) -> None:
        self.debugger = debugger
        self.is_rust = is_rust
        self._deadline = Walk.deadline = time.monotonic() + seconds
        self._nodes_left = LIMITS["nodes"]

    def unwrap(self, value: Value) -> Value:
        for _ in range(8 if self.is_rust else 0):
            inner = rust.unwrap(value)
            if inner is None:
                break
            value = inner
        return value

    def shape(self, value: Value) -> Shape:
        value = self.unwrap(value)
        if value.kind == "struct":
            return rust.shape(value, self.debugger) if self.is_rust else cpp.shape(value, self.debugger)
        if value.kind == "array":
            return self._array(value)
        if value.kind == "pointer":
            return self._pointer(value)
        return Leaf(self._scalar(value))

    def line(self, value: Value, room: int | None = None, nesting: int = 0) -> str:
        room = LIMITS["valueChars"] - LINE_SLACK if room is None else room
        try:
            return self._format(self.shape(value), room, nesting)
        except Exception:
            return UNREADABLE

    def variable(self, name: str, value: Value) -> Json:
        variable = {"name": name, "value": self.line(value), "type": value.type_name[: LIMITS["valueChars"]]}
        return {**variable, "runner": True} if value.canonical.startswith(RUNNERS_OWN) else variable

    def open(self, value: Value, depth: int, start: int, count: int | None) -> Json:
        """The value with `depth` levels of children, or with a page of its text."""
        result: Json = {"value": self.line(value), "type": value.type_name[: LIMITS["valueChars"]]}
        if result["value"] == UNREADABLE:
            return result
        shape = self.shape(value)
        if not isinstance(shape, Text):
            return {**result, **self._children(value, depth, start, count or LIMITS["childPage"])}
        text, total = self.text(shape, start, count or LIMITS["textPage"])
        whole = start == 0 and total <= (count or LIMITS["textPage"])
        tail = self._tail(shape, LIMITS["textPage"]) if whole else ""
        return {**result, "value": quote(text) + tail, **({} if whole else {"total": total})}

    def text(self, shape: Text, start: int, count: int) -> tuple[str, int]:
        """A part of a string, and its whole length in bytes."""
        length = self._c_length(shape.address) if shape.length is None else shape.length
        count = min(count, length - start)
        if count <= 0:
            return "", length
        self.debugger.read(shape.address + length - 1, 1)
        return decode(self.debugger.read(shape.address + start, count), start + count < length), length

    def _tail(self, shape: Text, room: int) -> str:
        """What a `char` array holds after its first zero byte. It may be data, or left-over memory."""
        if not shape.tail:
            return ""
        return f" then {quote(decode(shape.tail[:room], False))}" + ("…" if len(shape.tail) > room else "")

    def _c_length(self, address: int) -> int:
        self.debugger.read(address, 1)
        for limit in (256, 16384, MAX_C_STRING):
            data = self.debugger.read_some(address, limit)
            if 0 in data:
                return data.index(0)
        return len(data)

    def _scalar(self, value: Value) -> str:
        if value.kind in ("missing", "void"):
            return OPTIMISED_OUT if value.kind == "missing" else "()" if self.is_rust else "void"
        if value.kind == "other":
            return value.text()
        number = value.integer()
        if value.kind == "bool":
            return {0: "false", 1: "true"}.get(number, str(number))
        if value.kind == "char" and self.is_rust and value.size == 4:
            return repr(chr(number))
        if value.kind == "char" and not self.is_rust and 32 <= number < 127:
            return f"{number} {chr(number)!r}"
        return str(number)

    def _is_character(self, value: Value) -> bool:
        return not self.is_rust and value.kind == "char" and value.size == 1

    def _array(self, value: Value) -> Shape:
        first, address = value.target(), value.address()
        if first is None or address is None:
            return Leaf(value.text()[: LIMITS["valueChars"]])
        if "[]" in value.canonical and not self.is_rust:
            return Text(address, None) if self._is_character(first) else Leaf(UNKNOWN_LENGTH.format(address))
        if self._is_character(first) and value.size:
            head = self.debugger.read(address, min(value.size, MAX_C_STRING))
            length = head.index(0) if 0 in head else value.size
            return Text(address, length, head[length:].rstrip(b"\0"))
        return contiguous(first, value.size // max(first.size, 1))

    def _pointer(self, value: Value) -> Shape:
        address, target = value.integer(), value.target()
        if address == 0:
            return Leaf("0x0")
        if target is None:
            symbol = self.debugger.symbol_at(address)
            return Leaf(f"{address:#x} <{symbol}>" if symbol else hex(address))
        if not self.debugger.read_some(address, 1):
            return Leaf(f"{address:#x} <invalid address>")
        return Text(address, None) if self._is_character(target) else Pointer(address, target)

    def _format(self, shape: Shape, room: int, nesting: int) -> str:
        if isinstance(shape, Leaf):
            return shape.text
        if isinstance(shape, Text):
            room = max(room, 20)
            text, length = self.text(shape, 0, room)
            return quote(text) + (f"… ({length} bytes)" if length > room else self._tail(shape, LINE_TAIL))
        if isinstance(shape, Pointer):
            # Following only the outermost pointer keeps lists and cycles short. In Rust, `Some` is often around it.
            is_followed = nesting <= (1 if self.is_rust else 0)
            inner = f" -> {self.line(shape.target, room - 18, nesting + 1)}" if is_followed else ""
            return f"{shape.address:#x}{inner}"
        if isinstance(shape, Record):
            return self._record(shape, room, nesting)
        parts = ((self._key(key, nesting, ": "), item) for key, item in shape.entries(0))
        body, whole = self._join(parts, room, nesting) if shape.size != 0 else ("", True)
        if body.startswith(UNREADABLE):
            raise Invalid()
        count = "" if whole else f" ({'many' if shape.size is None else shape.size} items)"
        return f"{shape.braces[0]}{body}{shape.braces[1]}{count}"

    def _record(self, shape: Record, room: int, nesting: int) -> str:
        if not shape.fields:
            return shape.label or ("()" if self.is_rust else "{}")
        positional = shape.fields[0][0] == "0"
        sign = ": " if self.is_rust else "="
        parts = (("" if positional else name + sign, value) for name, value in shape.fields)
        body, _ = self._join(parts, room - len(shape.label), nesting)
        if positional:
            return f"{shape.label}({body})"
        return f"{shape.label} {{ {body} }}" if self.is_rust else f"{{{body}}}"

    def _key(self, key: Value | None, nesting: int, suffix: str = "") -> str:
        return "" if key is None else self.line(key, 60, nesting + 1) + suffix

    def _join(self, parts: Iterable[Child], room: int, nesting: int) -> tuple[str, bool]:
        """As many as fit, and whether that was all."""
        shown: list[str] = []
        for prefix, value in parts:
            if room <= 0 or len(shown) == LINE_PARTS or nesting >= MAX_NESTING or time.monotonic() > self._deadline:
                return ", ".join([*shown, "…"]), False
            shown.append(prefix + self.line(value, room * 2 // 3, nesting + 1))
            room -= len(shown[-1]) + 2
        return ", ".join(shown), True

    def _members(self, value: Value, start: int) -> tuple[Iterator[Child], int | None]:
        shape = self.shape(value)
        if isinstance(shape, Pointer):
            if shape.target.kind in ("struct", "array"):
                return self._members(shape.target, start)
            shape = Record("", [("*", shape.target)])
        if isinstance(shape, Record):
            return iter(shape.fields[start:]), len(shape.fields)
        if isinstance(shape, Items):
            entries = enumerate(shape.entries(start), start)
            return ((f"[{self._key(key, 0) or index}]", item) for index, (key, item) in entries), shape.size
        return iter(()), 0

    def _children(self, value: Value, depth: int, start: int, count: int) -> Json:
        if depth == 0 or self._nodes_left <= 0:
            return {}
        children: list[Json] = []
        total: int | None = 0
        try:
            members, total = self._members(value, start)
            for name, child in islice(members, count):
                if children and time.monotonic() > self._deadline:
                    break
                self._nodes_left -= 1
                nested = self._children(child, depth - 1, 0, LIMITS["nestedChildren"])
                children.append({**self.variable(name, child), **nested})
        except Exception as error:
            # Otherwise the value's own line says that it is unreadable, or the total shows what is missing.
            if isinstance(error, RequestError) and error.kind == "timeout":
                raise
        if total == 0:
            return {}
        return {"children": children, **({"total": total} if total and total > len(children) else {})}
