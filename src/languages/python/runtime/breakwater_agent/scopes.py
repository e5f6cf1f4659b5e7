"""A frame's variables: what its source line means by a name."""

from __future__ import annotations

import sys
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any, Dict

from . import cpython, frames, source

_VARARGS, _VARKEYWORDS = 0x4, 0x8
_DEFINITIONS = (ModuleType, FunctionType, BuiltinFunctionType, type)
# Before Python 3.12 these are functions of their own, called at once by the code around them.
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")


def own_names(code: CodeType) -> tuple[str, ...]:
    return (*code.co_varnames, *code.co_cellvars, *code.co_freevars) if code.co_flags & source.OPTIMIZED else ()


def locals_of(frame: FrameType) -> dict[str, Any]:
    """A copy. Before 3.13 the frame keeps a copy too, which would keep alive what the program goes on to drop."""
    kept = frame.f_locals
    values = dict(kept)
    # Earlier versions take an emptied copy for deleted variables, and renew it at each traced line anyway.
    if (3, 11) <= sys.version_info < (3, 13) and cpython.can_store_locals():
        if sys.getrefcount(kept) <= 3:  # Otherwise the program has it, from `locals()`.
            for name in own_names(frame.f_code):
                kept.pop(name, None)
        if frame.f_code.co_flags & source.OPTIMIZED:
            cpython.store_locals(frame)  # Or Python 3.11 would, after the event, and delete what is missing.
    return values


def arguments(frame: FrameType) -> list[tuple[str, object]]:
    code = frame.f_code
    count = (
        code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & _VARARGS) + bool(code.co_flags & _VARKEYWORDS)
    )
    values = locals_of(frame)
    return [(name, values[name]) for name in code.co_varnames[:count] if name in values and name.isidentifier()]


def variables(frame: FrameType, scope: str) -> list[tuple[str, object]]:
    """Without what the compiler and pytest add, and, in a module, without its imports and definitions."""
    in_module = scope == "globals" or _is_module(frame)
    names = dict(frame.f_globals) if in_module else {}
    names.update(locals_of(frame) if scope == "locals" else {})
    return [
        (name, value)
        for name, value in names.items()
        if isinstance(name, str) and _is_variable(name) and not (in_module and _is_definition(type(value)))
    ]


def _is_module(frame: FrameType) -> bool:
    return frame.f_code.co_name.startswith(("<module>", frames.DOCTEST))


def _is_variable(name: str) -> bool:
    return name.isidentifier() and not (name.startswith("__") and name.endswith("__"))


def _is_definition(kind: type) -> bool:
    return issubclass(kind, _DEFINITIONS) or kind.__module__ in ("typing", "__future__")


class Scope(Dict[str, Any]):
    """The namespace of an expression in a frame.

    It serves as the expression's globals, since lambdas and comprehensions see nothing else. It holds the frame's
    variables, and looks up the rest.
    """

    def __init__(self, frame: FrameType) -> None:
        self._module = frame.f_globals
        self._unset: set[str] = set()
        for each in reversed(_sharing_variables(frame)):
            self._unset.update(own_names(each.f_code))
            self.update(locals_of(each))
        self._before = dict(self)
        self["__builtins__"] = frame.f_builtins

    def __missing__(self, name: str) -> Any:
        # Such a name hides the module's even before it has a value.
        if name in self._unset:
            raise UnboundLocalError(f"local variable '{name}' has no value yet")
        if name in ("globals", "locals") and name not in self._module:
            return (lambda: self._module) if name == "globals" else self._before.copy
        return self._module[name]

    def store(self, frame: FrameType) -> None:
        """Gives the frame what the expression has assigned."""
        for name, value in list(self.items()):
            if name != "__builtins__" and (name not in self._before or self._before[name] is not value):
                _assign(frame, name, value)


def is_plain_module(frame: FrameType) -> bool:
    """Its variables are the module's, and need no `Scope`."""
    return not frame.f_code.co_flags & source.OPTIMIZED and frame.f_locals is frame.f_globals


def _sharing_variables(frame: FrameType) -> list[FrameType]:
    """The frame, and for a comprehension, the frames of the function that it is written in."""
    sharing = [frame]
    while (outer := frame.f_back) and frame.f_code.co_name in _COMPREHENSIONS and not is_plain_module(outer):
        sharing.append(frame := outer)
    return sharing


def _assign(frame: FrameType, name: str, value: object) -> None:
    owner = next((each for each in _sharing_variables(frame) if name in own_names(each.f_code)), None)
    if owner is None and (name in frame.f_globals or _is_module(frame)) and name not in locals_of(frame):
        frame.f_globals[name] = value
        return
    (owner or frame).f_locals[name] = value
    if owner and sys.version_info < (3, 13):
        cpython.store_locals(owner)


def frame_that_has(name: str, frame: FrameType) -> str | None:
    """An outer function that is on the stack, and has a variable which this one does not capture."""
    for outer in frames.outwards(frame.f_back):
        if name in own_names(outer.f_code) and source.encloses(outer.f_code, frame.f_code):
            return outer.f_code.co_name
    return None
