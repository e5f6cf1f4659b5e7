"""The source that a file's names may come from."""

from __future__ import annotations

import linecache
import os
import re
from functools import lru_cache
from itertools import islice
from pathlib import Path

MAX_FILES = 500
INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.M)


def text_of(file: str) -> str:
    return "".join(linecache.getlines(file))


def crate_text(file: str) -> str:
    crate = next((folder for folder in Path(file).parents if (folder / "Cargo.toml").is_file()), None)
    return _text_under(crate) if crate else ""


@lru_cache(maxsize=None)
def _text_under(crate: Path) -> str:
    return "\n".join(text_of(str(file)) for file in islice(crate.glob("src/**/*.rs"), MAX_FILES))


@lru_cache(maxsize=None)
def with_headers(file: str) -> str:
    """With the headers that it includes from beside it. The compiler's search path is not known."""
    files = [file]
    for each in islice(files, MAX_FILES):
        found = (os.path.normpath(Path(each).parent / name) for name in INCLUDE.findall(text_of(each)))
        files.extend(header for header in found if header not in files)
    return "\n".join(map(text_of, files))
