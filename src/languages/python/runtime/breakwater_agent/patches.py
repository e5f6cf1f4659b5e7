"""Changes to the program's modules that are taken back when the debugger leaves."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._made: list[tuple[object, str, object, object]] = []
        self._awaited: dict[str, Callable[[Any], None]] = {}

    def set(self, owner: object, name: str, value: object) -> None:
        self._made.append((owner, name, vars(owner).get(name, _ABSENT), value))
        setattr(owner, name, value)

    def on_import(self, name: str, patch: Callable[[Any], None]) -> None:
        """Calls `patch` with the module once the program has imported it."""
        if name in sys.modules:
            patch(sys.modules[name])
            return
        self._awaited[name] = patch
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

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._awaited:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _PatchingLoader(spec, self._awaited[name])  # type: ignore[assignment]
        return spec


class _PatchingLoader:
    def __init__(self, spec: ModuleSpec, patch: Callable[[Any], None]) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._patch = patch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._patch(module)
