"""Imports pydevd from a copy of debugpy, and makes its debugger object."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from types import ModuleType
from typing import Any, Iterator

from .threads import start_new_thread

# The parts of the pinned versions that serve pydevd's own protocol, consoles and plug-ins. The agent uses none
# of them, and importing them would take most of the start-up time.
UNUSED = [
    "_pydev_bundle.pydev_console_utils",
    "_pydev_bundle.pydev_imports",
    "_pydev_bundle.pydev_monkey",
    "_pydevd_bundle.pydevd_api",
    "_pydevd_bundle.pydevd_bytecode_utils",
    "_pydevd_bundle.pydevd_comm",
    "_pydevd_bundle.pydevd_concurrency_analyser.pydevd_concurrency_logger",
    "_pydevd_bundle.pydevd_concurrency_analyser.pydevd_thread_wrappers",
    "_pydevd_bundle.pydevd_daemon_thread",
    "_pydevd_bundle.pydevd_extension_utils",
    "_pydevd_bundle.pydevd_filtering",
    "_pydevd_bundle.pydevd_net_command",
    "_pydevd_bundle.pydevd_net_command_factory_xml",
    "_pydevd_bundle.pydevd_plugin_utils",
    "_pydevd_bundle.pydevd_process_net_command",
    "_pydevd_bundle.pydevd_process_net_command_json",
    "_pydevd_bundle.pydevd_runpy",
    "_pydevd_bundle.pydevd_suspended_frames",
    "_pydevd_bundle.pydevd_thread_lifecycle",
    "_pydevd_bundle.pydevd_timeout",
    "_pydevd_bundle.pydevd_utils",
    "code",
    "getpass",
    "http",
    "http.server",
    "socket",
    "xmlrpc",
    "xmlrpc.client",
    "xmlrpc.server",
]
SETTINGS = {"PYDEVD_USE_FRAME_EVAL": "NO", "PYDEVD_DISABLE_FILE_VALIDATION": "1"}


class _InertClass(type):
    def __getattr__(cls, name: str) -> type:
        return _InertClass(name, (_Inert,), {})  # pydevd checks the names of the methods that it overrides.


class _Inert(metaclass=_InertClass):
    """Stands for any class, function or object of an unused module."""

    def __init__(self, *_args: object, **_kwargs: object) -> None:
        pass

    def __getattr__(self, _name: str) -> type:
        return _Inert

    def __bool__(self) -> bool:
        return False

    def __iter__(self) -> Iterator[object]:
        return iter(())


class _InertModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("get_global_debugger", "set_global_debugger", "GetGlobalDebugger"):
            return getattr(sys.modules["_pydevd_bundle.pydevd_constants"], name)
        if name == "_queue":
            return sys.modules["queue"]
        if name == "get_original_start_new_thread":
            return lambda _module: start_new_thread
        return _Inert


def load(folder: str, pinned: bool) -> Any:
    if "pydevd" not in sys.modules:
        _import(os.path.join(folder, "debugpy", "_vendored", "pydevd"), UNUSED if pinned else [])
    pydevd = sys.modules["pydevd"]
    debugger = pydevd.get_global_debugger()
    if debugger is None:
        settrace = sys.settrace
        debugger = pydevd.PyDB()
        # It has no connection and no threads of its own to wind up, and nobody to warn about other tracers.
        debugger.writer = debugger.cmd_factory = _Inert()
        debugger.ready_to_run = True
        atexit.unregister(pydevd.stoptrace)
        sys.settrace = settrace
    return debugger


def _import(root: str, unused: list[str]) -> None:
    stubs = {name: _InertModule(name) for name in unused if name not in sys.modules}
    settings = {name: value for name, value in SETTINGS.items() if name not in os.environ}
    breakpointhook = sys.breakpointhook
    # pydevd makes a Thread as it loads, which would shift the names of the program's own.
    counter, vars(threading)["_counter"] = vars(threading)["_counter"], int
    sys.modules.update(stubs)
    os.environ.update(settings)
    sys.path.insert(0, root)
    try:
        __import__("pydevd")
    finally:
        sys.path.remove(root)
        sys.breakpointhook = breakpointhook
        vars(threading)["_counter"] = counter
        for name in settings:
            del os.environ[name]
        for name in stubs:
            del sys.modules[name]
