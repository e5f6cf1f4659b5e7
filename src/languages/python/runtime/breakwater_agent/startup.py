"""Joins this process to the debug session over the worker's socket."""

from __future__ import annotations

import _imp
import _signal
import faulthandler
import os
import sys

from . import children, loader
from .channel import Message, SocketChannel

# Programs that only start the real one, or that serve it.
FRONT_ENDS = {"conda", "hatch", "mamba", "pdm", "pip", "pip3", "pipenv", "pipx", "poetry", "tox", "virtualenv"}
SERVICES = ("multiprocessing.resource_tracker",)

_injections: dict[str, object] = {}


def launched(loaded_before: set[str]) -> None:
    """At the start of any Python process that the command leads to, given the modules that it had without us."""
    address = os.environ.get(children.SOCKET_VARIABLE)
    if not address or _is_auxiliary():
        return
    if _join(address, launch=True):
        children.pass_hook_on(address)
        _unload_shadowed(set(sys.modules) - loaded_before)


def injected(address: str) -> None:
    """In a running process, on a thread of its own. The worker may ask twice, by different means."""
    claim = object()
    if _injections.setdefault(address, claim) is claim:
        _join(address, launch=False)


def _join(address: str, launch: bool) -> bool:
    try:
        channel = SocketChannel(address)
    except OSError:
        return False  # The debug session is over, and this process was meant to outlive it.
    channel.event("breakwater/hello", _describe())
    request = channel.receive()
    if request is None:
        return False
    options = request["arguments"]
    try:
        debugger = loader.load(options["debugpy"], pinned=options["pinned"])
        from .session import Session

        session = Session(channel, debugger, launch, on_fork=(lambda: _join(address, True)) if launch else None)
    except Exception as error:
        channel.refuse(request, f"{type(error).__name__}: {error}")
        channel.receive()  # The worker either ends this process or lets it go by closing.
        return False
    if launch:
        _dump_stacks_on_signal(options["dump"])
    channel.respond(request, {})
    session.serve(channel)
    return True


def _dump_stacks_on_signal(file: str) -> None:
    """For when native code holds the interpreter lock, and no thread of ours can run. By default the signal is ignored."""
    try:
        faulthandler.register(_signal.SIGURG, os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))
    except OSError:
        pass  # This process has dropped the rights to the folder.


def _describe() -> Message:
    installed = (entry for entry in sys.path if os.path.isdir(os.path.join(entry, "debugpy", "_vendored")))
    return {
        "pid": os.getpid(),
        "executable": sys.executable,
        "version": sys.version_info[:2],
        "abi": _imp.extension_suffixes()[0],
        "library": os.path.dirname(os.__file__),
        "installed": next(installed, None),
    }


def _is_auxiliary() -> bool:
    if os.path.basename(sys.argv[0]) in FRONT_ENDS:
        return True
    command = " ".join(getattr(sys, "orig_argv", ()))
    return sys.argv[0] == "-c" and any(f"from {service} import" in command for service in SERVICES)


def _unload_shadowed(names: set[str]) -> None:
    """The program's own `queue.py` must win over the standard module of that name that the debugger imported."""
    script = sys.argv[0]
    try:
        entries = os.listdir("." if script in ("-m", "-c", "") else os.path.dirname(os.path.realpath(script)))
    except OSError:
        return
    own = {entry[:-3] for entry in entries if entry.endswith(".py")}
    for name in names:
        if name.partition(".")[0] in own:
            del sys.modules[name]
