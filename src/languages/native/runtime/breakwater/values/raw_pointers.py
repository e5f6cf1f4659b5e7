"""Which of Rust's pointers are raw. Both debuggers give `&T`, `Box<T>` and `*mut T` one type, so the source is read.

It goes by names. A reference that is taken for a raw pointer only has its address shown too.
"""

from __future__ import annotations

import re
from functools import lru_cache

from ..model import Frame, Local, Value
from ..source_files import crate_text, text_of

TYPED = re.compile(r"\b(\w+)\s*:\s*\*(?:const|mut)\b")
LET = re.compile(r"\blet\s+(?:mut\s+)?(\w+)\s*=([^;]*);")
#: The end of an expression that makes a raw pointer, or what can only begin one.
MAKES_ONE = re.compile(
    r"\bas\s+\*[^()]*$|\b(?:as(?:_mut)?_ptr|into_raw|null|null_mut|[cm]?alloc|addr_of!|addr_of_mut!)(?:::<.*>)?\("
    r"|^\s*&raw\s"
)
#: The name whose value an expression is, moved or cast: `p`, `(*node).next`, `unsafe { p.add(1) }`.
COPIES = re.compile(r"(?<![*\w])(\w+)(?:\.(?:add|sub|offset|wrapping_\w+|cast\w*)\b.*)?[\s}]*$")

#: Fields and arguments that are declared raw, in the crates that were stopped in.
_declared: set[str] = set()


def marked_locals(frame: Frame) -> list[Local]:
    locals, file = frame.locals(), frame.place()[0] or ""
    names = _variables(file) if file.endswith(".rs") else set()
    for local in locals:
        local.value.is_raw = local.name in names
    return locals


def mark_result(frame: Frame, expression: str, value: Value) -> Value:
    file = frame.place()[0] or ""
    if file.endswith(".rs"):
        names = _variables(file)
        value.is_raw = expression in names if expression.isidentifier() else _is_raw(expression, names)
    return value


def mark_field(name: str, value: Value) -> Value:
    if name in _declared:
        value.is_raw = True
    return value


@lru_cache(maxsize=None)
def _variables(file: str) -> set[str]:
    _declared.update(TYPED.findall(crate_text(file)))
    text = text_of(file)
    names = set(TYPED.findall(text))
    _declared.update(names)
    for name, expression in LET.findall(text):
        if _is_raw(expression, names):
            names.add(name)
    return names


def _is_raw(expression: str, names: set[str]) -> bool:
    copied = COPIES.search(expression)
    is_copy = copied is not None and (copied[1] in names or copied[1] in _declared)
    return is_copy or bool(MAKES_ONE.search(expression))
