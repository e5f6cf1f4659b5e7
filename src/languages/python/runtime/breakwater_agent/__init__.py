"""Breakwater's part inside a Python program.

debugpy's engine, pydevd, traces the program. This package steers it (`engine`), and answers the worker's
`breakwater/...` requests (`session`), so that neither a probe's hit nor a value costs a round trip.
"""
