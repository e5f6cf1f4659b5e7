from __future__ import annotations

import os
import re
import shlex
import signal
from typing import Callable

import gdb

from .. import channel
from ..linux import LinuxDebugger
from ..model import (
    BACKWARDS,
    CRASH_SIGNALS,
    Frame,
    StoppedThread,
    Json,
    OnPass,
    RequestError,
    Breakpoint,
    Value,
)
from .frames import Calls, GdbFrame, place_of
from .recording import Recording
from .stops import cause_of, killed
from .breakpoints import ChildCatchpoints, CodeBreakpoint, Watchpoint, disable_by_address, rust_functions
from .tasks import pending_awaits
from .values import GdbValue

SETTINGS = (
    "confirm off",
    "width 0",
    "breakpoint pending on",
    "backtrace past-main on",
    "unwindonsignal on",
    "print frame-arguments none",
    "print thread-events off",
    "suppress-cli-notifications on",
    "source open off",
)
COMMANDS = {
    "continue": "continue",
    "next": "next",
    "step_in": "step",
    "step_out": "finish",
    "step_back": "reverse-next",
    "back_out": "reverse-next",
    "reverse": "reverse-continue",
}


def run(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


class Gdb(LinuxDebugger):
    name = "GDB"
    tested = ("14", "15", "16", "17")
    capabilities = ["reverse"]

    def __init__(self) -> None:
        self.pid = 0
        self._stops: list[StoppedThread] = []
        self._exit: Json | None = None
        self._pausing = False
        self._replays = False
        #: The program stands at a SIGTRAP of its own, which it has yet to get.
        self._owes_trap = False
        self._is_stepping = False
        self._history_before = 0
        self._recording = Recording()
        for setting in SETTINGS:
            run(f"set {setting}")
        run("handle all SIGINT nostop noprint pass")
        # A pause is a SIGSTOP, which unlike GDB's own SIGINT no program can block.
        run("handle SIGSTOP stop print nopass")
        gdb.events.stop.connect(self._on_stop)
        gdb.events.executable_changed.connect(disable_by_address)
        gdb.events.exited.connect(self._on_exit)

    def version(self) -> str:
        return re.sub(r"^\D*([\d.]*).*", r"\1", gdb.VERSION)

    def on_child(self, callback: Callable[[], None]) -> None:
        ChildCatchpoints(callback)

    def is_in_call(self) -> bool:
        return Calls.active

    def launch(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        run(f"file {shlex.quote(argv[0])}")
        inferior = gdb.selected_inferior()
        inferior.clear_env()
        for name, value in env.items():
            inferior.set_env(name, value)
        inferior.arguments = f"{shlex.join(argv[1:])} <&3 >&4 2>&5 3<&- 4>&- 5>&-"
        gdb.set_parameter("cwd", cwd)
        run("starti")
        self.pid = inferior.pid
        self._forget_stops()
        run("catch exec")
        for descriptor in (3, 4, 5):
            os.close(descriptor)

    def attach(self, pid: int) -> None:
        run(f"attach {pid}")
        self.pid = pid
        self._forget_stops()
        run("catch exec")

    def open_core(self, core: str, program: str) -> StoppedThread:
        run(f"file {shlex.quote(program)}")
        # From version 16 on the name is read like a shell word; before, as it stands.
        text = run(f"core-file {shlex.quote(core) if int(gdb.VERSION.split('.')[0]) >= 16 else core}")
        number = int(gdb.parse_and_eval("$_siginfo.si_signo")) if "terminated with signal" in text else 0
        name = signal.Signals(number).name if number else ""
        return StoppedThread(gdb.selected_thread().global_num, "signal" if name in CRASH_SIGNALS else "pause", name)

    def run_to_exec(self) -> None:
        run("continue")
        self._forget_stops()

    def run_to(self, address: int) -> None:
        breakpoint = gdb.Breakpoint(f"*{address:#x}", internal=True)
        run("continue")
        breakpoint.delete()
        self._stops = [stop for stop in self._stops if stop.reason == "signal"]

    def detach(self, kill: bool) -> None:
        if gdb.selected_inferior().pid:
            run("kill" if kill else "detach")
            if self._pausing and not kill:
                os.kill(self.pid, signal.SIGCONT)

    def move(self, motion: str, frame: Frame) -> None:
        assert isinstance(frame, GdbFrame)
        frame.select()
        self._history_before = gdb.history_count()
        self._is_stepping = motion not in ("continue", "reverse")
        self._replays = motion in BACKWARDS or self._recording.is_replaying()
        if motion == "back_out" and self._back_out(frame):
            return
        if self._recording.at_unrecordable and not self._replays:
            self._recording.skip_unrecordable()
            self._stops = [StoppedThread(frame.thread, "other")]
            return
        try:
            self._start(COMMANDS[motion])
        except gdb.error as error:
            if "Process record" in str(error):
                self._recording.at_unrecordable = True
            elif Watchpoint.all and gdb.parameter("can-use-hw-watchpoints"):
                Watchpoint.use_software()
                channel.note("The processor cannot watch this memory, so GDB checks it at each instruction: slowly.")
            else:
                raise
            self.move(motion, self.top(frame.thread) if motion != "step_out" else frame)

    def pause(self) -> None:
        thread = gdb.selected_thread()
        if thread and thread.is_running() and not self._pausing:
            self._pausing = True
            os.kill(self.pid, signal.SIGSTOP)

    def take_stops(self) -> list[StoppedThread]:
        stops, self._stops = self._stops, []
        return stops

    def exit(self) -> Json | None:
        return killed(self.pid) if self._exit is None else self._exit

    def stop_at_crashes(self, stop: bool) -> None:
        run(f"handle {' '.join(CRASH_SIGNALS)} {'stop print' if stop else 'nostop noprint'} pass")

    def break_at_line(self, file: str, line: int, on_pass: OnPass) -> Breakpoint:
        breakpoint = CodeBreakpoint(on_pass, [{"source": file, "line": line}])
        if breakpoint.locations():
            return breakpoint
        # Debug information may hold relative paths, or those of a folder that has moved.
        by_name = CodeBreakpoint(on_pass, [{"source": os.path.basename(file), "line": line}])
        found = by_name.locations()
        fits = found and all(at.file and file.endswith(os.path.normpath(f"/{at.file}")) for at in found)
        (breakpoint if fits else by_name).delete()
        return by_name if fits else breakpoint

    def break_in_function(self, name: str, rust: bool, on_pass: OnPass) -> Breakpoint:
        places = rust_functions(name) if rust else []
        if not places or name.rpartition("::")[2] == "main":
            return CodeBreakpoint(on_pass, places or [{"function": name}])
        # The `main` that rustc writes for a test program claims the crate's first line too.
        return CodeBreakpoint(lambda frame: not frame.function().endswith("::main") and on_pass(frame), places)

    def break_at_symbol(self, name: str, on_pass: OnPass) -> Breakpoint:
        address = self.address_of(name) or self.address_of(f"__rustc::{name}")
        places = [{"spec": f"*{address:#x}"}] if address else []
        return CodeBreakpoint(lambda frame: not Calls.active and on_pass(frame), places)

    def break_at_address(self, address: int, on_pass: OnPass) -> Breakpoint:
        return CodeBreakpoint(on_pass, [{"spec": f"*{address:#x}"}])

    def watch(self, address: int, size: int) -> Breakpoint:
        return Watchpoint(address, size)

    def pending_awaits(self, is_library: Callable[[str], object]) -> list[str]:
        return pending_awaits(self, is_library)

    def record(self) -> None:
        self._recording.start()

    def threads(self) -> list[tuple[int, str]]:
        return sorted((thread.global_num, thread.name or f"thread {thread.num}") for thread in _threads())

    def top(self, thread: int | None = None) -> Frame:
        chosen = gdb.selected_thread()
        if thread is not None and (chosen is None or chosen.global_num != thread):
            chosen = next((found for found in _threads() if found.global_num == thread), None)
        if chosen is None:
            raise RequestError(f"There is no thread {thread}.", "input", inspect="threads")
        if chosen != gdb.selected_thread():
            chosen.switch()
        return GdbFrame(gdb.newest_frame(), chosen)

    def returned(self) -> Value | None:
        return GdbValue(gdb.history(0)) if gdb.history_count() > self._history_before else None

    def fault_address(self, thread: int) -> int | None:
        self.top(thread)
        info = gdb.convenience_variable("_siginfo")
        # Only the kernel's own page faults come with an address.
        return int(info["_sifields"]["_sigfault"]["si_addr"]) if 0 < int(info["si_code"]) < 128 else None

    def read(self, address: int, count: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, count))

    def write(self, address: int, data: bytes) -> None:
        gdb.selected_inferior().write_memory(address, data)

    def address_of(self, symbol: str) -> int | None:
        try:
            with gdb.with_parameter("language", "c"):
                return int(gdb.parse_and_eval(f"&'{symbol}'"))
        except gdb.error:
            return None

    def symbol_at(self, address: int) -> str:
        with gdb.with_parameter("print asm-demangle", True):
            match = re.fullmatch(r"\S+ <(.*)>", gdb.format_address(address))
        return match.group(1) if match else ""

    def place_of(self, address: int) -> tuple[str | None, int]:
        return place_of(gdb.find_pc_line(address))

    def instructions(self, address: int, count: int) -> list[tuple[int, str]]:
        with gdb.with_parameter("print asm-demangle", True):
            found = gdb.selected_inferior().architecture().disassemble(address, count=count)
        return [(instruction["addr"], instruction["asm"]) for instruction in found]

    def _forget_stops(self) -> None:
        self._stops.clear()
        self._owes_trap = False

    def _start(self, command: str) -> None:
        """GDB needs SIGTRAP for itself, so it is passed on only for the one resume that owes it to the program."""
        if not self._owes_trap or self._replays:
            run(f"{command} &")
            return
        self._owes_trap = False
        run("handle SIGTRAP pass")
        try:
            run(f"{command} &")
        finally:
            run("handle SIGTRAP nopass")

    def _back_out(self, frame: Frame) -> bool:
        """Returns whether it moved. `reverse-finish` would need symbols that libc does not have."""
        goal = (frame.older() or frame).register("sp")
        self._stops = []
        while self.top().register("sp") < goal:
            run("reverse-nexti")
            if self._recording.is_at_start():
                break
        return bool(self._stops)

    def _on_stop(self, event: gdb.StopEvent) -> None:
        if Calls.active:
            return
        reason, name = cause_of(event, self._is_stepping)
        if name == "SIGSTOP":
            sender = gdb.convenience_variable("_siginfo")["_sifields"]["_kill"]["si_pid"]
            reason = "pause" if self._pausing or sender == os.getpid() else "suspended"
            self._pausing = False
        elif name.startswith("SIG"):
            reason, self._owes_trap = "signal", name == "SIGTRAP"
        elif reason == "other" and self._replays:
            reason = "history"  # GDB 17 gives no reason at either end of a recording, nor where it cannot record.
        elif reason == "other":
            self._recording.at_unrecordable = self._recording.active
        self._stops = [StoppedThread(gdb.selected_thread().global_num, reason, name)]

    def _on_exit(self, event: gdb.ExitedEvent) -> None:
        number = gdb.convenience_variable("_exitsignal")
        if hasattr(event, "exit_code"):
            self._exit = {"code": event.exit_code}
        else:
            self._exit = {} if number is None else {"signal": signal.Signals(int(number)).name}


def _threads() -> tuple[gdb.InferiorThread, ...]:
    return tuple(gdb.selected_inferior().threads())
