"""Keeps the start-up hook in the environment of Python children, even when the parent gives them a new one."""

from __future__ import annotations

import os
import sys
from typing import Any, Mapping

SOCKET_VARIABLE = "BREAKWATER_PYTHON_SOCKET"


def pass_hook_on(address: str) -> None:
    if os.name != "posix":
        return
    import _posixsubprocess

    hook = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hook")
    fork_exec, posix_spawn = _posixsubprocess.fork_exec, os.posix_spawn

    def hooked(given: Mapping[Any, Any] | None) -> dict[str, str]:
        env = {
            os.fsdecode(name): os.fsdecode(value) for name, value in (os.environ if given is None else given).items()
        }
        path = [entry for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry]
        if hook not in path:
            env["PYTHONPATH"] = os.pathsep.join([hook, *path])
        return {SOCKET_VARIABLE: address, "PYTHONUNBUFFERED": "1", **env}

    def hooked_fork_exec(*args: Any) -> int:
        if _is_python(args[0]):
            env = hooked(None if args[5] is None else dict(entry.split(b"=", 1) for entry in args[5]))
            args = (*args[:5], [os.fsencode(f"{name}={value}") for name, value in env.items()], *args[6:])
        return fork_exec(*args)

    def hooked_posix_spawn(path: Any, argv: Any, env: Any, **options: Any) -> int:
        return posix_spawn(path, argv, hooked(env) if _is_python(argv) else env, **options)

    _posixsubprocess.fork_exec = hooked_fork_exec
    os.posix_spawn = hooked_posix_spawn
    if hasattr(sys.modules.get("subprocess"), "_fork_exec"):
        setattr(sys.modules["subprocess"], "_fork_exec", hooked_fork_exec)


def _is_python(argv: Any) -> bool:
    return bool(argv) and os.path.basename(os.fsdecode(argv[0])).startswith(("python", "pypy", "pytest"))
