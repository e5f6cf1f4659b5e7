"""Function names without what makes them long: parameters, generic arguments and hashes."""

from __future__ import annotations

import re

ESCAPES = {"$LT$": "<", "$GT$": ">", "$u20$": " ", "$u7b$": "{", "$u7d$": "}", "$RF$": "&", "$C$": ",", "..": "::"}


def shorten(name: str) -> str:
    name = re.sub(r"::h[\da-f]{16}$|\[abi:\w+\]|\[[\da-f]{8,}\]|@.*", "", name)
    if "$" in name:
        name = re.sub(r"(^|::)_(?=\$)", r"\1", name)
        for escape, text in ESCAPES.items():
            name = name.replace(escape, text)
    name = re.sub(r"^<(.+?) as .+>(?=::)", r"\1", name).replace("(anonymous namespace)::", "")
    head, operator, tail = name.partition("operator")
    count = 1
    while count:
        head, count = re.subn(r"(?<=\w)<[^<>]*>|(?<=\w)\([^()]*\)( const)?|<lambda\([^()]*\)>::", "", head)
    return head + operator + re.sub(r"(?<=.)\(.*", "", tail)


def rust_pattern(name: str) -> str:
    """Matches the ends of Rust paths. It suits the regular expressions of both debuggers."""
    path = "(<.*>)?::".join(re.sub(r"\W", ".", part) for part in name.split("::"))
    return f"(^|::){path}(<.*>)?(::h[0-9a-f]+)?$"
