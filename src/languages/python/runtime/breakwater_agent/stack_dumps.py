"""faulthandler writes the stacks to a file of the worker's: at a crash, and when no thread of ours can run."""

from __future__ import annotations

import _signal
import faulthandler
import os
from typing import Any

from .channel import out_of_the_way
from .patches import Patches


class StackDumps:
    def __init__(self, folder: str, patches: Patches) -> None:
        self._folder = folder
        self._patches = patches
        # There is one handler for crashes. The program has it if it asks for it, as pytest does.
        self._program_handles_crashes = faulthandler.is_enabled()
        patches.on_import("faulthandler", self._hide)

    def start(self) -> None:
        """Again after a fork, since each process has a file."""
        file = os.path.join(self._folder, f"stacks-{os.getpid()}")
        try:
            dump = out_of_the_way(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600))
        except OSError:
            return  # This process has dropped the rights to the folder.
        # For when native code holds the interpreter lock. SIGURG is otherwise ignored.
        if hasattr(_signal, "SIGURG") and _signal.getsignal(_signal.SIGURG) == _signal.SIG_DFL:
            faulthandler.register(_signal.SIGURG, dump)
        if not self._program_handles_crashes:
            faulthandler.enable(dump)

    def _hide(self, module: Any) -> None:
        enable, is_enabled = module.enable, module.is_enabled

        def enable_for_program(*args: Any, **kwargs: Any) -> None:
            enable(*args, **kwargs)
            self._program_handles_crashes = True

        self._patches.set(module, "enable", enable_for_program)
        self._patches.set(module, "is_enabled", lambda: self._program_handles_crashes and is_enabled())
