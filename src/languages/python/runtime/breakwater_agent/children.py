"""Hides the start-up hook from `os.environ`, and keeps it in the environment of the processes that need it."""

from __future__ import annotations

import os
import re
import sys
from typing import Any, Callable, Mapping

from .patches import Patches

# Any value turns buffering off. This one says that the user did not ask for it.
UNBUFFERED = "breakwater"

_HOOK = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hook")
# An interpreter's flags that make it ignore the hook, or that end its flags.
_ISOLATING = re.compile(r"-[^-cmWX]*[IES]")
_LAST_FLAG = re.compile(r"[^-]|-$|-[^-WX]*[cm]")
_WINDOWS_WORD = re.compile(r'(?:"[^"]*"|\S)+')


def pass_hook_on(
    patches: Patches,
    variables: dict[str, str],
    lost: Callable[[str], None],
    starting: Callable[[list[str]], None] = lambda _argv: None,
) -> None:
    """A child that inherits the environment has the hook anyway. This is for one that is given an environment.

    `starting` is told each command, since a shell's may keep a Python from finding the hook.
    """

    def hooked(argv: Any, given: Mapping[Any, Any] | None) -> Mapping[Any, Any] | None:
        words = [os.fsdecode(word) for word in argv or ()]
        is_python = bool(words) and os.path.basename(words[0]).startswith(("python", "pypy", "pytest"))
        if is_python and _is_isolated(words):
            lost("a Python child process was started with -I, -E or -S, and is not debugged")
        starting(words)
        source = environ if given is None else given
        env = {os.fsdecode(name): os.fsdecode(value) for name, value in source.items()}
        # One that was made from `os.environ` may lead to Python by way of a shell. So may all that tox runs.
        if not (is_python or patches.module("tox")) and variables.keys().isdisjoint(env):
            starting(["env", "-i", *words])
            return given
        if given is None and "PYTHONPATH" not in env and variables.keys() <= env.keys():
            return given
        path = [entry for entry in env.get("PYTHONPATH", "").split(os.pathsep) if entry and entry != _HOOK]
        return {**variables, "PYTHONUNBUFFERED": UNBUFFERED, **env, "PYTHONPATH": os.pathsep.join([_HOOK, *path])}

    def patch_subprocess(module: Any) -> None:
        name = "_fork_exec" if hasattr(module, "_fork_exec") else "fork_exec"
        original = getattr(module, name)

        def fork_exec(*args: Any) -> Any:
            given = None if args[5] is None else dict(entry.split(b"=", 1) for entry in args[5])
            env = hooked(args[0], given)
            if env is not None and env is not given:
                args = (*args[:5], [os.fsencode(f"{key}={value}") for key, value in env.items()], *args[6:])
            return original(*args)

        patches.set(module, name, fork_exec)

    def patch_windows(module: Any) -> None:
        original = module.CreateProcess

        def create_process(program: Any, line: str | None, *args: Any) -> Any:
            words = [word.replace('"', "") for word in _WINDOWS_WORD.findall(line or "")]
            return original(program, line, *args[:4], hooked(words, args[4]), *args[5:])

        patches.set(module, "CreateProcess", create_process)

    def patch_os(name: str) -> None:
        original = getattr(program_os, name)

        def start(path: Any, argv: Any, env: Any, **options: Any) -> Any:
            return original(path, argv, hooked(argv, env), **options)

        patches.set(program_os, name, start)

    def system(command: Any) -> int:
        starting(["sh", "-c", os.fsdecode(command)])
        return run_in_shell(command)

    program_os = patches.module("os")
    run_in_shell: Callable[[Any], int] = program_os.system
    patches.set(program_os, "system", system)
    environ = getattr(program_os, "environb", program_os.environ)
    _hide(environ)
    if sys.platform == "win32":
        patches.on_import("_winapi", patch_windows)
    # From Python 3.11 it keeps a reference of its own, which it may have taken before we came.
    if hasattr(patches.module("subprocess"), "_fork_exec"):
        patch_subprocess(patches.module("subprocess"))
    patches.on_import("_posixsubprocess", patch_subprocess)
    for name in ("posix_spawn", "posix_spawnp", "execve"):
        if hasattr(program_os, name):
            patch_os(name)


def _hide(environ: Any) -> None:
    """Only from Python's copy of the environment, so that children still inherit the real one."""
    copy: dict[Any, Any] = environ._data
    stored: Callable[[str], Any] = str if sys.platform == "win32" else os.fsencode
    if copy.get(stored("PYTHONUNBUFFERED")) == stored(UNBUFFERED):
        del copy[stored("PYTHONUNBUFFERED")]
    entries = os.fsdecode(copy.get(stored("PYTHONPATH"), "")).split(os.pathsep)
    if entries == [_HOOK]:
        del copy[stored("PYTHONPATH")]
    elif _HOOK in entries:
        copy[stored("PYTHONPATH")] = stored(os.pathsep.join(entry for entry in entries if entry != _HOOK))


def _is_isolated(argv: list[str]) -> bool:
    if os.path.basename(argv[0]).startswith("pytest"):
        return False
    for previous, word in zip(argv, argv[1:]):
        if previous in ("-W", "-X"):
            continue
        if _ISOLATING.match(word):
            return True
        if _LAST_FLAG.match(word):
            break
    return False
