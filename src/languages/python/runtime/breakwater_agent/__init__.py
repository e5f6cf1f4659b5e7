"""Breakwater's debugger inside a Python program.

A tracer (`monitoring`, or `settrace` before Python 3.12) reports what runs. `events` hands that to the breakpoints
(`sites`, `probes`) and to `stops`. `session` answers the worker, so neither a hit nor a value costs a round trip.

The package and what it imports are taken out of `sys.modules` once loaded (see `breakwater_importer`). So it imports
nothing later, and reaches the program's own modules through `sys.modules` or `Patches.on_import`.
"""
