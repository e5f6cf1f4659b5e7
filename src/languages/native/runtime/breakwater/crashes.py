"""The cause of a crash, read from memory alone, so that it serves for core dumps too."""

from __future__ import annotations

import platform
import re
from contextlib import suppress
from itertools import islice
from typing import Callable, Optional

from .model import Debugger, Frame, Json

Describe = Callable[[Debugger, Frame], Optional[Json]]

IS_ARM = platform.machine() in ("aarch64", "arm64")
ARGUMENTS = ("x0", "x1", "x2") if IS_ARM else ("rdi", "rsi", "rdx")
CALLEE_SAVED = [f"x{n}" for n in range(19, 29)] if IS_ARM else ["rbx", "rbp", "r12", "r13", "r14", "r15"]

MEANINGS = {
    "SIGSEGV": "invalid memory access",
    "SIGBUS": "bus error",
    "SIGFPE": "arithmetic error, such as an integer division by zero",
    "SIGILL": "illegal instruction",
    "SIGABRT": "the program aborted",
    "SIGSYS": "forbidden system call",
    "SIGTRAP": "the program raised it, or hit a trap instruction, and has no handler for it",
}
PAGE = 4096
MAX_MESSAGE = 100_000
#: How far from the stack pointer a fault still counts as running off the stack's end.
STACK_REACH = 65536

# The Itanium C++ ABI's exception header, as offsets from the unwinder's part of it.
GNU_EXCEPTION, CLANG_EXCEPTION = b"++CCUNG", b"++CGNLC"
TYPE_INFO, THROWN_OBJECT = -80, 32
NESTED_EXCEPTION = "St16nested_exception"
#: The class in which `throw_with_nested` wraps what it is given.
NESTING = re.compile(r"std::(?:\w+::)?(?:_Nested_exception|__nested)<(.+?) ?>")
MAX_CAUSES = 20


def of_signal(debugger: Debugger, thread: int, signal: str) -> Json:
    top = debugger.top(thread)
    message = MEANINGS.get(signal, "the program was ended by this signal")
    if signal == "SIGABRT":
        thrown = _uncaught(debugger, top)
        if thrown:
            return thrown
        message = _abort_message(debugger) or message
    address = debugger.fault_address(thread) if signal in ("SIGSEGV", "SIGBUS") else None
    if address is not None:
        if abs(address - top.register("sp")) < STACK_REACH:
            message = "stack overflow"
        elif address < PAGE:
            message = f"{message} at {address:#x} (a null pointer, or one far out of range)"
        else:
            message = f"{message} at {address:#x}"
    return {"type": signal, "message": message}


def of_panic(debugger: Debugger, frame: Frame) -> Json | None:
    """At `rust_panic`, whose first argument holds the message as a `String` or a `&str`."""
    if any("resume_unwind" in caller.function() for caller in islice(frame.outwards(), 3)):
        return None  # A panic that was already reported, on its way up.
    payload = frame.register(ARGUMENTS[0])
    first, second, third = (debugger.word(payload + 8 * index) for index in range(3))
    # The standard library has no types in its debug information, so the layout is told by what fits.
    for address, length, capacity in ((second, third, first), (first, second, second)):
        if 0 < length <= capacity < 1 << 24:
            text = debugger.read_some(address, min(length, MAX_MESSAGE))
            if text and 0 not in text:
                return {"type": "panic", "message": text.decode(errors="replace")}
    return {"type": "panic", "message": "see the output"}


def of_throw(debugger: Debugger, frame: Frame) -> Json:
    """At `__cxa_throw`."""
    return _thrown(debugger, frame.register(ARGUMENTS[0]), frame.register(ARGUMENTS[1]))


def of_header(debugger: Debugger, header: int) -> Json:
    """Of the unwinder's header of a C++ exception. `rethrow_exception` makes a second, which points to the object."""
    tag = debugger.read(header, 8)
    first_at = TYPE_INFO - 8 if tag[1:] == CLANG_EXCEPTION else TYPE_INFO
    thrown = debugger.word(header + first_at) if tag[0] else header + THROWN_OBJECT
    return _thrown(debugger, thrown, debugger.word(thrown - THROWN_OBJECT + TYPE_INFO))


def _abort_message(debugger: Debugger) -> str:
    """glibc keeps the text of a failed assertion or heap check for debuggers, after a 4-byte size."""
    symbol = debugger.address_of("__abort_msg")
    record = debugger.word(symbol) if symbol else 0
    text = debugger.c_string(record + 4).strip() if record else ""
    return re.sub(r"^.*?: (?=Assertion )", "", text)


def _uncaught(debugger: Debugger, top: Frame) -> Json | None:
    """The runtime's frames above `terminate` still hold the exception's address in a register."""
    for frame in islice(top.outwards(), 16):
        if not re.search(r"__cxa_|rethrow_exception|terminate|_Unwind_", frame.function()):
            continue
        for register in CALLEE_SAVED:
            try:
                value = frame.register(register)
            except Exception:
                continue
            for header in (value, value - TYPE_INFO, value - THROWN_OBJECT):
                tag = debugger.read_some(header, 8) if header > PAGE else b""
                if tag[1:] in (GNU_EXCEPTION, CLANG_EXCEPTION):
                    return of_header(debugger, header)
    return None


def _thrown(debugger: Debugger, thrown: int, type_info: int) -> Json:
    exception, causes = _describe(debugger, thrown, type_info), []
    with suppress(Exception):
        while len(causes) < MAX_CAUSES:
            nested = _nested_part(debugger, thrown, type_info)
            thrown = debugger.word(nested + 8) if nested else 0
            if not thrown:
                break
            type_info = debugger.word(thrown - THROWN_OBJECT + TYPE_INFO)
            causes.append(_describe(debugger, thrown, type_info))
    return {**exception, "causes": causes} if causes else exception


def _nested_part(debugger: Debugger, part: int, type_info: int) -> int | None:
    """Where an object's `std::nested_exception` lies, by the bases that its type's record lists."""
    if debugger.c_string(debugger.word(type_info + 8)) == NESTED_EXCEPTION:
        return part
    kind = debugger.c_string(debugger.word(debugger.word(debugger.word(type_info) - 8) + 8))
    if "__si_class_type_info" in kind:
        return _nested_part(debugger, part, debugger.word(type_info + 16))
    count = debugger.word(type_info + 16) >> 32 if "__vmi_class_type_info" in kind else 0
    for base in range(type_info + 24, type_info + 24 + 16 * count, 16):
        flags = int.from_bytes(debugger.read(base + 8, 8), "little", signed=True)
        # A virtual base's offset is in the vtable.
        offset = debugger.word(debugger.word(part) + (flags >> 8)) if flags & 1 else flags >> 8
        found = _nested_part(debugger, part + offset, debugger.word(base))
        if found:
            return found
    return None


def _describe(debugger: Debugger, thrown: int, type_info: int) -> Json:
    mangled = debugger.word(type_info + 8)
    # The record may be a copy in the program, under a versioned symbol that LLDB does not demangle.
    symbols = f"{debugger.symbol_at(type_info)}\n{debugger.symbol_at(mangled)}"
    match = re.search(r"^typeinfo (?:name )?for ([^@\n]+)", symbols, re.MULTILINE)
    name = match.group(1) if match else debugger.c_string(mangled)
    wrapped = NESTING.fullmatch(name)
    return {"type": wrapped[1] if wrapped else name, "message": _what(debugger, thrown, name) or "thrown"}


def _what(debugger: Debugger, thrown: int, name: str) -> str:
    if name == "int":
        return str(int.from_bytes(debugger.read(thrown, 4), "little", signed=True))
    if name == "char const*" or "basic_string<char" in name:
        return debugger.c_string(debugger.word(thrown))
    slot = debugger.read_some(debugger.word(thrown) + 16, 8)
    what = debugger.symbol_at(int.from_bytes(slot, "little")) if slot else ""
    # These keep their message just after the vtable pointer. Any other `what` would have to be run.
    return debugger.c_string(debugger.word(thrown + 8)) if re.match(r"std::(runtime|logic)_error::what", what) else ""
