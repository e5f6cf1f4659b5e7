"""GDB's own recording, which lets a program run backwards."""

from __future__ import annotations

import re

import gdb

from .. import channel
from .breakpoints import Watchpoint

MAX_INSTRUCTIONS = 1_000_000


class Recording:
    def __init__(self) -> None:
        self.active = False
        #: The program stands at an instruction that GDB cannot record.
        self.at_unrecordable = False

    def start(self) -> None:
        gdb.execute(f"set record full insn-number-max {MAX_INSTRUCTIONS}")
        gdb.execute("set record full stop-at-limit off")
        # The processor's watchpoints do not see a replay.
        Watchpoint.use_software()
        gdb.execute("record full")
        self.active = True

    def is_replaying(self) -> bool:
        return self.active and "Replay mode" in gdb.execute("info record", to_string=True)

    def is_at_start(self) -> bool:
        """Only within the history does GDB number the current instruction."""
        text = gdb.execute("info record", to_string=True)
        current, lowest = (re.search(rf"{word} .*number is (\d+)", text) for word in ("Current", "Lowest"))
        return not current or not lowest or int(current.group(1)) <= int(lowest.group(1))

    def skip_unrecordable(self) -> None:
        """Takes the one instruction unrecorded, which costs the history so far."""
        self.at_unrecordable = False
        gdb.execute("record stop", to_string=True)
        gdb.execute("stepi", to_string=True)
        if gdb.selected_inferior().pid:
            gdb.execute("record full")
            channel.note("GDB could not record one instruction, so the history now begins after it.")
