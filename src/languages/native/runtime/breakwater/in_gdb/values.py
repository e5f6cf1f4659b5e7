from __future__ import annotations

import re
from itertools import count, islice
from typing import Iterator

import gdb

from ..model import Child, Container, Layout, ResultType, Value
from ..values.literals import single_precision

MAX_COUNTED = 2000
KINDS = {
    gdb.TYPE_CODE_INT: "int",
    gdb.TYPE_CODE_CHAR: "char",
    gdb.TYPE_CODE_BOOL: "bool",
    gdb.TYPE_CODE_PTR: "pointer",
    gdb.TYPE_CODE_ARRAY: "array",
    gdb.TYPE_CODE_STRUCT: "struct",
    gdb.TYPE_CODE_UNION: "struct",
    gdb.TYPE_CODE_VOID: "void",
}
_serial = count()


class GdbValue(Value):
    def __init__(self, value: gdb.Value, general: gdb.Type | None = None) -> None:
        """`general` is the type before GDB narrowed it to one variant of a Rust enum."""
        self._general = general
        self._declared = value.type
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            try:
                value = value.referenced_value()
            except gdb.error:
                pass  # It is optimised out, which `kind` says.
        self._value = value
        self._type = value.type.strip_typedefs().unqualified()
        self.canonical = self._type.name or str(self._type)
        self.size = (self._type if general is None else general).sizeof
        self.kind = "char" if self.canonical == "char" else KINDS.get(self._type.code, "other")
        # Asking reads the whole value, which an aggregate may be too large for.
        if self.kind not in ("struct", "array") or value.address is None:
            try:
                self.kind = "missing" if value.is_optimized_out else self.kind
            except gdb.error:
                pass  # Its memory cannot be read, which reading it will say.

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return str(self._declared)

    def address(self) -> int | None:
        return None if self._value.address is None else int(self._value.address)

    def text(self) -> str:
        if self._type.code == gdb.TYPE_CODE_FLT and self.size == 8:
            return repr(float(self._value))
        if self._type.code == gdb.TYPE_CODE_FLT and self.size == 4:
            return single_precision(float(self._value))
        text = self._value.format_string(raw=True)
        return re.sub(r"\w+::", "", text) if self._type.code == gdb.TYPE_CODE_ENUM else text

    def integer(self) -> int:
        return int(self._value)

    def fields(self) -> list[Child]:
        children: list[Child] = []
        for field in self._type.fields():
            if field.artificial or not hasattr(field, "bitpos"):
                continue
            child = GdbValue(self._value[field])
            if field.name and not field.is_base_class:
                children.append((field.name, child))
            elif child.kind == "struct":
                children += child.fields()
        return children

    def variant(self) -> Child | None:
        # GDB resolves an enum's type to the one variant that the value has.
        fields = self.fields()
        if len(fields) == 1 and fields[0][1].canonical == f"{self.canonical}::{fields[0][0]}":
            return fields[0]
        return None

    def target(self) -> Value | None:
        target = self._type.target()
        if self.kind == "array":
            return value_at(target, self.address() or 0)
        if target.strip_typedefs().code in (gdb.TYPE_CODE_VOID, gdb.TYPE_CODE_FUNC):
            return None
        return value_at(target, self.integer())

    def at(self, address: int) -> Value:
        return value_at(self._value.type if self._general is None else self._general, address)

    def argument_at(self, index: int, address: int) -> Value:
        try:
            return value_at(self._type.template_argument(index), address)
        except RuntimeError:
            raise LookupError(self.canonical) from None

    def container(self) -> Container | None:
        printer = gdb.default_visualizer(self._value)
        if not hasattr(printer, "children"):
            return None
        is_map = hasattr(printer, "display_hint") and printer.display_hint() == "map"

        def entries() -> Iterator[tuple[Value | None, Value]]:
            values = (GdbValue(gdb.Value(value)) for _, value in printer.children())
            return zip(values, values) if is_map else ((None, value) for value in values)

        title = printer.to_string()
        stated = re.search(r"(?:with|of length) (-?\d+)", title) if isinstance(title, str) else None
        if stated:
            return Container(int(stated.group(1)), entries)
        size = sum(1 for _ in islice(printer.children(), MAX_COUNTED))
        return Container(size if size < MAX_COUNTED else None, entries)

    def expression(self) -> str:
        name, address = f"breakwater{next(_serial) % 64}", self._value.address
        gdb.set_convenience_variable(name, self._value if address is None else address)
        return f"${name}" if address is None else f"(*${name})"


def result_type(type: gdb.Type) -> ResultType:
    kind = KINDS.get(type.strip_typedefs().code)
    return ResultType(
        0 if kind == "void" else type.sizeof,
        kind in ("struct", "array"),
        lambda: _layout(type),
        lambda data: GdbValue(gdb.Value(data, type)),
        lambda address: value_at(type, address),
    )


def _layout(declared: gdb.Type) -> Layout:
    type = declared.strip_typedefs()
    size = type.sizeof or 0
    if type.code in (gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_COMPLEX):
        element = _layout(type.target())
        return Layout("array", size, [(offset, element) for offset in range(0, size, element.size or 1)])
    if type.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        return Layout("float" if type.code == gdb.TYPE_CODE_FLT else "integer", size)
    fields = [field for field in type.fields() if getattr(field, "bitpos", None) is not None]
    # A bit field counts as the byte that it begins in.
    parts = [(each.bitpos // 8, Layout("integer", 1) if each.bitsize else _layout(each.type)) for each in fields]
    if type.dynamic and fields and fields[0].artificial:
        return Layout("variants", size, parts[1:], (parts[0][0], parts[0][1].size))
    return Layout("struct" if type.code == gdb.TYPE_CODE_STRUCT else "union", size, parts)


def value_at(type: gdb.Type, address: int) -> Value:
    return GdbValue(gdb.Value(address).cast(type.pointer()).dereference(), type)
