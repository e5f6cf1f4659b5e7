"""Draws bugs for a list. Run it in an unpacked release, with a Python that has pytest and the package's needs.

    python find_bugs.py PACKAGE VERSION TEST_FILE COUNT [--old VERSION FOLDER]

Each candidate changes a line that the test file runs: an operator or a constant, or with --old, what changed since that
release. It is kept if the run ends, and its first failure comes after the faulty function has returned. This file is
also the pytest plug-in that tells.
"""

from __future__ import annotations

import argparse
import ast
import difflib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import tokenize
from pathlib import Path
from typing import Any, Iterator

import pytest

SWAPS = {"+": "-", "-": "+", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+=": "-=", "-=": "+="}
SWAPS.update({"and": "or", "or": "and", "True": "False", "False": "True", "0": "1", "1": "2", "2": "3"})
MAX_UNDONE_LINES = 12
MAX_TRIES = 40

seen: dict[str, Any] = {"lines": set(), "failure": None}


def trace(frame: Any, event: str, _arg: Any) -> Any:
    if event == "line":
        seen["lines"].add((frame.f_code.co_filename, frame.f_lineno))
    return trace if frame.f_code.co_filename.startswith(os.environ["ROOT"]) else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Any:
    sys.settrace(trace if os.environ.get("TRACE") else None)
    try:
        return (yield)
    finally:
        sys.settrace(None)


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    stack, error = [], call.excinfo.value
    while error is not None and len(stack) < 5000:
        entry = error.__traceback__
        while entry is not None:
            stack.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
            entry = entry.tb_next
        error = error.__context__
    seen["failure"] = seen["failure"] or {"test": node.nodeid, "when": report.when, "stack": stack}


def pytest_sessionfinish() -> None:
    Path(os.environ["RESULT"]).write_text(json.dumps({**seen, "lines": sorted(seen["lines"])}))


def run(test_file: str, timeout: float, traced: bool = False) -> dict[str, Any] | None:
    with tempfile.NamedTemporaryFile("r") as result:
        env = {**os.environ, "ROOT": os.getcwd(), "RESULT": result.name, "TRACE": "1" if traced else ""}
        env["PYTHONPATH"] = f"src:.:{Path(__file__).parent}"
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-o", "addopts=", "-p", "find_bugs", test_file]
        try:
            subprocess.run(command, env=env, capture_output=True, timeout=timeout, check=False)
            outcome: dict[str, Any] = json.load(result)
        except (subprocess.TimeoutExpired, ValueError):
            return None
        return outcome


def function_at(text: str, line: int) -> Any:
    nodes = (node for node in ast.walk(ast.parse(text)) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)))
    around = [node for node in nodes if node.body[0].lineno <= line <= (node.end_lineno or 0)]
    return max(around, key=lambda node: node.lineno, default=None)


def swapped_tokens(file: Path, ran: set[int]) -> Iterator[dict[str, Any]]:
    with tokenize.open(file) as stream:
        for token in tokenize.generate_tokens(stream.readline):
            if token.string in SWAPS and token.start[0] in ran and token.line.isascii():
                yield {"file": str(file), "edit": [*token.start, token.end[1], SWAPS[token.string]]}


def undone_changes(file: Path, ran: set[int], old: str, folder: Path) -> Iterator[dict[str, Any]]:
    names = (file, Path("src", file), Path(*file.parts[1:]))
    old_file = next((name for name in names if (folder / name).exists()), None)
    if old_file is None:
        return
    sides = (file.read_text().split("\n"), (folder / old_file).read_text().split("\n"))
    for kind, start, end, old_start, old_end in difflib.SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
        is_small = max(end - start, old_end - old_start) <= MAX_UNDONE_LINES
        if kind != "equal" and is_small and not ran.isdisjoint(range(start + 1, end + 1)):
            ranges = {"replace": [start, end], "with": [old_start, old_end]}
            yield {"old": old, "file": str(file), "oldFile": str(old_file), **ranges}


def with_bug(text: str, bug: dict[str, Any], old_folder: Path) -> tuple[str, int]:
    """The changed text, and the line of the change."""
    lines = text.split("\n")
    if "edit" in bug:
        line, start, end, put = bug["edit"]
        lines[line - 1] = lines[line - 1][:start] + put + lines[line - 1][end:]
        return "\n".join(lines), line
    old_lines = (old_folder / bug["oldFile"]).read_text().split("\n")[slice(*bug["with"])]
    lines[slice(*bug["replace"])] = old_lines
    return "\n".join(lines), bug["replace"][0] + bool(old_lines)


def write_source(file: Path, text: str) -> None:
    file.write_text(text)
    # Cached bytecode goes by the size and the second of the last change, and both may be the same.
    for cached in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
        cached.unlink()


def try_bug(bug: dict[str, Any], test_file: str, old_folder: Path, timeout: float) -> dict[str, Any] | None:
    file = Path(bug["file"])
    original = file.read_text()
    changed, line = with_bug(original, bug, old_folder)
    try:
        function = function_at(changed, line)
    except SyntaxError:
        return None
    if function is None:
        return None
    write_source(file, changed)
    try:
        failure = (run(test_file, timeout) or {}).get("failure")
    finally:
        write_source(file, original)
    if not failure or failure["when"] != "call":
        return None
    span = range(function.lineno, function.end_lineno + 1)
    if any(Path(path).resolve() == file.resolve() and at in span for path, at in failure["stack"]):
        return None
    command = f"python3 -m pytest -q -o addopts= {test_file}"
    return {**bug, "function": function.name, "lines": [span[0], span[-1]], "command": command, "test": failure["test"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("package", "version", "test_file"):
        parser.add_argument(name)
    parser.add_argument("count", type=int)
    parser.add_argument("--old", nargs=2, metavar=("VERSION", "FOLDER"))
    args = parser.parse_args()
    started = time.monotonic()
    baseline = run(args.test_file, 600, traced=True)
    if baseline is None or baseline["failure"] or not baseline["lines"]:
        sys.exit(f"{args.test_file} does not pass as it is.")
    timeout = 5 + time.monotonic() - started
    ran: dict[Path, set[int]] = {}
    for path, line in baseline["lines"]:
        file = Path(os.path.relpath(path))
        if file.suffix == ".py" and not any(part.startswith(("test", "conftest")) for part in file.parts):
            ran.setdefault(file, set()).add(line)
    old_folder = Path(args.old[1] if args.old else ".")
    candidates: list[dict[str, Any]] = []
    for file, lines in sorted(ran.items()):
        candidates += undone_changes(file, lines, args.old[0], old_folder) if args.old else swapped_tokens(file, lines)
    random.Random(f"{args.package} {args.test_file}").shuffle(candidates)
    faulty = set()
    for candidate in candidates[:MAX_TRIES]:
        bug = try_bug(candidate, args.test_file, old_folder, timeout)
        if bug and (bug["file"], bug["function"]) not in faulty:
            faulty.add((bug["file"], bug["function"]))
            print(json.dumps({"language": "python", "package": args.package, "new": args.version, **bug}), flush=True)
        if len(faulty) == args.count:
            return


if __name__ == "__main__":
    main()
