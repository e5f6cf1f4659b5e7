from __future__ import annotations

import os
import re
import signal
from contextlib import contextmanager
from typing import Callable, Iterator

import lldb

from ..linux import LinuxDebugger
from ..model import CRASH_SIGNALS, Frame, StoppedThread, Json, OnPass, RequestError, Breakpoint, Value
from ..names import rust_pattern
from .child import Child
from .frames import LldbFrame, place_of
from .breakpoints import CodeBreakpoint, Watchpoint, CurrentStep
from .values import LldbValue

SETTINGS = (
    "target.preload-symbols false",
    "target.load-script-from-symbol-file false",
    "plugin.jit-loader.gdb.enable off",
)
REASONS = {
    lldb.eStopReasonBreakpoint: "breakpoint",
    lldb.eStopReasonWatchpoint: "watch",
    lldb.eStopReasonPlanComplete: "step",
    lldb.eStopReasonSignal: "signal",
    lldb.eStopReasonExec: "exec",
}
#: LLDB 19 does not tell a script of a fork, so the C library's ways to one are watched. `system` and `popen` use them.
STARTERS = ("fork", "_Fork", "vfork", "posix_spawn", "posix_spawnp")
#: They have negative ids, and few exist before the first step.
INTERNAL_BREAKPOINTS = 32


class Lldb(LinuxDebugger):
    name = "LLDB"
    tested = ("19",)
    capabilities = []

    def __init__(self, debugger: lldb.SBDebugger) -> None:
        self.pid = 0
        self._debugger = debugger
        self._target = lldb.SBTarget()
        self._process = lldb.SBProcess()
        self._child: Child | None = None
        self._moved_at: int | None = None
        #: The SIGSTOPs that were sent, less those that were seen to arrive.
        self._pauses = 0
        self._stepping: lldb.SBThread | None = None
        for setting in SETTINGS:
            self._run(f"settings set {setting}")

    def version(self) -> str:
        return re.sub(r"^.*?version (\S+).*", r"\1", lldb.SBDebugger.GetVersionString(), flags=re.DOTALL)

    def on_child(self, callback: Callable[[], None]) -> None:
        def on_pass(_: Frame) -> bool:
            callback()
            breakpoint.SetEnabled(False)
            return False

        names = " ".join(f"--fullname {name}" for name in STARTERS)
        self._run(f"breakpoint set {names} --skip-prologue false")
        breakpoint = self._newest_breakpoint()
        CodeBreakpoint(breakpoint, on_pass, in_runtime=True)

    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        self._child = Child(argv, cwd, env)
        self.attach(self._child.pid)
        self._child.release()
        self.run_to_exec()
        if self._process.GetState() != lldb.eStateStopped:
            raise RequestError(f"{argv[0]} could not be started.")

    def attach(self, pid: int) -> None:
        self._target, error = self._debugger.CreateTarget(""), lldb.SBError()
        with self._waiting():
            self._process = self._target.Attach(lldb.SBAttachInfo(pid), error)
        _check(error)
        self.pid = pid

    def open_core(self, core: str, program: str) -> StoppedThread:
        self._target, error = self._debugger.CreateTarget(program), lldb.SBError()
        with self._waiting():
            self._process = self._target.LoadCore(core, error)
        _check(error)
        crashed = [stop for stop in self._stops() if stop.signal in CRASH_SIGNALS]
        return crashed[0] if crashed else StoppedThread(self._process.GetThreadAtIndex(0).GetIndexID(), "pause")

    def run_to_exec(self) -> None:
        with self._waiting():
            self._process.Continue()

    def run_to(self, address: int) -> None:
        breakpoint = self._target.BreakpointCreateByAddress(address)
        before = self._process.GetStopID()
        with self._waiting():
            self._process.Continue()
        self._target.BreakpointDelete(breakpoint.GetID())
        if self._process.GetSelectedThread().GetStopReason() == lldb.eStopReasonSignal:
            self._moved_at = before

    def detach(self, kill: bool) -> None:
        if self._process.GetState() == lldb.eStateExited:
            return
        if not kill and self._target.GetNumWatchpoints():
            # LLDB 19 would leave them in the processor, where the next write kills the program.
            self._process.Stop()
            self._target.DeleteAllWatchpoints()
        _check(self._process.Kill() if kill else self._process.Detach())
        if self._pauses and not kill:
            os.kill(self.pid, signal.SIGCONT)

    def move(self, motion: str, frame: Frame) -> None:
        assert isinstance(frame, LldbFrame)
        if self._stepping:
            # A step that a breakpoint cut short would otherwise end in a stop of its own, later.
            self._process.SetSelectedThread(self._stepping)
            self._run("thread plan discard 1")
        thread, error = frame.raw.GetThread(), lldb.SBError()
        self._process.SetSelectedThread(thread)
        self._stepping = None if motion == "continue" else thread
        CurrentStep.thread = None if motion == "continue" else frame.thread
        self._moved_at = self._process.GetStopID()
        if motion == "continue":
            error = self._process.Continue()
        elif motion == "next":
            thread.StepOver(lldb.eOnlyDuringStepping, error)
        elif motion == "step_in":
            thread.StepInto(None, lldb.LLDB_INVALID_LINE_NUMBER, error, lldb.eOnlyDuringStepping)
        else:
            thread.StepOutOfFrame(frame.raw, error)
        _check(error)

    def pause(self) -> None:
        # LLDB 19 loses its own interrupt when that crosses with a breakpoint that does not stop.
        if self._moved_at is not None and self._process.GetState() != lldb.eStateExited:
            self._pauses += 1
            os.kill(self.pid, signal.SIGSTOP)

    def take_stops(self) -> list[StoppedThread]:
        if self._moved_at is None or self._process.GetState() != lldb.eStateStopped:
            return []
        if self._process.GetStopID() == self._moved_at:
            return []
        self._moved_at = None
        stops = self._stops()
        if not self._pauses:
            stops = [stop._replace(reason="suspended") if stop.reason == "pause" else stop for stop in stops]
        elif any(stop.reason == "pause" for stop in stops):
            self._pauses -= 1
        return stops or [StoppedThread(self._process.GetSelectedThread().GetIndexID(), "other")]

    def exit(self) -> Json | None:
        if self._process.GetState() != lldb.eStateExited:
            return None
        # LLDB 19 does not say whether its status is a code or a signal, so only a parent knows.
        return self._child.exit() if self._child else {"code": 0} if self._process.GetExitStatus() == 0 else {}

    def stop_at_crashes(self, stop: bool) -> None:
        self._unhook_thread_sanitizer()
        signals = self._process.GetUnixSignals()
        for number in map(signals.GetSignalAtIndex, range(signals.GetNumSignals())):
            name = signals.GetSignalAsCString(number)
            if name != "SIGSTOP":
                # Breakpoints are SIGTRAPs too, so lldb-server must never pass that on by itself.
                stops = name == "SIGTRAP" or (stop and name in CRASH_SIGNALS)
                signals.SetShouldStop(number, stops)
                signals.SetShouldNotify(number, stops)
                signals.SetShouldSuppress(number, False)

    def break_at_line(self, file: str, line: int, on_pass: OnPass) -> Breakpoint:
        breakpoint = CodeBreakpoint(self._target.BreakpointCreateByLocation(file, line), on_pass)
        if breakpoint.locations():
            return breakpoint
        # LLDB 19 compares paths as text, and the compiler may have seen this one through a symlink.
        by_name = CodeBreakpoint(self._target.BreakpointCreateByLocation(os.path.basename(file), line), on_pass)
        for at in by_name.locations():
            if os.path.realpath(at.file or "") != file:
                at.disable()
        fits = by_name.locations()
        (breakpoint if fits else by_name).delete()
        return by_name if fits else breakpoint

    def break_in_function(self, name: str, rust: bool, on_pass: OnPass) -> Breakpoint:
        on_pass = _in_own_frame(name.rpartition("::")[2], on_pass)
        if rust:
            return CodeBreakpoint(self._target.BreakpointCreateByRegex(rust_pattern(name)), on_pass)
        by_name = CodeBreakpoint(self._target.BreakpointCreateByName(name), on_pass)
        if by_name.locations():
            return by_name
        # LLDB 19 misses a name with an ABI tag, which GCC gives to every function that returns a `std::string`.
        tagged = CodeBreakpoint(self._target.BreakpointCreateByRegex(rf"(^|::){re.escape(name)}\[abi:"), on_pass)
        found = tagged.locations()
        (by_name if found else tagged).delete()
        return tagged if found else by_name

    def break_at_symbol(self, name: str, on_pass: OnPass) -> Breakpoint:
        self._run(f"breakpoint set --name {name} --skip-prologue false")
        return CodeBreakpoint(self._newest_breakpoint(), on_pass, in_runtime=True)

    def break_at_address(self, address: int, on_pass: OnPass) -> Breakpoint:
        return CodeBreakpoint(self._target.BreakpointCreateByAddress(address), on_pass)

    def watch(self, address: int, size: int) -> Breakpoint:
        return Watchpoint(self._target, address, size)

    def threads(self) -> list[tuple[int, str]]:
        return [(thread.GetIndexID(), thread.GetName() or f"thread {thread.GetIndexID()}") for thread in self._process]

    def top(self, thread: int | None = None) -> Frame:
        chosen = self._process.GetSelectedThread() if thread is None else self._process.GetThreadByIndexID(thread)
        if not chosen.IsValid():
            raise RequestError(f"There is no thread {thread}.", "input", inspect="threads")
        return LldbFrame(chosen.GetFrameAtIndex(0))

    def returned(self) -> Value | None:
        value = self._stepping.GetStopReturnValue() if self._stepping else lldb.SBValue()
        return LldbValue(value) if value.IsValid() else None

    def fault_address(self, thread: int) -> int | None:
        text = self._process.GetThreadByIndexID(thread).GetStopDescription(300) or ""
        match = re.search(r"(?:not mapped|permissions|illegal).*address[:=] ?(0x[\da-f]+|0)\b", text)
        return int(match.group(1), 16) if match else None

    def read(self, address: int, count: int) -> bytes:
        error = lldb.SBError()
        data = self._process.ReadMemory(address, count, error)
        if error.Fail() or len(data) < count:
            raise RequestError(f"The memory at {address:#x} cannot be read.")
        return bytes(data)

    def write(self, address: int, data: bytes) -> None:
        error = lldb.SBError()
        self._process.WriteMemory(address, data, error)
        _check(error)

    def address_of(self, symbol: str) -> int | None:
        for context in self._target.FindSymbols(symbol):
            address = context.GetSymbol().GetStartAddress().GetLoadAddress(self._target)
            if address != lldb.LLDB_INVALID_ADDRESS and context.GetSymbol().GetType() != lldb.eSymbolTypeTrampoline:
                return int(address)
        return None

    def symbol_at(self, address: int) -> str:
        return str(self._target.ResolveLoadAddress(address).GetSymbol().GetName() or "")

    def place_of(self, address: int) -> tuple[str | None, int]:
        return place_of(self._target.ResolveLoadAddress(address).GetLineEntry())

    def instructions(self, address: int, count: int) -> list[tuple[int, str]]:
        self.read(address, 1)
        target, found = self._target, []
        for at in target.ReadInstructions(target.ResolveLoadAddress(address), count):
            comment = at.GetComment(target)
            text = f"{at.GetMnemonic(target)} {at.GetOperands(target)}" + (f" <{comment}>" if comment else "")
            found.append((at.GetAddress().GetLoadAddress(target), text))
        return found

    def _unhook_thread_sanitizer(self) -> None:
        """LLDB's own hook runs code in the program, which crashes in GCC's runtime and leaves its locks held."""
        for id in range(1, INTERNAL_BREAKPOINTS):
            hook = self._target.FindBreakpointByID(-id)
            if any("__tsan_on_report" in (at.GetAddress().GetSymbol().GetName() or "") for at in hook):
                hook.SetEnabled(False)

    def _stops(self) -> list[StoppedThread]:
        stops = []
        for thread in self._process:
            reason, name = REASONS.get(thread.GetStopReason()), ""
            if reason == "signal":
                name = self._process.GetUnixSignals().GetSignalAsCString(thread.GetStopReasonDataAtIndex(0))
            if reason:
                stops.append(StoppedThread(thread.GetIndexID(), "pause" if name == "SIGSTOP" else reason, name))
        return stops

    def _newest_breakpoint(self) -> lldb.SBBreakpoint:
        return self._target.GetBreakpointAtIndex(self._target.GetNumBreakpoints() - 1)

    def _run(self, command: str) -> None:
        self._debugger.GetCommandInterpreter().HandleCommand(command, lldb.SBCommandReturnObject())

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self._debugger.SetAsync(False)
        try:
            yield
        finally:
            self._debugger.SetAsync(True)


def _in_own_frame(function: str, on_pass: OnPass) -> OnPass:
    """Where a function begins with an inlined call, LLDB 19 gives that call's frame."""
    return lambda frame: on_pass(
        next(each for each in frame.outwards() if not each.is_inlined() or each.function().endswith(function))
    )


def _check(error: lldb.SBError) -> None:
    if error.Fail():
        raise RequestError(error.GetCString() or "LLDB gave no cause.")
