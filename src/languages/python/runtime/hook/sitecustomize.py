"""Found through PYTHONPATH, so it runs first in every Python process that the command starts.

Any interpreter may read this file, Python 2 included, so it keeps to the syntax that all of them know.
"""

import os
import sys


def _start():
    # type: () -> None
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    sys.path_importer_cache.pop(folder, None)
    is_recorded = "BREAKWATER_RECORDING" in os.environ
    if sys.version_info < (3, 8):
        if is_recorded:
            _note("%s is Python %d.%d, and recording needs 3.8 or later." % ((sys.executable,) + sys.version_info[:2]))
        else:
            _say_hello({})
    elif not getattr(sys.modules["_thread"], "_is_main_interpreter", lambda: True)():
        if is_recorded:
            _note("What ran in a subinterpreter was not recorded.")
        else:
            _say_hello({"subinterpreter": True})
    else:
        package = "breakwater_recorder" if is_recorded else "breakwater_agent"
        _load(os.path.dirname(folder), package + ".startup").launched()
    if __name__ == "sitecustomize":
        # The one that this file hides. If there is none, `site` expects the ImportError.
        del sys.modules[__name__]
        __import__(__name__)


def _load(runtime, name):
    # type: (str, str) -> object
    modules_before = dict(sys.modules)
    # These files sit in Breakwater's cache, where their bytecode is kept whatever the user's setting.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    sys.path.insert(0, runtime)
    try:
        import breakwater_importer

        del sys.path[0]
        sys.path_importer_cache.pop(runtime, None)
        return breakwater_importer.load_unseen(name, modules_before)
    finally:
        sys.dont_write_bytecode = setting


def _note(note):
    # type: (str) -> None
    import json
    import time

    process = {"version": 1, "pid": os.getpid(), "parent": os.getppid(), "at": time.time() * 1000, "command": ""}
    try:
        with open(os.environ["BREAKWATER_RECORDING"]) as request:
            path = os.path.join(json.load(request)["folder"], "%d-note-%d.jsonl" % (os.getpid(), id(sys)))
        with open(path, "a") as recording:
            recording.writelines(json.dumps(event) + "\n" for event in (["process", process], ["note", note], ["end"]))
    except EnvironmentError:
        pass


def _say_hello(more):
    # type: (dict) -> None
    import json

    hello = {"pid": os.getpid(), "executable": sys.executable, "version": list(sys.version_info[:2])}
    body = json.dumps({"type": "event", "event": "breakwater/hello", "body": dict(hello, **more)})
    try:
        with _connect(os.environ["BREAKWATER_PYTHON_SOCKET"]) as stream:
            stream.write(("Content-Length: %d\r\n\r\n%s" % (len(body), body)).encode())
            stream.read(1)  # The worker either ends this process or lets it go by closing.
    except (KeyError, EnvironmentError):
        pass


def _connect(address):
    # type: (str) -> object
    import io
    import socket

    if sys.platform == "win32":
        return io.open(address, "r+b", 0)
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(address)
        return io.open(os.dup(connection.fileno()), "r+b", 0)
    finally:
        connection.close()


_start()
