"""toolz's own tests, but for those that inspect every module of the interpreter."""
import os
import time

import floor

os.chdir(os.path.dirname(os.path.abspath(__file__)))
floor.trace_new_calls()
began = time.perf_counter()
import pytest

assert pytest.main(["-q", "-p", "no:cacheprovider", "--ignore=toolz/tests/test_inspect_args.py", "toolz/tests"]) == 0
print("TOOK", (time.perf_counter() - began) * 1000, "ms")
