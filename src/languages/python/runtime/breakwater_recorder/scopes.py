"""Tells which call's variables a closure shares. A frame does not say, so the values that it sees decide."""

from __future__ import annotations

from collections import deque
from typing import Any, Callable, Mapping

_REMEMBERED_CALLS = 64


class Scope:
    def __init__(self, number: int, held: dict[str, int]) -> None:
        self.number = number
        # The address of each shared variable's value, when it was last stored.
        self.held = held


class Scopes:
    def __init__(self, new_number: Callable[[], int]) -> None:
        self._new_number = new_number
        self._of_function: dict[Any, deque[Scope]] = {}

    def open(self, function: Any, values: Mapping[str, Any]) -> Scope:
        scope = Scope(self._new_number(), {name: id(value) for name, value in values.items()})
        self._of_function.setdefault(function, deque(maxlen=_REMEMBERED_CALLS)).appendleft(scope)
        return scope

    def find(self, function: Any, values: Mapping[str, Any]) -> Scope:
        """The latest call of `function` whose variables hold these values, or else one that was not recorded."""
        for scope in list(self._of_function.get(function, ())):
            if all(scope.held.get(name, id(value)) == id(value) for name, value in values.items()):
                return scope
        return self.open(function, values)
