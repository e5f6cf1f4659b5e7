"""Evaluated by a program's own debugpy, which may be on another machine, so the agent's sources come along."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "breakwater_agent"


class SentSources:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != PACKAGE:
            return None
        return ModuleSpec(name, self, is_package=name == PACKAGE)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = f"{PACKAGE}/{module.__name__.partition('.')[2] or '__init__'}.py"
        module.__file__ = f"<breakwater>/{file}"
        exec(compile(self._sources[file], module.__file__, "exec", dont_inherit=True), vars(module))


def inject(sources: dict[str, str]) -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]  # From an earlier attach, maybe by another version.
    finder = SentSources(sources)
    sys.meta_path.insert(0, finder)
    try:
        import_module(f"{PACKAGE}.adoption").adopt()
    finally:
        sys.meta_path.remove(finder)
