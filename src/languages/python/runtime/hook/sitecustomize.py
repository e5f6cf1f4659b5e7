"""Found through PYTHONPATH, so it runs first in every Python process that the command starts.

Any interpreter may read this file, Python 2 included, so it keeps to the syntax that all of them know.
"""

import os
import sys


def _start():
    # type: () -> None
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    if sys.version_info < (3, 8):
        _report_too_old()
    elif "breakwater_agent" not in sys.modules:
        # The agent and debugpy sit in Breakwater's cache, where their bytecode is kept whatever the user's setting.
        setting, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        loaded_before = set(sys.modules)
        sys.path.insert(0, os.path.dirname(folder))
        try:
            from breakwater_agent import startup

            del sys.path[0]
            startup.launched(loaded_before)
        finally:
            sys.dont_write_bytecode = setting
    if __name__ == "sitecustomize":
        _run_shadowed()


def _report_too_old():
    # type: () -> None
    import json
    import socket

    hello = {"pid": os.getpid(), "executable": sys.executable, "version": list(sys.version_info[:2])}
    body = json.dumps({"type": "event", "event": "breakwater/hello", "body": hello})
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(os.environ["BREAKWATER_PYTHON_SOCKET"])
        connection.sendall(("Content-Length: %d\r\n\r\n%s" % (len(body), body)).encode())
        connection.recv(1)  # The worker either ends this process or lets it go by closing.
    except (KeyError, EnvironmentError):
        pass
    connection.close()


def _run_shadowed():
    # type: () -> None
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


_start()
