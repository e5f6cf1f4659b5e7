"""Stops at a doctest's failing example, whichever runner runs it."""

from __future__ import annotations

from functools import wraps
from typing import Any, Callable

from . import frames
from .causes import Failure
from .patches import Patches
from .threads import Threads

# The stack, the failure and the doctest's name.
Failed = Callable[[frames.Stack, Failure, str], None]


class DocTestFailure(Exception):
    """An example printed something else than its text expects."""


def watch(patches: Patches, threads: Threads, failed: Failed) -> None:
    def example_stack(test: Any, example: Any) -> frames.Stack:
        with threads.debugging():
            return _example_stack(test, example)

    def wrong_output(test: Any, example: Any, got: str) -> None:
        compared = {"expected": example.want.rstrip("\n"), "actual": got.rstrip("\n")}
        error = DocTestFailure(f"wrong output from {example.source.strip()}")
        failed(example_stack(test, example), Failure(error, compared), test.name)

    def raised(test: Any, example: Any, info: Any) -> None:
        stack = frames.stack_of(info[2])
        inner = stack[: next((at for at, (frame, _) in enumerate(stack) if frame.f_globals is test.globs), 0)]
        failed(inner + example_stack(test, example), Failure(info[1]), test.name)

    def patch(doctest: Any) -> None:
        original = doctest.DocTestRunner.__init__

        # Each runner overrides these two methods, so they are wrapped on the instance.
        @wraps(original)
        def initialise(runner: Any, *args: Any, **kwargs: Any) -> None:
            original(runner, *args, **kwargs)
            runner.report_failure = _after(wrong_output, runner.report_failure)
            runner.report_unexpected_exception = _after(raised, runner.report_unexpected_exception)

        patches.set(doctest.DocTestRunner, "__init__", initialise)

    def patch_main(argparse: Any) -> None:
        """`python -m doctest` imports no `doctest`. Its classes are there once it parses its arguments."""
        main, original = patches.module("__main__"), argparse.ArgumentParser.parse_args

        def parse_args(parser: Any, *args: Any) -> Any:
            argparse.ArgumentParser.parse_args = original
            patch(main)
            return original(parser, *args)

        if getattr(getattr(main, "__spec__", None), "name", None) == "doctest":
            patches.set(argparse.ArgumentParser, "parse_args", parse_args)

    patches.on_import("doctest", patch)
    patches.on_import("argparse", patch_main)


def _after(listen: Callable[[Any, Any, Any], None], original: Callable[..., object]) -> Callable[..., object]:
    def report(out: Any, test: Any, example: Any, outcome: Any) -> object:
        if test.filename and not frames.is_library_file(test.filename):
            listen(test, example, outcome)
        return original(out, test, example, outcome)

    return report


def _example_stack(test: Any, example: Any) -> frames.Stack:
    """The example's own frame is gone, and had no file. This one is at its line, and has the doctest's variables."""
    code = compile("0 / 0", test.filename, "exec").replace(co_name=f"{frames.DOCTEST}{test.name}>")
    try:
        exec(code, test.globs)
    except ZeroDivisionError as error:
        # Line 0 is no line: doctest does not know where the texts in `__test__` are.
        line = 0 if test.lineno is None else test.lineno + example.lineno + 1
        return [(frames.stack_of(error.__traceback__)[0][0], line)]
    return []
