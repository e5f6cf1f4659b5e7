"""Runs a script under debugpy, which speaks DAP itself on a Unix socket: no adapter process, and no TCP."""

import os
import socket

from debugpy.server import cli  # This import also puts debugpy's own pydevd on the path.

import pydevd


def connect(_host: str, _port: int) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.environ["FLOOR_SOCKET"])
    return connection


pydevd.start_client = connect
cli.main()
