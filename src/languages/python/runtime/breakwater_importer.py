"""Loads Breakwater's packages so that the program neither sees them nor changes them by patching `builtins`.

After an attach by port the program may be on another machine, so this file's text is sent, with the others' sources.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_PREFIX = "breakwater_"
# The packages call these as the program runs, so they get copies even if Python has imported them already.
_COPIED = set("ast contextlib copyreg dis genericpath json ntpath os posixpath re sre_compile sre_parse".split())
# Before Python 3.10, importing it again would drop the handlers registered so far.
_KEPT = ("atexit",) if sys.version_info < (3, 10) else ()


class _Importer:
    def __init__(self, sources: dict[str, str] | None, standard_too: bool) -> None:
        self._sources = sources
        self._standard_too = standard_too
        self._folder = "<breakwater>" if sources else os.path.dirname(__file__)
        self._builtins = dict(vars(builtins))

    def find_spec(self, name: str, path: Any = None, _target: object = None) -> ModuleSpec | None:
        loader: Any = self
        if name.startswith(_PREFIX):
            package, _, module = name.partition(".")
            file = os.path.join(self._folder, package, f"{module or '__init__'}.py")
            return ModuleSpec(name, loader, origin=file, is_package=not module)
        spec = PathFinder.find_spec(name, path) if self._standard_too else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = loader
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        file = module.__file__ = module.__spec__.origin
        if self._sources:
            name = file[len(self._folder) + 1 :].replace(os.sep, "/")
            code: Any = compile(self._sources[name], file, "exec", dont_inherit=True)
        else:
            code = SourceFileLoader(module.__name__, file).get_code(module.__name__)
        module.__builtins__ = self._builtins
        exec(code, vars(module))


def load(name: str, sources: dict[str, str] | None = None, standard_too: bool = False) -> Any:
    """A program that is already running shares its standard modules with the packages."""
    importer = _Importer(sources, standard_too)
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
    for copied in [each for each in sys.modules if each.partition(".")[0] in _COPIED]:
        del sys.modules[copied]
    try:
        return load(name, standard_too=True)
    finally:
        sys.path[:] = path
        for loaded in set(sys.modules) - set(modules_before) - set(_KEPT):
            del sys.modules[loaded]
        sys.modules.update(modules_before)
