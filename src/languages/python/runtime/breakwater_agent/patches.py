"""Changes to the program's modules that are taken back when the debugger leaves."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

_ABSENT = object()


class Patches:
    def __init__(self, missed: Callable[[str], None] | None = None) -> None:
        """`missed` is told the name of a module that is not as its patch expects."""
        self._missed = missed
        self._made: list[tuple[object, str, object, object]] = []
        self._awaited: dict[str, list[Callable[[Any], None]]] = {}

    def module(self, name: str) -> Any:
        """The program's module, or None. Breakwater's own imports may be copies."""
        return sys.modules.get(name)

    def set(self, owner: object, name: str, value: object) -> None:
        self._made.append((owner, name, vars(owner).get(name, _ABSENT), value))
        setattr(owner, name, value)

    def on_import(self, name: str, patch: Callable[[Any], None]) -> None:
        """Calls `patch` with the module once the program has imported it."""
        if name in sys.modules:
            self._apply(name, [patch])
            return
        self._awaited.setdefault(name, []).append(patch)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def undo(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._made:
            owner, name, before, value = self._made.pop()
            if vars(owner).get(name) is not value:
                continue  # The program has put its own on top.
            if before is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

    def _apply(self, name: str, patches: list[Callable[[Any], None]]) -> None:
        for patch in patches:
            try:
                patch(sys.modules[name])
            except (AttributeError, KeyError):
                if self._missed:
                    self._missed(name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._awaited:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            loader: Any = _PatchingLoader(spec, lambda: self._apply(name, self._awaited[name]))
            spec.loader = loader
        return spec


class _PatchingLoader:
    def __init__(self, spec: ModuleSpec, patch: Callable[[], None]) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._patch = patch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._patch()
