"""Numbers the program's objects without keeping any alive, and makes a `RecordedValue`."""

from __future__ import annotations

from itertools import count
from json.encoder import encode_basestring_ascii as quoted
from types import ModuleType
from typing import Any
from weakref import ref

from .shapes import Shape, fields_of, fingerprint, instance_dict, known_shape, shape_of
from .values import text_of

_FINGERPRINTED_ITEMS = 4


class Objects:
    """Python gives a dead object's address to a new one, and a weak reference tells them apart.

    Lists, dicts and most objects with slots take none. Such an object is the one last seen at its address if it has
    the same class, still holds what it did then, and the statement at hand has not just made it.
    """

    def __init__(self, value_chars: int) -> None:
        self.room = value_chars
        self.new_number = count(1).__next__
        self._seen: dict[int, tuple[int, Shape, Any]] = {}
        self._modules: dict[int, int] = {}
        # By a container's number, its fingerprint after the last change that was recorded.
        self.reported: dict[int, int] = {}

    def value(self, value: Any, changed: bool = False) -> str:
        """As JSON. `changed` is as for `number`."""
        kind = type(value)
        if value is None or kind is bool or kind is int and -(10**15) < value < 10**15:
            return f'"{value}"'
        shape = known_shape(id(kind)) or shape_of(value)
        try:
            text = quoted(text_of(value, self.room))
        except RecursionError:
            raise
        except (TypeError, ValueError, AttributeError, LookupError, StopIteration, RuntimeError):
            # A class that only has a standard one's name, or an object that is half made or that a thread is changing.
            text = quoted(f"<{shape.name}>")
        return f"[{text},{self.number(value, shape, changed)}]" if shape.can_change else text

    def number(self, value: Any, shape: Shape, changed: bool = False) -> int:
        """`changed`: the caller has held the object since it was last numbered, and it may have other contents."""
        address = id(value)
        known = self._seen.get(address)
        if shape.is_weakly_referable:
            if known is not None and known[1] is shape and known[2]() is value:
                return known[0]
            if shape.base is ModuleType:
                return self.module(instance_dict(value, shape))
            mark: Any = ref(value)
        else:
            if shape.is_container:
                mark = fingerprint(value, shape.base, _FINGERPRINTED_ITEMS)
            else:
                mark = bool(fields_of(value, shape, 1))
            if known is not None and known[1] is shape:
                if known[2] == mark:
                    return known[0]
                if changed or mark is True:
                    self._seen[address] = (known[0], shape, mark)
                    return known[0]
        number = self.new_number()
        self._seen[address] = (number, shape, mark)
        return number

    def forget(self, value: Any) -> None:
        """The object is a new one."""
        if not shape_of(value).is_weakly_referable:
            self._seen.pop(id(value), None)

    def module(self, variables: object) -> int:
        return self._modules.get(id(variables)) or self._modules.setdefault(id(variables), self.new_number())
