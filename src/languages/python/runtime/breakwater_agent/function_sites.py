"""Breakpoints on functions."""

from __future__ import annotations

import os
from types import CodeType

from . import frames, source
from .channel import Message
from .probes import Probes
from .reporter import Reporter

ANY = "*"


class FunctionSite:
    """`total` is any function of that name in the user's code. `Cart.total` and `json.loads` may be anywhere."""

    def __init__(self, site: Message, probes: Probes) -> None:
        self.key: str = site["key"]
        self.probes = [probes.get(spec) for spec in site["probes"]]
        *self._qualifiers, self.name = site["place"]["name"].replace("::", ".").replace(":", ".").split(".")
        self._file: str | None = site["place"].get("file") and frames.real_path(site["place"]["file"])
        self._found: dict[str, dict[tuple[int, str], str]] = {}
        self.binding: Message | None = None

    def may_be_in(self, filename: str) -> bool:
        if self._file:
            return frames.real_path(filename) == self._file
        return bool(self._qualifiers) or frames.may_be_user_file(filename)

    def means(self, code: CodeType) -> bool:
        if self.name not in (ANY, code.co_name) or not source.is_def(code) or not self.may_be_in(code.co_filename):
            return False
        if self._qualifiers:
            return (code.co_firstlineno, code.co_name) in self.functions_in(code.co_filename)
        # Generated code, such as a dataclass's methods, has no file.
        return self.name != ANY or not code.co_filename.startswith("<")

    def function_name(self, code: CodeType) -> str:
        return self.functions_in(code.co_filename).get((code.co_firstlineno, code.co_name), code.co_name)

    def functions_in(self, filename: str) -> dict[tuple[int, str], str]:
        """The qualified names of the functions in this file that the site means, by their first line and name."""
        if filename not in self._found:
            self._found[filename] = self._find(frames.real_path(filename)) if self.may_be_in(filename) else {}
        return self._found[filename]

    def is_likely_in(self, filename: str) -> bool:
        """Whether a file is worth reading before a function of that name is called in it."""
        named = self._file or set(self._qualifiers) & set(_module_parts(filename))
        return bool(named) or not frames.is_library_file(filename)

    def _find(self, file: str) -> dict[tuple[int, str], str]:
        module = _module_parts(file)
        # Compiling every file that runs would take long, so its text is searched first.
        words = [word for word in (*self._qualifiers, self.name) if word not in (*module, ANY, "__main__")]
        text = source.read(file) if not frames.is_debugger_file(file) and source.mentions(file, words) else None
        return {
            (line, names[-1]): ".".join(names)
            for names, line in (text.functions() if text else [])
            if self.name in (ANY, names[-1]) and self._is_qualified(module, names[:-1])
        }

    def _is_qualified(self, module: list[str], classes: tuple[str, ...]) -> bool:
        # A package may export what an inner module defines, so parts of the module's name may be left out.
        if self._qualifiers and classes and self._qualifiers[-1] != classes[-1]:
            return False
        parts = iter((*module, *classes))
        return all(qualifier in parts for qualifier in self._qualifiers if qualifier != "__main__")


def _module_parts(file: str) -> list[str]:
    return os.path.splitext(file)[0].split(os.sep)


class FunctionSites:
    def __init__(self, reporter: Reporter, probes: Probes) -> None:
        self._reporter = reporter
        self._probes = probes
        self._sites: list[FunctionSite] = []
        # Some site traces, so the ends of calls are needed too.
        self.traces = False

    def replace(self, specs: list[Message]) -> list[Message]:
        sites = [FunctionSite(spec, self._probes) for spec in specs]
        for file in frames.loaded_files() if sites else ():
            for site in sites:
                _bind_in(site, file)
        self._sites = sites
        self.traces = any(probe.spec.get("trace") for site in sites for probe in site.probes)
        if not self.traces:
            self._probes.forget_calls()
        return [site.binding or _unbound(site) for site in sites]

    def any(self) -> bool:
        return bool(self._sites)

    def running(self, filename: str) -> bool:
        """Code of this file runs. Returns whether any of it may have a site."""
        for site in self._sites:
            if _bind_in(site, filename):
                self._announce(site)
        return any(site.may_be_in(filename) for site in self._sites)

    def of(self, code: CodeType) -> list[FunctionSite]:
        sites = [site for site in self._sites if site.means(code)]
        for site in sites:
            if not site.binding:
                site.binding = _binding(site, code.co_filename, code.co_firstlineno)
                self._announce(site)
        return sites

    def _announce(self, site: FunctionSite) -> None:
        self._reporter.event("bound", {"key": site.key, "binding": site.binding})


def _bind_in(site: FunctionSite, filename: str) -> bool:
    if site.binding or not site.is_likely_in(filename) or not site.functions_in(filename):
        return False
    line, _ = next(iter(site.functions_in(filename)))
    site.binding = _binding(site, filename, line)
    return True


def _binding(site: FunctionSite, filename: str, line: int) -> Message:
    return {"verified": True, "file": frames.real_path(filename), **({} if site.name == ANY else {"line": line})}


def _unbound(site: FunctionSite) -> Message:
    message = f"no such function has been loaded; one in a library needs its module or class, as in module.{site.name}"
    return {"verified": False, "pending": True, "message": message}
