"""Which files are the project's own, and which of those are its tests."""

from __future__ import annotations

import os
import sys

_INSTALLED = {"site-packages", "dist-packages", "__pypackages__", "node_modules", ".eggs"}
_TEST_FOLDERS = {"test", "tests"}
_TEST_FILES = {"conftest.py", "test.py", "tests.py"}


def _folder(path: str) -> str:
    return os.path.join(os.path.realpath(path), "")


class Project:
    def __init__(self, roots: list[str]) -> None:
        self._roots = tuple(map(_folder, roots))
        runtime = os.path.dirname(os.path.dirname(__file__))
        scripts = os.path.join(sys.prefix, "Scripts" if sys.platform == "win32" else "bin")
        foreign = map(_folder, (runtime, os.path.dirname(os.__file__), scripts))
        self._foreign = tuple(folder for folder in foreign if folder not in self._roots)
        self._paths: dict[str, str | None] = {}
        self._started_in = os.getcwd()
        # Those in which the runner has found a test, whatever their names.
        self.test_files: set[str] = set()

    def path_of(self, filename: str) -> str | None:
        """The real path for a code object's file name, if that is a file of the project."""
        if filename not in self._paths:
            self._paths[filename] = self._resolve(filename)
        return self._paths[filename]

    def has(self, filename: str) -> bool:
        return self.path_of(filename) is not None

    def is_test(self, path: str) -> bool:
        *folders, name = self._within_root(path)
        by_name = name in _TEST_FILES or name.startswith("test_") or name.endswith("_test.py")
        return by_name or path in self.test_files or not _TEST_FOLDERS.isdisjoint(folders)

    def _resolve(self, filename: str) -> str | None:
        if filename.startswith("<") or "\0" in filename:
            return None
        path = os.path.realpath(os.path.join(self._started_in, filename))
        if not path.startswith(self._roots) or path.startswith(self._foreign):
            return None
        return path if _INSTALLED.isdisjoint(self._within_root(path)) and os.path.isfile(path) else None

    def _within_root(self, path: str) -> list[str]:
        root = max((root for root in self._roots if path.startswith(root)), key=len)
        return path[len(root) :].split(os.sep)
