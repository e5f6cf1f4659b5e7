"""What either debugger reads from Linux and its C library. `in_lldb/macos.py` overrides all of it."""

from __future__ import annotations

import struct

from . import channel
from .model import Debugger

AT_ENTRY = 9
IO_UNBUFFERED = 2


class LinuxDebugger(Debugger):
    def entry_address(self) -> int:
        with open(f"/proc/{self.pid}/auxv", "rb") as auxv:
            return int(dict(struct.iter_unpack("QQ", auxv.read()))[AT_ENTRY])

    def handles(self, signal: int) -> bool:
        with open(f"/proc/{self.pid}/status", encoding="latin1") as status:
            caught = next(line.split()[1] for line in status if line.startswith("SigCgt:"))
        return bool(int(caught, 16) >> (signal - 1) & 1)

    def unbuffer_stdout(self) -> None:
        flags = self.address_of("_IO_2_1_stdout_")
        if flags:
            self.write(flags, (self.word(flags, 4) | IO_UNBUFFERED).to_bytes(4, "little"))
        elif self.address_of("__stdout_used"):
            channel.note("This program uses musl, whose stdout Breakwater cannot unbuffer: output may come late.")
