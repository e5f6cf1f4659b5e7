"""What a statement reads and stores, going by its source."""

from __future__ import annotations

import ast
import builtins
from json.encoder import encode_basestring_ascii as quoted
from typing import Any

from .functions import Function
from .paths import ATTRIBUTE, ENTRY, GLOBAL, LOCAL, SHARED, Lookup, Path, key_lookup
from .source import DEFINITIONS, last_name, walk
from .variables import COMPREHENSIONS, Variables

_DISPLAYS = (ast.List, ast.Dict, ast.ListComp, ast.DictComp)
_MAKERS = {"list", "dict", "sorted", "bytearray", "copy", "deepcopy", "split", "splitlines"}
_BLOCKS = {"body", "orelse", "finalbody", "handlers", "cases", "annotation", "returns", "type_params"}
# Calls that change none of their arguments, so that those need not be watched.
_HARMLESS = {"len", "isinstance", "get", "items", "keys", "values", "enumerate", "range", "join", "list", "tuple", "str"}
_BUILT_IN = frozenset(vars(builtins))
_MAX_READS = 24


class Store:
    def __init__(self, path: Path, is_fresh: bool = False, is_certain: bool = True, name: Lookup | None = None):
        self.path = path
        self.label = quoted(path.text)
        # The value is a container that this statement made.
        self.is_fresh = is_fresh
        # It happens whenever the statement completes. Any other is reported only if the value differs.
        self.is_certain = is_certain
        # For `setattr`: gives the attribute's name. `path` is then the object.
        self.name = name
        self.is_loop_target = False
        # Its object or key is what an earlier target has just been given, as in `i, items[i] = 1, x`.
        self.is_late = False


class Accesses:
    def __init__(self, function: Function, nodes: list[Any]) -> None:
        self._function = function
        self._variables: Variables = function.variables
        self._hidden: frozenset[str] = frozenset()
        self._is_certain = True
        self._reads: dict[str, Path] = {}
        self._watched: dict[str, Path] = {}
        self._stores: list[Store] = []
        self.returns_fresh = False
        for node in nodes:
            self._visit(node)
            # What follows a header on its line may not run.
            self._is_certain &= not hasattr(node, "body")
        reads = list(self._reads.values())[:_MAX_READS]
        self.read_texts = [path.text for path in reads]
        self.reads = [(path, quoted(path.text)) for path in reads if path.kind != LOCAL]
        # A local variable's stores are all seen, but not what happens to its object through other names.
        self.local_reads = [(path, quoted(path.text)) for path in reads if path.kind == LOCAL]
        # Containers that the statement may change in place.
        self.watched = [(path, quoted(path.text)) for path in self._watched.values()]
        self.variable_stores = [store for store in self._stores if store.path.owner is None and not store.name]
        self.object_stores = [store for store in self._stores if store.path.owner or store.name]
        shares = any(store.path.kind == SHARED for store in self.variable_stores)
        self.looks_ahead = bool(reads or self.watched or self.object_stores or shares)
        self.changes_something = bool(self.watched or self._stores)

    def _path(self, node: Any) -> Path | None:
        if isinstance(node, ast.Name):
            return None if node.id in self._hidden else self._variables.path(node.id)
        owner = self._path(node.value) if isinstance(node, (ast.Attribute, ast.Subscript)) else None
        if owner is None:
            return None
        if isinstance(node, ast.Attribute):
            return Path(f"{owner.text}.{node.attr}", ATTRIBUTE, self._variables.mangled(node.attr), owner)
        key = key_lookup(node.slice, self._path)
        return Path(self._function.definition.source.text_of(node), ENTRY, "", owner, key) if key else None

    def _visit(self, node: Any) -> None:
        visit = getattr(self, "_visit_" + type(node).__name__, None)
        if visit:
            visit(node)
        elif isinstance(node, COMPREHENSIONS):
            self._visit_comprehension_of(node)
        else:
            self._visit_parts(node)

    def _visit_parts(self, node: Any) -> None:
        is_expression = isinstance(node, ast.expr)
        for field, value in ast.iter_fields(node):
            if field in ("name", "rest") and isinstance(value, str):
                self._store_name(value, is_certain=isinstance(node, DEFINITIONS))
            elif is_expression or field not in _BLOCKS:
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST) and child._fields:
                        self._visit(child)

    def _visit_access(self, node: Any) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._store(node)
            return
        path = self._path(node)
        if path is None:
            self._visit_parts(node)
            return
        if path.kind != GLOBAL or path.name not in _BUILT_IN:
            self._reads.setdefault(path.text, path)
        self._visit_containers_and_keys(node)

    _visit_Name = _visit_Attribute = _visit_Subscript = _visit_access

    def _visit_containers_and_keys(self, node: Any) -> None:
        while isinstance(node, ast.Attribute):
            node = node.value
        if isinstance(node, ast.Subscript):
            self._visit(node.value)
            self._visit(node.slice)

    def _store(self, node: Any, is_fresh: bool = False, is_certain: bool = True) -> None:
        path = self._path(node)
        if isinstance(node, ast.Subscript):
            # In case the key cannot be told, or the entry is gone afterwards.
            self._watch(node.value)
            self._visit(node.slice)
        if path is not None:
            store = Store(path, is_fresh, is_certain and self._is_certain)
            store.is_late = path.owner is not None and self._uses_stored(node)
            self._stores.append(store)
        elif not isinstance(node, ast.Name):
            self._visit(node.value)

    def _uses_stored(self, target: Any) -> bool:
        stored = {store.path.text for store in self._stores if store.is_certain and not store.name}
        paths = (self._path(part) for part in walk(target) if part is not target) if stored else ()
        return any(path is not None and path.text in stored for path in paths)

    def _store_name(self, name: str, is_certain: bool) -> None:
        self._stores.append(Store(self._variables.path(name), False, is_certain and self._is_certain))

    def _watch(self, node: Any) -> None:
        path = self._path(node)
        if path is not None:
            self._watched.setdefault(path.text, path)

    def _visit_Assign(self, node: Any) -> None:
        self._visit(node.value)
        for target in getattr(node, "targets", None) or [node.target]:
            if isinstance(target, (ast.Tuple, ast.List)):
                self._visit(target)
            else:
                self._store(target, _is_fresh(node.value))

    _visit_AnnAssign = _visit_Assign

    def _visit_AugAssign(self, node: ast.AugAssign) -> None:
        path = self._path(node.target)
        if path is not None:
            self._reads.setdefault(path.text, path)
        self._visit(node.value)
        self._watch(node.target)
        self._store(node.target)

    def _visit_NamedExpr(self, node: ast.NamedExpr) -> None:
        self._visit(node.value)
        self._store(node.target, is_certain=False)

    def _visit_For(self, node: Any) -> None:
        self._visit(node.iter)
        before = len(self._stores)
        self._visit(node.target)
        for store in self._stores[before:]:
            store.is_loop_target = True

    _visit_AsyncFor = _visit_For

    def _visit_Return(self, node: ast.Return) -> None:
        self.returns_fresh = _is_fresh(node.value)
        self._visit_parts(node)

    def _visit_alias(self, node: ast.alias) -> None:
        """What an import binds is nearly always a module, a class or a function, which tell nothing."""

    def _visit_Lambda(self, node: ast.Lambda) -> None:
        """Its body runs in a call of its own."""

    def _visit_comprehension_of(self, node: Any) -> None:
        self._visit(node.generators[0].iter)
        outer = self._hidden
        targets = (inner for loop in node.generators for inner in walk(loop.target))
        self._hidden = outer.union(target.id for target in targets if isinstance(target, ast.Name))
        self._visit_parts(node)
        self._hidden = outer

    def _visit_Call(self, node: ast.Call) -> None:
        name = last_name(node.func)
        arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
        subjects = list(arguments)
        if isinstance(node.func, ast.Attribute):
            receiver = node.func.value
            if last_name(getattr(receiver, "func", None)) == "super" and self._function.parameters:
                receiver = ast.Name(self._function.parameters[0], ast.Load())
            subjects.insert(0, receiver)
            self._visit(node.func.value)
        elif not isinstance(node.func, ast.Name) or self._variables.path(name).kind != GLOBAL:
            self._visit(node.func)
        for argument in arguments:
            self._visit(argument)
        if name in ("setattr", "__setattr__") and len(subjects) >= 3:
            owner, attribute = self._path(subjects[-3]), key_lookup(subjects[-2], self._path)
            if owner and attribute:
                self._stores.append(Store(owner, False, self._is_certain, attribute))
        if name not in _HARMLESS:
            for subject in subjects:
                self._watch(subject)


def _is_fresh(node: Any) -> bool:
    return isinstance(node, _DISPLAYS) or isinstance(node, ast.Call) and last_name(node.func) in _MAKERS
