"""Runs inside GDB or LLDB, and makes the two answer the worker alike."""
