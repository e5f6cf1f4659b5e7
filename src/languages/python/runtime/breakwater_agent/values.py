"""Values as one bounded line, and their children."""

from __future__ import annotations

import types
from binascii import crc32
from itertools import islice
from typing import Any, Callable, Iterable
from unicodedata import is_normalized

from .channel import Message
from .errors import EXPRESSION_FILE
from .library_types import Verbatim, is_runners_own, library_type
from .shapes import BRACKETS, TEXTS, Entry, base_of, container_of, fields_of, has_own_repr, items_of, shown_fields

MESSAGE_CHARS = 2000
# For a failure's texts, which the worker cuts around what differs.
WHOLE_CHARS = 100_000
MAX_NESTING = 6

# Runs `repr`, or a function like it, on a value; gives None if that is too slow or fails.
GuardedRepr = Callable[[Callable[[Any], str], object], "str | None"]

_SCALARS = (type(None), bool, float, complex, range, type(Ellipsis))
# Modules whose reprs are short and run nothing of the program's.
_PLAIN_MODULES = {"datetime", "decimal", "fractions", "pathlib", "pathlib._local", "uuid"}


def error_text(error: BaseException) -> str:
    message = message_of(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def message_of(error: BaseException, room: int = MESSAGE_CHARS) -> str:
    try:
        if isinstance(error, SyntaxError) and error.filename == EXPRESSION_FILE:
            return str(error.msg)
        return _clip(str(error), room)
    except Exception:
        return "<its __str__ failed>"


def _clip(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room]}… ({len(text)} chars)"


class Renderer:
    """For one request."""

    def __init__(self, limits: dict[str, int], guarded_repr: GuardedRepr) -> None:
        self._limits = limits
        self._repr = guarded_repr
        self._nodes_left = limits["nodes"]

    def line(self, value: object, room: int | None = None) -> str:
        try:
            return self._line(value, room or self._limits["valueChars"], ())
        except Exception as error:  # Another thread may change a container meanwhile.
            return f"<{type(value).__name__}: not readable, {type(error).__name__}>"

    def logged(self, value: object) -> str:
        """Within a log message, a string has no quotes."""
        return value if type(value) is str and len(value) <= self._limits["textPage"] else self.line(value)

    def variable(self, name: str, value: object) -> Message:
        variable = {"name": name, "value": self.line(value), "type": type(value).__name__}
        return {**variable, "runner": True} if is_runners_own(value) else variable

    def opened(self, value: Any, depth: int, start: int, count: int | None) -> Message:
        """A value with `depth` levels of children, or a page of its text."""
        kind = type(value)
        text = base_of(kind, TEXTS)
        if text and not has_own_repr(kind):
            size = text.__len__(value)
            page = text.__getitem__(value, slice(start, start + (count or self._limits["textPage"])))
            return {"value": _literal(page), "type": kind.__name__, **({"total": size} if len(page) < size else {})}
        if depth == 0 and (listed := library_type(kind).listed):
            depth, count = 1, count or listed
        children = self._children(value, depth, start, count or self._limits["childPage"])
        return {
            "value": self.line(value, None if children else self._limits["textPage"] // 2),
            "type": kind.__name__,
            **children,
        }

    def _children(self, value: object, depth: int, start: int, count: int) -> Message:
        if depth <= 0 or self._nodes_left <= 0:
            return {}
        base, row = container_of(type(value)), library_type(type(value))
        if row.page:
            total, entries = row.page(value, start, start + count)
        elif base:
            total, page = base.__len__(value), list(islice(items_of(value, base), start, start + count))
            if base is dict:
                entries = [(self.line(key, 60), item) for key, item in page]
            else:
                entries = [(str(index), item) for index, item in enumerate(page, start)]
        else:
            fields = (row.fields or fields_of)(value)
            total, entries = len(fields), fields[start : start + count]
        if not total:
            return {}
        self._nodes_left -= len(entries)
        children = [
            {**self.variable(name, item), **self._children(item, depth - 1, 0, self._limits["nestedChildren"])}
            for name, item in entries
        ]
        return {"children": children, **({"total": total} if total > len(children) else {})}

    def _line(self, value: Any, room: int, around: tuple[int, ...]) -> str:
        kind = type(value)
        if kind is int:
            return _clip(repr(value), room) if value.bit_length() < 10_000 else f"<int of {value.bit_length()} bits>"
        if kind in _SCALARS:
            return repr(value)
        if kind in TEXTS:
            return _text(value, kind, room)
        if kind is types.FunctionType:
            return f"<function {value.__qualname__}>"
        if kind is types.MethodType:
            return f"<method {getattr(value.__func__, '__qualname__', '?')}>"
        if kind is Verbatim:
            return str(value.text)
        if kind in BRACKETS:
            return self._structure(value, kind, room, around)
        row = library_type(kind)
        if row.line or not row.fields and has_own_repr(kind):
            own = repr(value) if kind.__module__ in _PLAIN_MODULES else self._repr(row.line or repr, value)
            if own is not None:
                return _clip(" ".join(part.strip() for part in own.splitlines()) if len(own) < 100_000 else own, room)
        return self._structure(value, kind, room, around)

    def _structure(self, value: Any, kind: type, room: int, around: tuple[int, ...]) -> str:
        name = kind.__name__
        if text := base_of(kind, TEXTS):
            return _text(value, text, room)
        if issubclass(kind, int):
            return self._line(int.__add__(value, 0), room, around)
        base = container_of(kind)
        if id(value) in around:
            return f"{BRACKETS[base][0]}...{BRACKETS[base][1]}" if base else f"{name}(...)"
        around = (*around, id(value))
        if base is None:
            entries = [(f"{field}=", item) for field, item in (library_type(kind).fields or shown_fields)(value)]
            if issubclass(kind, BaseException):
                entries = [("", item) for item in vars(BaseException)["args"].__get__(value)] + entries
            if not entries:
                return f"<{name} object>"
            return f"{name}({self._list(entries, len(entries), room - len(name), around)[0]})"
        size = base.__len__(value)
        items = items_of(value, base)
        labelled = (
            ((f"{self._line(k, 40, around)}: ", v) for k, v in items) if base is dict else (("", v) for v in items)
        )
        inner, whole = self._list(labelled, size, room - 2, around)
        opening, closing = tuple(BRACKETS[base])
        if not whole:
            return f"{name}[{size}]" if inner == "…" else f"{name}[{size}] {opening}{inner}{closing}"
        literal = f"{opening}{inner}{',' if base is tuple and size == 1 else ''}{closing}"
        return literal if kind in (list, tuple, dict) or kind is set and size else f"{name}({literal if size else ''})"

    def _list(self, entries: Iterable[Entry], size: int, room: int, around: tuple[int, ...]) -> tuple[str, bool]:
        """As many entries as fit, and whether that is all. If not all do, half of the room gives the idea."""
        parts: list[str] = []
        left = room if len(around) <= MAX_NESTING else 0
        for label, item in entries if left > 0 else ():
            # The first of several may not take all the room.
            share = left - len(label) if len(parts) == size - 1 else min(left - len(label), room * 2 // 3)
            part = label + self._line(item, max(share, 12), around)
            left -= len(part) + 2
            if left < -20 or left < 0 and len(parts) < size - 1:
                break
            parts.append(part)
        if len(parts) == size:
            return ", ".join(parts), True
        while len(parts) > 3 and sum(map(len, parts)) + 2 * len(parts) > room // 2:
            parts.pop()
        return ", ".join([*parts, "…"]), False


def _text(value: Any, base: Any, room: int) -> str:
    size = base.__len__(value)
    if size <= room:
        return _literal(base.__getitem__(value, slice(None)))
    start = _literal(base.__getitem__(value, slice(max(room // 2, 12))))
    # The checksum tells apart bytes that differ only after the cut.
    return f"{start}… ({size} chars)" if base is str else f"{start}… ({size} bytes, CRC {crc32(value):08x})"


def _literal(text: object) -> str:
    """A letter with a separate accent would look the same as the accented letter."""
    return ascii(text) if type(text) is str and not is_normalized("NFC", text) else repr(text)
