"""Joins this process to the debug session over the worker's socket."""

from __future__ import annotations

import os
import sys

from . import children, frames
from .channel import SocketChannel
from .patches import Patches
from .session import Session
from .stack_dumps import StackDumps
from .threads import get_ident

SOCKET_VARIABLE = "BREAKWATER_PYTHON_SOCKET"
# Programs that only start the real one, or that serve it.
FRONT_ENDS = {"conda", "hatch", "mamba", "pdm", "pip", "pip3", "pipenv", "pipx", "poetry", "virtualenv"}
SERVICES = ("multiprocessing.resource_tracker",)


def launched() -> None:
    """At the start of any Python process that the command leads to."""
    address = os.environ.get(SOCKET_VARIABLE)
    if address and _is_tox():
        # It gives its commands only the variables that it knows.
        children.pass_hook_on(Patches(), {SOCKET_VARIABLE: address}, lambda _cause: None)
    elif address and not _is_auxiliary():
        # Python 3.8 keeps the script's name as typed, and the program may leave this folder.
        frames.real_path(sys.argv[0])
        _LaunchedProcess(address).start()


def injected(address: str, main_thread: int) -> None:
    """In a running process, on a thread of its own."""
    channel = _connect(address)
    if channel:
        _serve(Session(channel, main_thread), channel, address)


class _LaunchedProcess:
    """It has one session, and after a fork, the child has a new one."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._session: Session | None = None
        # These outlast a fork.
        self._patches = Patches()
        self._dumps = StackDumps(_folder_of(address), self._patches)

    def start(self) -> None:
        self._join()
        if self._session:
            children.pass_hook_on(self._patches, {SOCKET_VARIABLE: self._address}, self._lost, self._starting)

    def _join(self) -> None:
        channel = _connect(self._address)
        if channel:
            self._session = Session(channel, get_ident(), rejoin=self._join)
            self._dumps.start()
            _serve(self._session, channel, self._address)

    def _lost(self, cause: str) -> None:
        if self._session:
            self._session.reporter.lost(cause)

    def _starting(self, argv: list[str]) -> None:
        if self._session:
            self._session.reporter.event("starting", {"argv": argv})


def _folder_of(address: str) -> str:
    """The name of a pipe on Windows holds that folder too."""
    return os.path.dirname(address.replace("\\\\.\\pipe\\", "", 1))


def _connect(address: str, cut_off: bool = False) -> SocketChannel | None:
    try:
        channel = SocketChannel(address)
    except OSError:
        return None  # The debug session is over, and this process was meant to outlive it.
    about = {"pid": os.getpid(), "executable": sys.executable, "version": sys.version_info[:2]}
    channel.event("hello", {**about, "library": os.path.dirname(os.__file__), "cutOff": cut_off})
    return channel


def _serve(session: Session, channel: SocketChannel, address: str) -> None:
    def report_cut() -> None:
        session.close()
        other = _connect(address, cut_off=True)
        if other:
            other.receive()  # The worker closes it once it has taken note.
            other.close()

    channel.on_cut = report_cut
    session.serve(channel)


def _is_auxiliary() -> bool:
    if frames.command_name(sys.argv[0]) in FRONT_ENDS:
        return True
    command = " ".join(getattr(sys, "orig_argv", ()))
    return sys.argv[0] == "-c" and any(f"from {service} import" in command for service in SERVICES)


def _is_tox() -> bool:
    return frames.command_name(sys.argv[0]) == "tox" or getattr(sys, "orig_argv", [])[1:3] == ["-m", "tox"]
