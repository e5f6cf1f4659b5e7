from __future__ import annotations

import re
from itertools import count
from typing import Iterator

import lldb

from ..model import Child, Container, Layout, RequestError, ResultType, Value
from ..names import without_generics
from ..values.literals import single_precision

MAX_COUNTED = 2000
LOW_BITS = 0xFFFFFFFF
#: Rust keeps the other variants of an enum around a `Vec` or a `String` in capacities from here on.
CAPACITY_NICHE = 1 << 63


class LldbValue(Value):
    def __init__(self, value: lldb.SBValue) -> None:
        self._declared = value.GetType()
        if self._declared.IsReferenceType() and value.GetError().Success():
            address = value.GetNonSyntheticValue().GetData().GetAddress(lldb.SBError(), 0)
            value = value.CreateValueFromAddress("value", address, self._declared.GetDereferencedType())
        self._value = value.GetNonSyntheticValue()
        self._type = self._value.GetType().GetCanonicalType().GetUnqualifiedType()
        self.canonical = self._type.GetName() or ""
        self.size = self._type.GetByteSize()
        self.kind = _kind(self._type)
        if self.address() is None and re.search("not available|optimi", self._value.GetError().GetCString() or ""):
            self.kind = "missing"

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return str(self._declared.GetDisplayTypeName() or "void")

    def address(self) -> int | None:
        address = self._value.GetLoadAddress()
        return None if address == lldb.LLDB_INVALID_ADDRESS else int(address)

    def text(self) -> str:
        text = self._value.GetValue()
        if text is None:
            raise RequestError(self._value.GetError().GetCString() or "It cannot be read.")
        if self._type.GetTypeFlags() & lldb.eTypeIsFloat and self.size <= 8:
            number = float(text)
            return repr(number) if self.size == 8 else single_precision(number)
        return str(text)

    def integer(self) -> int:
        if self.size > 8:
            return int(self.text())
        error = lldb.SBError()
        signed = self._type.GetTypeFlags() & lldb.eTypeIsSigned
        number = self._value.GetValueAsSigned(error) if signed else self._value.GetValueAsUnsigned(error)
        if error.Fail():
            raise RequestError(self._value.GetError().GetCString() or error.GetCString())
        return int(number)

    def fields(self) -> list[Child]:
        children: list[Child] = []
        bases = {base.GetName() for base in self._type.get_bases_array()}
        for index in range(self._value.GetNumChildren()):
            raw = self._value.GetChildAtIndex(index, lldb.eNoDynamicValues, False)
            name, child = raw.GetName(), LldbValue(raw)
            if name and name not in bases:
                children.append((name, child))
            elif child.kind == "struct":
                children += child.fields()
        return children

    def variant(self) -> Child | None:
        """LLDB 19 shows an enum as a union of `$variant$N`, with N cut to 32 bits, and a default `$variant$`."""
        union = self._value.GetChildMemberWithName("$variants$")
        if not union.IsValid():
            return None
        tag_member, types = _enum_parts(union.GetType())
        variants = {name: self._part_at(0, type) for name, type in types.items()}
        chosen = variants.get("") or next(iter(variants.values()))
        if tag_member is not None:
            tag = LldbValue(self._part_at(*tag_member))
            number = tag.integer() % (1 << 8 * tag.size)
            niche = CAPACITY_NICHE if "" in variants and _is_capacity(chosen, tag.address()) else 0
            if "" not in variants or 0 <= number - niche <= LOW_BITS:
                chosen = variants.get(str(number & LOW_BITS), chosen)
        value = LldbValue(chosen)
        return without_generics(value.canonical).rpartition("::")[2], value

    def target(self) -> Value | None:
        if self.kind == "array":
            return self._of_type(self._type.GetArrayElementType(), self.address() or 0)
        pointee = self._type.GetPointeeType()
        if pointee.IsFunctionType() or _kind(pointee.GetCanonicalType()) == "void":
            return None
        return self._of_type(pointee, self.integer())

    def at(self, address: int) -> Value:
        return self._of_type(self._value.GetType(), address)

    def argument_at(self, index: int, address: int) -> Value:
        argument = self._type.GetTemplateArgumentType(index)
        if not argument.IsValid():
            raise LookupError(self.canonical)
        return self._of_type(argument, address)

    def container(self) -> Container | None:
        formatted = self._value.GetSyntheticValue()
        if not formatted.IsValid():
            return None
        size = formatted.GetNumChildren(MAX_COUNTED)
        is_map = re.match(r"[\w:]*map<", self.canonical)

        def entries() -> Iterator[tuple[Value | None, Value]]:
            for index in range(size) if size < MAX_COUNTED else count():
                child = formatted.GetChildAtIndex(index)
                if not child.IsValid():
                    if index < size:
                        raise LookupError(self.canonical)
                    return
                parts = dict(LldbValue(child).fields()) if is_map else {}
                yield (parts["first"], parts["second"]) if is_map else (None, LldbValue(child))

        return Container(size if size < MAX_COUNTED else None, entries)

    def expression(self) -> str:
        address = self.address()
        return self.text() if address is None else f"(*({self.canonical}*){address:#x})"

    def _part_at(self, offset: int, type: lldb.SBType) -> lldb.SBValue:
        address = self.address()
        if address is not None:
            return self._value.CreateValueFromAddress("value", address + offset, type)
        whole, data, size = self._value.GetData(), lldb.SBData(), type.GetByteSize()
        content = whole.ReadRawData(lldb.SBError(), offset, size) if size else b""
        data.SetDataWithOwnership(lldb.SBError(), content, whole.GetByteOrder(), whole.GetAddressByteSize())
        return self._value.CreateValueFromData("value", data, type)

    def _of_type(self, type: lldb.SBType, address: int) -> Value:
        return LldbValue(self._value.CreateValueFromAddress("value", address, type))


def result_type(target: lldb.SBTarget, function: lldb.SBType) -> ResultType:
    type = function.GetFunctionReturnType()
    kind = _kind(type.GetCanonicalType())

    def from_bytes(content: bytes) -> Value:
        data = lldb.SBData()
        data.SetDataWithOwnership(lldb.SBError(), content, target.GetByteOrder(), target.GetAddressByteSize())
        return LldbValue(target.CreateValueFromData("value", data, type))

    def at(address: int) -> Value:
        return LldbValue(target.CreateValueFromAddress("value", lldb.SBAddress(address, target), type))

    size = 0 if kind == "void" else type.GetByteSize()
    return ResultType(size, kind in ("struct", "array"), lambda: _layout(type), from_bytes, at)


def _layout(declared: lldb.SBType) -> Layout:
    type = declared.GetCanonicalType()
    size, kind = type.GetByteSize(), _kind(type)
    if kind == "array":
        element = _layout(type.GetArrayElementType())
        return Layout("array", size, [(offset, element) for offset in range(0, size, element.size or 1)])
    if kind != "struct":
        return Layout("float" if type.GetTypeFlags() & lldb.eTypeIsFloat else "integer", size)
    members = type.get_bases_array() + type.get_fields_array()
    if members and members[0].GetName() == "$variants$":
        tag, types = _enum_parts(members[0].GetType())
        variants = [(0, _layout(each)) for each in types.values()]
        return Layout("variants", size, variants, tag and (tag[0], tag[1].GetByteSize()))
    is_union = type.GetTypeClass() == lldb.eTypeClassUnion
    return Layout("union" if is_union else "struct", size, [_part(member) for member in members])


def _enum_parts(union: lldb.SBType) -> tuple[tuple[int, lldb.SBType] | None, dict[str, lldb.SBType]]:
    """The tag's offset and type, and each variant's type by its tag.

    LLDB 19 makes the tag a bit field as wide as its offset in bytes, and puts the variant after it. In truth, a
    variant begins where the enum does.
    """
    tag, types = None, {}
    for variant in union.get_fields_array():
        for part in variant.GetType().get_fields_array():
            if part.GetName() == "$discr$":
                tag = part.GetOffsetInBytes() + part.GetBitfieldSizeInBits(), part.GetType()
            else:
                types[variant.GetName()[len("$variant$") :]] = part.GetType()
    return tag, types


def _part(member: lldb.SBTypeMember) -> tuple[int, Layout]:
    """A bit field counts as the byte that it begins in."""
    return member.GetOffsetInBytes(), Layout("integer", 1) if member.IsBitfield() else _layout(member.GetType())


def _kind(type: lldb.SBType) -> str:
    flags, basic = type.GetTypeFlags(), type.GetBasicType()
    if not type.IsValid() or basic == lldb.eBasicTypeVoid:
        return "void"
    if flags & lldb.eTypeIsPointer:
        return "pointer"
    if flags & lldb.eTypeIsArray:
        return "array"
    if flags & (lldb.eTypeIsStructUnion | lldb.eTypeIsClass):
        return "struct"
    if basic == lldb.eBasicTypeBool:
        return "bool"
    if type.GetName() in ("char", "char32_t"):
        return "char"
    return "int" if flags & lldb.eTypeIsInteger and not flags & lldb.eTypeIsEnumeration else "other"


def _is_capacity(value: lldb.SBValue, address: int | None) -> bool:
    """Whether the field at this address, at any depth, is a `Vec`'s capacity."""
    start = value.GetLoadAddress()
    if address is None or not start <= address < start + value.GetByteSize() or value.TypeIsPointerType():
        return False
    return value.GetName() == "cap" or any(_is_capacity(child, address) for child in value.GetNonSyntheticValue())
