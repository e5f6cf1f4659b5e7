"""Rust's `const` and C's `#define`, which debug information leaves out. One that is plain is read from the source."""

from __future__ import annotations

import re
from functools import lru_cache

from .source_files import crate_text, text_of, with_headers

TOKEN = re.compile(r"""\s*(?:("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)')|(\d[\w.]*)|([A-Za-z_]\w*)|(<<|>>|[-+*/%|&()]))""")
COMMENT = re.compile(r'\s*(?:/\*[^"]*\*/|//[^"]*)$')
RUST_SUFFIX = re.compile(r"[iu](?:\d+|size)$")
MAX_DEPTH = 8


@lru_cache(maxsize=None)
def spelled_out(file: str, name: str, depth: int = 0) -> str | None:
    """Only of literals, arithmetic and other such constants."""
    is_rust = file.endswith(".rs")
    rest = _rust_const(file, name) if is_rust else _macro(file, name)
    if not rest or depth == MAX_DEPTH:
        return None
    parts = []
    while rest:
        token = TOKEN.match(rest)
        if token is None:
            return None
        quoted, number, other, sign = token.groups()
        part = spelled_out(file, other, depth + 1) if other else quoted or sign or _number(number, is_rust)
        if part is None:
            return None
        parts.append(part)
        rest = rest[token.end() :]
    text = " ".join(parts)
    return _worked_out(text) if is_rust and len(parts) > 1 else text


def _worked_out(arithmetic: str) -> str | None:
    """A debugger would work in 32 bits. Python rounds a negative quotient otherwise than Rust."""
    is_whole = "." not in arithmetic
    if re.search("[\"']", arithmetic) or (is_whole and "-" in arithmetic and re.search("[/%]", arithmetic)):
        return None
    try:
        return repr(eval(arithmetic.replace("/", "//") if is_whole else arithmetic, {"__builtins__": {}}))
    except (SyntaxError, ArithmeticError, TypeError):
        return None


def _number(text: str, is_rust: bool) -> str:
    return RUST_SUFFIX.sub("", text.replace("_", "")) if is_rust else text


def _rust_const(file: str, name: str) -> str | None:
    pattern = re.compile(rf"\bconst\s+{name}\s*:[^=;]+=\s*([^;]+);")
    found = pattern.findall(text_of(file)) or pattern.findall(crate_text(file))
    return found[0].strip() if len(found) == 1 else None


def _macro(file: str, name: str) -> str | None:
    """None if the compiler had a choice."""
    text = with_headers(file)
    found = re.findall(rf"^[ \t]*#[ \t]*define[ \t]+{name}[ \t]+(.*)", text, re.M)
    if len(found) != 1 or re.search(rf"\b(?:ifndef|undef|defined)[\s(]+{name}\b", text):
        return None
    return COMMENT.sub("", found[0]).strip()


@lru_cache(maxsize=None)
def is_variant_name(file: str, name: str) -> bool:
    """A misspelt name, or a constant's, must not just compare as unequal."""
    declared = re.compile(rf"\benum\s+\w+[^{{;]*\{{(?:[^{{}}]|\{{[^{{}}]*\}})*?\b{name}\b")
    return name in ("Some", "None", "Ok", "Err") or any(map(declared.search, (text_of(file), crate_text(file))))
