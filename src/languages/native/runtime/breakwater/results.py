"""What a call has returned, read on x86-64 at the instruction after it."""

from __future__ import annotations

import platform
from typing import Iterator, NamedTuple

from .model import Debugger, Frame, Layout, ResultType, Value
from .values.reader import Reader

NOT_READ = "<not read>"
WORD = 8
#: A larger result is returned in memory, with its address in `rax`.
MAX_BYTES_IN_REGISTERS = 2 * WORD
#: How far below the stack pointer a result is put together. That memory was the finished call's.
SCRATCH = 64


class Piece(NamedTuple):
    """The part of a result that one register holds."""

    offset: int
    size: int
    is_float: bool


class PendingResult:
    """Made while the call is under way."""

    def __init__(self, debugger: Debugger, frame: Frame, at_entry: bool) -> None:
        self._debugger = debugger
        self._type = frame.result_type() if platform.machine() == "x86_64" else None
        self._is_rust = frame.is_rust()
        self._is_c = (frame.place()[0] or "").endswith(".c")
        #: The first register, which holds either an argument or the place for the result.
        self._first: int | None = None
        self._first_may_be_argument = True
        if at_entry and self._type and self._type.is_aggregate and self._type.size <= MAX_BYTES_IN_REGISTERS:
            self._first = frame.register("rdi")
            self._first_may_be_argument = self._first in _argument_words(debugger, frame)

    def line(self, caller: Frame) -> str:
        type, reader = self._type, Reader(self._debugger, self._is_rust)
        if type is None:
            return NOT_READ
        if type.size == 0:
            return "()" if self._is_rust else "void"
        if type.size > MAX_BYTES_IN_REGISTERS:
            return reader.line(type.at(caller.register("rax"))) if type.is_aggregate else NOT_READ
        try:
            pieces = self._pieces(type, caller)
        except LookupError:
            return NOT_READ
        if pieces is None:
            return reader.line(type.at(caller.register("rax")))
        data = _from_registers(pieces, type.size, caller)
        return self._read_in_memory(type, data, caller) if type.is_aggregate else reader.line(type.from_bytes(data))

    def _pieces(self, type: ResultType, caller: Frame) -> list[Piece] | None:
        """None for a result in memory. Raises `LookupError` where it cannot be known."""
        layout = type.layout()
        if self._is_rust:
            return _rust_pieces(layout)
        if self._is_c or not type.is_aggregate:
            return _c_pieces(layout)
        # A class with a destructor or a copy constructor is returned in memory, and no debugger tells which have one.
        if self._first is not None and self._first != caller.register("rax"):
            return _c_pieces(layout)
        if self._first_may_be_argument:
            raise LookupError
        return None

    def _read_in_memory(self, type: ResultType, data: bytes, caller: Frame) -> str:
        """Arrays and enums are read by their address."""
        address = caller.register("sp") - SCRATCH
        before = self._debugger.read(address, len(data))
        self._debugger.write(address, data)
        try:
            return Reader(self._debugger, self._is_rust).line(type.at(address))
        finally:
            self._debugger.write(address, before)


def _argument_words(debugger: Debugger, frame: Frame) -> set[int]:
    """What each argument may have been passed as: its first bytes, or its address."""
    words: set[int] = set()
    for value in _arguments(frame):
        address = value.address()
        if address is not None:
            words |= {address, int.from_bytes(debugger.read_some(address, min(value.size, WORD)), "little")}
    return words


def _arguments(frame: Frame) -> Iterator[Value]:
    return (local.value for local in frame.locals() if local.is_argument)


def _from_registers(pieces: list[Piece], size: int, caller: Frame) -> bytes:
    registers = {False: iter(("rax", "rdx")), True: iter(("xmm0", "xmm1"))}
    data = bytearray(size)
    for offset, length, is_float in pieces:
        data[offset : offset + length] = caller.register(next(registers[is_float])).to_bytes(WORD, "little")[:length]
    return bytes(data)


def _scalars(layout: Layout, at: int = 0) -> Iterator[Piece]:
    if layout.kind in ("integer", "float"):
        yield Piece(at, layout.size, layout.kind == "float")
    for offset, part in layout.parts:
        yield from _scalars(part, at + offset)


def _c_pieces(layout: Layout) -> list[Piece]:
    """By the System V ABI: each word goes in a vector register if it holds only floats."""
    scalars = list(_scalars(layout))
    if any(each.is_float and each.size > WORD or each.offset % min(each.size, WORD) for each in scalars):
        raise LookupError  # A long double, or a packed struct.
    pieces = []
    for start in range(0, layout.size, WORD):
        within = [each for each in scalars if each.offset < start + WORD and each.offset + each.size > start]
        is_float = bool(within) and all(each.is_float for each in within)
        pieces.append(Piece(start, min(layout.size - start, WORD), is_float))
    return pieces


def _rust_pieces(layout: Layout) -> list[Piece] | None:
    """As rustc 1.95 does: one or two scalars get a register each, anything else that fits shares `rax`."""
    scalars = _rust_scalars(layout)
    if scalars is None:
        return [Piece(0, layout.size, False)] if layout.size <= WORD else None
    if scalars and scalars[0].size > WORD:
        return _c_pieces(layout)
    return scalars


def _rust_scalars(layout: Layout, at: int = 0) -> list[Piece] | None:
    """None unless rustc takes the type for at most two scalars."""
    if layout.size == 0:
        return []
    if layout.kind == "union":
        raise LookupError
    if layout.kind == "array":
        return None
    if layout.kind in ("integer", "float"):
        return list(_scalars(layout, at))
    parts = []
    for offset, part in layout.parts:
        scalars = _rust_scalars(part, at + offset)
        if scalars is None:
            return None
        if scalars:
            parts.append(scalars)
    if layout.kind == "variants" and layout.tag:
        return _enum_scalars(Piece(at + layout.tag[0], layout.tag[1], False), parts)
    together = sorted(scalar for scalars in parts for scalar in scalars)
    return together if len(together) <= 2 else None


def _enum_scalars(tag: Piece, payloads: list[list[Piece]]) -> list[Piece] | None:
    if not payloads:
        return [tag]
    if any(scalar.offset == tag.offset for scalars in payloads for scalar in scalars):
        # The tag is kept in values that one of the fields cannot have, as in `Option<&T>`.
        return payloads[0] if len(payloads) == 1 else None
    is_pair = len(payloads[0]) == 1 and all(scalars == payloads[0] for scalars in payloads)
    return [tag, *payloads[0]] if is_pair else None
