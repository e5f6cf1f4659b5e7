"""Function names without what makes them long: parameters, generic arguments and hashes."""

from __future__ import annotations

import re
from functools import lru_cache

ESCAPES = {"$LT$": "<", "$GT$": ">", "$u20$": " ", "$u7b$": "{", "$u7d$": "}", "$RF$": "&", "$C$": ",", "..": "::"}


@lru_cache(maxsize=4096)
def shorten(name: str) -> str:
    name = re.sub(r"::h[\da-f]{16}$|\[abi:\w+\]|\[[\da-f]{8,}\]|@.*", "", name)
    if "$" in name:
        name = re.sub(r"(^|::)_(?=\$)", r"\1", name)
        for escape, text in ESCAPES.items():
            name = name.replace(escape, text)
    name = re.sub(r"^<(.+?) as .+>(?=::)", r"\1", name).replace("(anonymous namespace)::", "")
    head, operator, tail = name.partition("operator")
    head = _without(r"(?<=\w)\([^()]*\)( const)?", without_generics(head))
    return head.lstrip(":") + operator + re.sub(r"(?<=.)\(.*", "", tail)


def without_generics(name: str) -> str:
    return _without(r"(?<=\w)<[^<>]*>", re.sub(r"<lambda\([^()]*\)>", "{lambda}", name.replace("->", "")))


def _without(pattern: str, text: str) -> str:
    """Removes nested brackets from the inside out."""
    count = 1
    while count:
        text, count = re.subn(pattern, "", text)
    return text


def rust_pattern(name: str) -> str:
    """Matches the ends of Rust paths. It suits the regular expressions of both debuggers."""
    path = "(<.*>)?::".join(re.sub(r"\W", ".", part) for part in name.split("::"))
    return f"(^|::){path}(<.*>)?(::h[0-9a-f]+)?$"
