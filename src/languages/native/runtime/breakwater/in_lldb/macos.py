"""LLDB on macOS, where a process has no /proc and its C library is not glibc."""

from __future__ import annotations

import os
import re
import signal

import lldb

from ..model import Json, RequestError, StoppedThread
from .child import STDIO
from .debugger import Lldb

#: LLDB would stop at the Mach exception, and meet it again at every continue. Ignored, it becomes the usual signal.
AS_SIGNALS = "EXC_BAD_ACCESS|EXC_BAD_INSTRUCTION|EXC_ARITHMETIC"
#: The offset of `_flags` in a `FILE`, and its `__SNBF`.
FILE_FLAGS, UNBUFFERED = 16, 2


class MacLldb(Lldb):
    tested = ()

    def __init__(self, debugger: lldb.SBDebugger) -> None:
        super().__init__(debugger)
        self._run(f"settings set platform.plugin.darwin.ignored-exceptions {AS_SIGNALS}")

    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        """By LLDB's own launcher: no debugger may attach to /bin/sh, which holds the program back on Linux."""
        info, error = lldb.SBLaunchInfo(argv[1:]), lldb.SBError()
        info.SetWorkingDirectory(cwd)
        info.SetEnvironmentEntries([f"{name}={value}" for name, value in env.items()], False)
        info.SetLaunchFlags(lldb.eLaunchFlagStopAtEntry | lldb.eLaunchFlagDisableASLR)
        for stream, descriptor in enumerate(STDIO):
            os.set_blocking(descriptor, True)
            # LLDB gives a terminal to a stream that has no action of its own, and does not count a copy as one.
            info.AddSuppressFileAction(stream, stream == 0, stream != 0)
            info.AddDuplicateFileAction(descriptor, stream)
        self._target = self._debugger.CreateTarget(argv[0], None, None, False, error)
        if error.Success():
            with self._waiting():
                self._process = self._target.Launch(info, error)
        for descriptor in STDIO:
            os.close(descriptor)
        if error.Fail() or self._process.GetState() != lldb.eStateStopped:
            cause = error.GetCString() or self._process.GetExitDescription() or "LLDB gave no cause"
            raise RequestError(f"{argv[0]} could not be started: {cause}")
        self.pid = self._process.GetProcessID()

    def entry_address(self) -> int:
        entry = first_code(self._target.FindModule(self._target.GetExecutable()))
        loaded = entry.GetLoadAddress(self._target)
        # Addresses are not randomised, so a program that dyld has yet to announce is where its file says.
        return int(entry.GetFileAddress() if loaded == lldb.LLDB_INVALID_ADDRESS else loaded)

    def unbuffer_stdout(self) -> None:
        pointer = self.address_of("__stdoutp")
        if pointer:
            flags = self.word(pointer) + FILE_FLAGS
            self.write(flags, (self.word(flags, 2) | UNBUFFERED).to_bytes(2, "little"))

    def handles(self, signal: int) -> bool:
        return False

    def fault_address(self, thread: int) -> int | None:
        """debugserver's account of a signal has no address, but the processor's exception state has."""
        top = self._process.GetThreadByIndexID(thread).GetFrameAtIndex(0)
        registers = (top.FindRegister(name) for name in ("far", "faultvaddr"))
        return next((int(register.GetValueAsUnsigned()) for register in registers if register.IsValid()), None)

    def exit(self) -> Json | None:
        if self._process.GetState() != lldb.eStateExited:
            return None
        killed = re.search(r"due to signal (\d+)", self._process.GetExitDescription() or "")
        if killed:
            return {"signal": signal.Signals(int(killed.group(1))).name}
        status = self._process.GetExitStatus()
        return {"code": status} if status >= 0 else {}

    def _stops(self) -> list[StoppedThread]:
        # A trap instruction stays a Mach exception, since breakpoints need those.
        trapped = [thread for thread in self._process if thread.GetStopReason() == lldb.eStopReasonException]
        return super()._stops() + [StoppedThread(thread.GetIndexID(), "signal", "SIGTRAP") for thread in trapped]


def first_code(program: lldb.SBModule) -> lldb.SBAddress:
    """A Mach-O file's entry point is `main` itself. dyld runs the constructors of globals before that."""
    constructors = program.FindSection("__init_offsets")
    if not constructors.IsValid():
        return program.GetObjectFileEntryPointAddress()
    offset = constructors.GetSectionData().GetUnsignedInt32(lldb.SBError(), 0)
    return program.ResolveFileAddress(program.GetObjectFileHeaderAddress().GetFileAddress() + offset)
