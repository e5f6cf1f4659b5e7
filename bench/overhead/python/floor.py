"""Trace functions that do nothing. An argument of the program names the events that they get."""
import sys


def calls(frame, event, arg):
    return None


def lines(frame, event, arg):
    return lines


def trace_new_calls():
    if sys.argv[1:]:
        sys.settrace({"calls": calls, "lines": lines}[sys.argv[1]])


def never_called():
    return "never"
