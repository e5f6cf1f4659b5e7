"""Text and numbers, written so that two that differ never look the same."""

from __future__ import annotations

import codecs
import struct

ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
#: Where `surrogateescape` puts the bytes that are not UTF-8.
STRAY_BYTES = range(0xDC80, 0xDD00)


def decode(data: bytes, is_cut: bool) -> str:
    """A cut may have split the last character, which is then left out."""
    return codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(data, final=not is_cut)


def quote(text: str) -> str:
    return '"' + "".join(ESCAPES.get(character) or _unless_byte(character) for character in text) + '"'


def _unless_byte(character: str) -> str:
    code = ord(character)
    return f"\\x{code & 0xFF:02x}" if code < 0x20 or code == 0x7F or code in STRAY_BYTES else character


def single_precision(number: float) -> str:
    """The fewest digits that give the same `float` again."""
    for digits in range(6, 10):
        rounded = float(f"{number:.{digits}g}")
        if abs(rounded) < 3.4028235e38 and struct.pack("f", rounded) == struct.pack("f", number):
            return repr(rounded)
    return repr(number)
