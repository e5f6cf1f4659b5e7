"""The `read`, `set` and `write` events of one call. Python tells only of lines, so values are looked at around them."""

from __future__ import annotations

from json.encoder import encode_basestring_ascii as quoted
from operator import is_
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, Iterable

from .accesses import Accesses, Store
from .functions import Function
from .objects import Objects
from .paths import ATTRIBUTE, ENTRY, GLOBAL, LOCAL, Path, Variables
from .scopes import Scope, Scopes
from .shapes import MISSING, attribute, entry, fingerprint, known_shape, shape_of
from .values import head_of, text_of

_WATCHED_ITEMS = 200
_KEY_CHARS = 80
_UNCHANGING = frozenset(map(id, (int, str, float, bool, bytes, type(None))))
_DEFINED = (FunctionType, BuiltinFunctionType, ModuleType, type)


class Effects:
    """Each method returns lines of JSON. `own` and `outer` are the frame's locals and globals."""

    __slots__ = ("_call", "_function", "_objects", "_scopes", "_known", "_heads", "_shared", "_targets", "_watched")

    def __init__(self, call: int, function: Function, objects: Objects, scopes: Scopes) -> None:
        self._call = call
        self._function = function
        self._objects = objects
        self._scopes = scopes
        # What this call last saw, by path.
        self._known: dict[str, str] = {}
        # For a local container of plain values: its last text, its size, and the items that the text was made of.
        self._heads: dict[str, tuple[str, int, list[Any]]] = {}
        self._shared: dict[str, Scope] = {}
        # The objects that the running statement stores into or may change. They are held until it ends.
        self._targets: list[tuple[Store, Any, Any]] = []
        self._watched: list[tuple[Path, str, Any, int, int]] = []

    def arguments(self, own: Variables) -> str:
        function, parts = self._function, []
        for name in function.parameters:
            value = own.get(name, MISSING)
            if value is not MISSING:
                self._known[name] = text = self._objects.value(value)
                parts.append(f"{quoted(name)}:{text}")
        captured = function.variables.captured
        if captured:
            scope = self._scopes.open(function.definition, {name: own[name] for name in captured if name in own})
            self._shared = dict.fromkeys(captured, scope)
        return ",".join(parts)

    def before(self, accesses: Accesses, own: Variables, outer: Variables) -> str:
        events = ""
        for path, label in accesses.reads:
            events += self._read(path, label, own, outer)
        for path, label in accesses.local_reads:
            value = own.get(path.name, MISSING)
            if id(type(value)) not in _UNCHANGING and path.text in self._known:
                events += self._read_again(path, label, value)
        for store in accesses.object_stores:
            self._targets.append(_target(store, own, outer))
        for path, label in accesses.watched:
            value = path.get(own, outer)
            shape = known_shape(id(type(value))) or shape_of(value)
            if shape.is_container:
                number = self._objects.number(value, shape)
                self._watched.append((path, label, value, number, fingerprint(value, shape.base, _WATCHED_ITEMS)))
            elif value is MISSING and path.kind == ENTRY:
                self._targets.append((Store(path), MISSING, None))  # A defaultdict is about to make it.
        for store in accesses.variable_stores:
            if store.path.kind != LOCAL and store.path.kind != GLOBAL:
                self._scope(store.path.name, own)
        return events

    def after(self, accesses: Accesses, own: Variables, outer: Variables, completed: bool, looped: bool) -> str:
        """`looped`: if the statement is a `for`, it got another item."""
        events, written = "", []
        for _, _, container, _, _ in self._watched:
            self._objects.number(container, shape_of(container), changed=True)
        if completed:
            for store, owner, key in self._targets:
                if store.is_late:
                    _, owner, key = _target(store, own, outer)
                if owner is MISSING:
                    events += self._made_entry(store, own, outer)
                elif looped or not store.is_loop_target:
                    event = self._write(store, owner, key)
                    events += event
                    if event:
                        written.append(id(owner))
        self._targets.clear()
        if self._watched:
            events += self.changes(written)
        if completed and accesses.variable_stores:
            stores = accesses.variable_stores
            events += self.variables(stores if looped else [s for s in stores if not s.is_loop_target], own, outer)
        return events

    def changes(self, written: list[int]) -> str:
        """The watched containers that changed in place, unless a recorded call has told of it."""
        events = ""
        for path, label, container, number, before in self._watched:
            shape = shape_of(container)
            now = fingerprint(container, shape.base, _WATCHED_ITEMS)
            if now != before and self._objects.reported.get(number) != now:
                self._objects.reported[number] = now
                self._objects.number(container, shape, changed=True)
                if id(container) not in written:
                    self._known[path.text] = text = self._objects.value(container)
                    events += f'["write",{self._call},{label},{number},"",{text}]\n'
        self._watched.clear()
        return events

    def variables(self, stores: Iterable[Store], own: Variables, outer: Variables) -> str:
        events = ""
        for store in stores:
            path = store.path
            value = path.get(own, outer)
            if value is MISSING:
                continue
            if store.is_fresh:
                self._objects.forget(value)
            text = self._objects.value(value)
            if not store.is_certain and self._known.get(path.text) == text:
                continue
            self._known[path.text] = text
            if path.kind == LOCAL or path.name in self._function.variables.captured:
                events += f'["set",{self._call},{store.label},{text}]\n'
            if path.kind == GLOBAL:
                events += f'["write",{self._call},{store.label},{self._objects.module(outer)},{store.label},{text}]\n'
            elif path.kind != LOCAL:
                scope = self._scope(path.name, own)
                scope.held[path.name] = id(value)
                events += f'["write",{self._call},{store.label},{scope.number},{store.label},{text}]\n'
        return events

    def _read(self, path: Path, label: str, own: Variables, outer: Variables) -> str:
        owner = key = None
        if path.kind == ATTRIBUTE:
            owner = path.owner.get(own, outer)
            if owner is MISSING:
                return self._unknown(path, label)
            owner, value = attribute(owner, path.name)
        elif path.kind == ENTRY:
            owner = path.owner.get(own, outer)
            if not shape_of(owner).reads_items_plainly:
                return self._unknown(path, label)
            key, value = entry(owner, path.key(own, outer))
        else:
            value = path.get(own, outer)
        # A name such as `os`, `Cart` or `Color.RED` says all that there is to say.
        if value is MISSING or issubclass(type(value), _DEFINED) and _is_own_name(path, value):
            return self._unknown(path, label)
        text = self._objects.value(value)
        if self._known.get(path.text) == text:
            return ""
        if text[0] == '"' and label.endswith(text[1:]) and "." in text:
            return self._unknown(path, label)
        self._known[path.text] = text
        if path.owner is not None:
            place = self._place(path.kind, owner, path.name if path.kind == ATTRIBUTE else key)
        elif path.kind == GLOBAL:
            place = f"{self._objects.module(outer)},{label}"
        else:
            place = f"{self._scope(path.name, own).number},{label}"
        return f'["read",{self._call},{label},{place},{text}]\n'

    def _read_again(self, path: Path, label: str, value: Any) -> str:
        if value is MISSING:
            return self._unknown(path, label)
        known, head = self._known[path.text], head_of(value, self._objects.room)
        last_text, last_size, last_head = self._heads.get(path.text, ("", 0, []))
        if head is not None and last_text is known and last_size == len(value) and all(map(is_, head, last_head)):
            return ""
        self._known[path.text] = text = self._objects.value(value, changed=True)
        if head is not None and _UNCHANGING.issuperset(map(id, map(type, head))):
            self._heads[path.text] = (text, len(value), head)
        return "" if text == known else f'["read",{self._call},{label},0,"",{text}]\n'

    def _unknown(self, path: Path, label: str) -> str:
        """Takes back the value that the path last had."""
        return f'["read",{self._call},{label},0,"",""]\n' if self._known.pop(path.text, None) else ""

    def _write(self, store: Store, owner: Any, key: Any) -> str:
        path, label, kind = store.path, store.label, ATTRIBUTE if store.name else store.path.kind
        if kind == ENTRY:
            key, value = entry(owner, key)
        elif type(key) is str:
            holder, value = attribute(owner, key)
            if holder is not owner:
                return ""
        else:
            return ""
        if value is MISSING:
            return ""  # It was deleted, or a setter took it.
        if store.is_fresh:
            self._objects.forget(value)
        text = self._objects.value(value)
        if store.name:
            label = quoted(f"{path.text}.{key}")
        elif store.is_certain or self._known.get(path.text) != text:
            self._known[path.text] = text
        else:
            return ""
        return f'["write",{self._call},{label},{self._place(kind, owner, key)},{text}]\n'

    def _made_entry(self, store: Store, own: Variables, outer: Variables) -> str:
        owner = MISSING if store.name else store.path.owner.get(own, outer)
        shape = shape_of(owner)
        if not shape.is_container or store.path.kind != ENTRY:
            return ""
        self._objects.number(owner, shape, changed=True)
        return self._write(store, owner, store.path.key(own, outer))

    def _place(self, kind: int, owner: Any, key: Any) -> str:
        """An event's `object` and `key`."""
        shape = shape_of(owner)
        if kind == ENTRY:
            key = f"[{text_of(key, _KEY_CHARS)}]"
        elif shape.base is not ModuleType:
            key = "." + key
        return f"{self._objects.number(owner, shape)},{quoted(key)}"

    def _scope(self, name: str, own: Variables) -> Scope:
        if name not in self._shared:
            owner_of = self._function.variables.owner
            names = [each for each in self._function.code.co_freevars if owner_of(each) is owner_of(name)]
            scope = self._scopes.find(owner_of(name), {each: own[each] for each in names if each in own})
            self._shared.update(dict.fromkeys(names, scope))
        return self._shared[name]


def _target(store: Store, own: Variables, outer: Variables) -> tuple[Store, Any, Any]:
    """With the object that it stores into, and the key or the attribute's name."""
    path = store.path
    owner = path.get(own, outer) if store.name else path.owner.get(own, outer)
    lookup = store.name or path.key
    return store, owner, lookup(own, outer) if lookup else path.name


def _is_own_name(path: Path, value: Any) -> bool:
    if issubclass(type(value), ModuleType):
        return True
    name = type.__dict__["__name__"].__get__(value) if issubclass(type(value), type) else value.__name__
    return bool(name == path.name)
