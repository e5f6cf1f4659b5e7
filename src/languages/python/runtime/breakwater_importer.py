"""Loads Breakwater's packages so that the program neither sees them nor changes them by patching `builtins`.

After an attach by port the program may be on another machine, so this file's text is sent, with the others' sources.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

_PREFIX = "breakwater_"
# Tests often replace functions of these, so the packages get copies of their own.
_COPIED = ("os", "os.path", "posixpath", "genericpath")
# Before Python 3.10, importing it again would drop the handlers registered so far.
_KEPT = ("atexit",) if sys.version_info < (3, 10) else ()


class _Importer:
    def __init__(self, sources: dict[str, str] | None) -> None:
        self._sources = sources
        self._folder = "<breakwater>" if sources else os.path.dirname(__file__)
        self._builtins = dict(vars(builtins))

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        package, _, name = module.__name__.partition(".")
        relative = f"{package}/{name or '__init__'}.py"
        file = module.__file__ = os.path.join(self._folder, relative)
        if self._sources:
            code: Any = compile(self._sources[relative], file, "exec", dont_inherit=True)
        else:
            code = SourceFileLoader(module.__name__, file).get_code(module.__name__)
        vars(module)["__builtins__"] = self._builtins
        exec(code, vars(module))


def load(name: str, sources: dict[str, str] | None = None) -> Any:
    """In a program that is already running. The standard modules that this imports stay imported."""
    importer = _Importer(sources)
    sys.meta_path.insert(0, importer)
    try:
        __import__(name)
        return sys.modules[name]
    finally:
        sys.meta_path.remove(importer)
        for loaded in [each for each in list(sys.modules) if each.startswith(_PREFIX)]:
            del sys.modules[loaded]


def load_unseen(name: str, modules_before: dict[str, ModuleType]) -> Any:
    """Before the program's first line. It will import for itself whatever it needs, as it would alone."""
    path = sys.path[:]
    own = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path[:] = [entry for entry in path if entry not in own or entry == os.path.dirname(os.__file__)]
    for copied in _COPIED:
        sys.modules.pop(copied, None)
    try:
        return load(name)
    finally:
        sys.path[:] = path
        for loaded in set(sys.modules) - set(modules_before) - set(_KEPT):
            del sys.modules[loaded]
        sys.modules.update(modules_before)
