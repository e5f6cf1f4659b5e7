"""Starts the agent and then the program, for interpreters whose flags (-I, -E, -S) bar the usual hook."""

import os
import runpy
import sys
import types


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    has_script_folder = os.path.realpath(sys.path[0]) == os.path.realpath(folder)
    if has_script_folder:
        del sys.path[0]
    del sys.argv[0]
    runpy.run_path(os.path.join(folder, "hook", "sitecustomize.py"))
    target = sys.argv[0]
    if has_script_folder:
        sys.path.insert(0, {"-c": "", "-m": os.getcwd()}.get(target, os.path.dirname(os.path.realpath(target))))
    if target == "-m":
        runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
    elif target == "-c":
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        exec(compile(sys.argv.pop(1), "<string>", "exec"), vars(module))
    else:
        runpy.run_path(target, run_name="__main__")


main()
