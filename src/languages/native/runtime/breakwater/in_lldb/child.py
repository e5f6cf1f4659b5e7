"""Starts the program as LLDB's own child, held until LLDB has attached.

LLDB's launcher can hand down no descriptors, and reports a death by signal 11 as exit code 11.
"""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess

from ..model import Json

PR_SET_PDEATHSIG = 1
PR_SET_PTRACER = 0x59616D61
ADDR_NO_RANDOMIZE = 0x0040000
STDIO = (3, 4, 5)
EXIT_SECONDS = 10


class Child:
    def __init__(self, argv: list[str], cwd: str, env: dict[str, str]) -> None:
        libc, debugger = ctypes.CDLL(None), os.getpid()
        gate, self._release = os.pipe()

        def prepare() -> None:
            # lldb-server is a sibling, which Yama would not let attach.
            libc.prctl(PR_SET_PTRACER, ctypes.c_ulong(debugger), 0, 0, 0)
            # If LLDB dies, the program must not run on with breakpoints in its code.
            libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0)
            # As under any debugger, addresses are the same in every run.
            libc.personality(ADDR_NO_RANDOMIZE)
            # What the program sends to its process group must not reach LLDB.
            os.setpgid(0, 0)
            signal.pthread_sigmask(signal.SIG_SETMASK, [])
            os.dup2(gate, 3)

        script = 'read -r _ <&3 && exec "$@" 3<&-'
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", script, "sh", *argv],
            cwd=cwd,
            env=env,
            stdin=STDIO[0],
            stdout=STDIO[1],
            stderr=STDIO[2],
            pass_fds=[3],
            preexec_fn=prepare,
        )
        self.pid = self._process.pid
        for descriptor in (gate, *STDIO):
            os.close(descriptor)

    def release(self) -> None:
        os.write(self._release, b"\n")

    def exit(self) -> Json:
        try:
            status = self._process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return {}
        return {"code": status} if status >= 0 else {"signal": signal.Signals(-status).name}
