"""Exceptions that leave the user's code and that a framework catches, as a web server does before it answers 500.

They are seen where they are logged or printed, so an exception that is only control flow costs nothing.
"""

from __future__ import annotations

import sys
from functools import partial, wraps
from typing import Any, Callable

from . import frames
from .channel import Message
from .failures import NOT_FAILURES
from .patches import Patches
from .values import message_of

_ERROR_LEVEL = 40
# The methods that print the exception being handled, without `logging`: by module, with their class.
PRINTERS = {
    "socketserver": ("BaseServer", "handle_error"),
    "wsgiref.handlers": ("BaseHandler", "log_exception"),
    "werkzeug.debug.tbtools": ("DebugTraceback", "__init__"),
}
# A framework is known by its frames. The server beneath it, which may be the one to catch, is named otherwise.
FRAMEWORKS = {"fastapi": "FastAPI", "django": "Django", "flask": "Flask", "celery": "Celery", "starlette": "Starlette"}


def watch(patches: Patches, report: Callable[[Message], None]) -> None:
    def seen(error: object) -> None:
        caught = _describe(error) if isinstance(error, BaseException) and not isinstance(error, NOT_FAILURES) else None
        if caught:
            report(caught)

    def patch_logging(logging: Any) -> None:
        original = logging.Logger.makeRecord

        @wraps(original)
        def make_record(*args: Any, **kwargs: Any) -> Any:
            record = original(*args, **kwargs)
            info = getattr(record, "exc_info", None)
            if isinstance(info, tuple) and len(info) == 3 and (record.levelno or 0) >= _ERROR_LEVEL:
                # Celery 5 logs a stand-in for the exception that it is handling.
                logged = info[1]
                seen(logged if getattr(logged, "__traceback__", None) else sys.exc_info()[1])
            return record

        patches.set(logging.Logger, "makeRecord", make_record)

    def patch_printer(class_name: str, name: str, module: Any) -> None:
        owner = getattr(module, class_name)
        original = getattr(owner, name)

        @wraps(original)
        def printer(*args: Any, **kwargs: Any) -> Any:
            seen(sys.exc_info()[1])
            return original(*args, **kwargs)

        patches.set(owner, name, printer)

    patches.on_import("logging", patch_logging)
    for module, (class_name, name) in PRINTERS.items():
        patches.on_import(module, partial(patch_printer, class_name, name))


def _describe(error: BaseException) -> Message | None:
    stack = frames.stack_of(error.__traceback__)
    origin = frames.innermost_user_position(stack)
    if origin is None:
        return None
    packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in stack]
    # The outermost frame is the one that caught it. A task's traceback ends in its coroutine, and the loop logs it.
    if not frames.is_library(stack[-1][0]):
        if not _is_logged_by_asyncio():
            return None
        packages.append("asyncio")
    by = next((name for package, name in FRAMEWORKS.items() if package in packages), packages[-1])
    at = {"function": origin[0].f_code.co_name, "file": frames.file_of(origin[0]), "line": origin[1]}
    return {"type": type(error).__name__, "message": message_of(error), "at": at, "by": by}


def _is_logged_by_asyncio() -> bool:
    return any(frame.f_code.co_name == "default_exception_handler" for frame in frames.outwards(sys._getframe(1)))
