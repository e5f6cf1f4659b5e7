"""Stands in for PowerShell, which Wine lacks, and from which Breakwater reads the process table.

It ignores the script that it is given, and answers as that script should, from the real processes. So the tests run
all of the clean-up but that script. While the file `broken` is beside it, it fails.
"""

import ctypes
import glob
import io
import os
import re
import shutil
import sys
from ctypes import byref, wintypes

FOLDER = os.path.join(os.environ["SystemRoot"], "System32", "WindowsPowerShell", "v1.0")
QUERY_AND_READ = 0x0410
UNIX_EPOCH_MS = 11_644_473_600_000

kernel = ctypes.WinDLL("kernel32")
kernel.CreateToolhelp32Snapshot.restype = kernel.OpenProcess.restype = wintypes.HANDLE


class ProcessEntry(ctypes.Structure):
    _fields_ = [
        ("size", wintypes.DWORD),
        ("usage", wintypes.DWORD),
        ("pid", wintypes.DWORD),
        ("heap", ctypes.c_size_t),
        ("module", wintypes.DWORD),
        ("threads", wintypes.DWORD),
        ("parent", wintypes.DWORD),
        ("priority", wintypes.LONG),
        ("flags", wintypes.DWORD),
        ("name", wintypes.WCHAR * 260),
    ]


def processes():
    snapshot = wintypes.HANDLE(kernel.CreateToolhelp32Snapshot(2, 0))
    entry = ProcessEntry(size=ctypes.sizeof(ProcessEntry))
    while kernel.Process32NextW(snapshot, byref(entry)):
        yield entry.pid, entry.parent, entry.name
    kernel.CloseHandle(snapshot)


def start_of(pid):
    process = wintypes.HANDLE(kernel.OpenProcess(QUERY_AND_READ, False, pid))
    times = [ctypes.c_uint64() for _ in range(4)]
    known = process and kernel.GetProcessTimes(process, *map(byref, times))
    kernel.CloseHandle(process)
    return times[0].value // 10_000 - UNIX_EPOCH_MS if known else None


def answer(condition):
    if os.path.exists(os.path.join(FOLDER, "broken")):
        print("#end the query failed: Access denied", flush=True)
        return
    wanted = {int(pid) for pid in re.findall(r"ProcessId=(\d+)", condition)}
    for pid, parent, name in processes():
        start = start_of(pid) if pid in wanted or not wanted else None
        if start:
            print(pid, parent, start, name, name, sep="\t")
    print("#end", flush=True)


def install():
    """An .exe that runs this file, made as pip makes one."""
    import ensurepip
    import zipfile

    (pip,) = glob.glob(os.path.join(ensurepip.__path__[0], "_bundled", "pip-*.whl"))
    launcher = zipfile.ZipFile(pip).read("pip/_vendor/distlib/t64.exe")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.write(__file__, "__main__.py")
    shutil.rmtree(FOLDER, ignore_errors=True)
    os.makedirs(FOLDER)
    with open(os.path.join(FOLDER, "powershell.exe"), "wb") as exe:
        exe.write(launcher + f'#!"{sys.executable}" -I\n'.encode() + archive.getvalue())


if sys.argv[1] == "install":
    install()
else:
    for line in sys.stdin:
        answer(line)
