"""Map the paths in a log, which may come from another checkout or machine, onto this project."""

import os
import posixpath
import re
from functools import lru_cache

from msgspec import Struct

_LONGEST_PATH = 4096
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_NESTED_WORKTREE = re.compile(r"(?:^|/)\.?worktrees/")


@lru_cache(maxsize=4096)
def absolute(path: str, cwd: str) -> str:
    """One spelling of a path from any system."""
    path = path[:_LONGEST_PATH].replace("\\", "/")
    if not _ABSOLUTE.match(path) and not path.startswith(("~", "$")):
        path = posixpath.join(cwd[:_LONGEST_PATH].replace("\\", "/"), path)
    path = posixpath.normpath(path)
    return path[0].upper() + path[1:] if path[1:2] == ":" else path  # editors write c: for C:


def below(root: str, path: str) -> str | None:
    """The path from `root`: empty for the root itself, None outside it."""
    if not path.startswith(root):
        return None
    rest = path[len(root) :]
    return rest.lstrip("/") if rest[:1] in ("", "/") or root == "/" else None


class Checkouts(Struct):
    """The roots that one log has worked in, longest first because worktrees nest."""

    project: str
    roots: list[str]
    foreign: bool = False  # any folder that the log works in is a checkout of the project
    doubts: list[str] = []  # roots that the newest one may yet turn out to lie under

    def enter(self, cwd: str) -> None:
        """Learn from a working folder."""
        cwd = absolute(cwd, "")
        root = self.root_of(cwd)
        if root is None and self.foreign:
            self.doubts = [cwd, *self._possible_roots(cwd)]
            self._add(cwd)
        elif root is not None and _NESTED_WORKTREE.search(below(root, cwd) or ""):
            self._add(next(reversed(self._possible_roots(cwd)), cwd))

    def root_of(self, path: str) -> str | None:
        for root in self.roots:
            if below(root, path) is not None:
                return root
        return None

    def relative(self, path: str, cwd: str) -> str | None:
        """The path from the project's root, or None if it lies outside."""
        path = absolute(path, cwd)
        if len(self.doubts) > 1:
            self._settle(path)
        if (root := self.root_of(path)) is None:
            return None
        inside = path[len(root) :].lstrip("/")
        nested = "worktrees/" in inside and _NESTED_WORKTREE.search(inside)
        if nested and not self._exists(inside):
            parts = inside[nested.end() :].split("/")
            starts = (n for n in range(1, len(parts)) if self._exists(parts[n]))
            return "/".join(parts[next(starts, 1) :])
        return inside

    def _possible_roots(self, cwd: str) -> list[str]:
        """Ancestors from which `cwd` is a folder of this project, nearest first."""
        parts = cwd.split("/")
        cuts = range(len(parts) - 1, 1, -1)
        return ["/".join(parts[:cut]) for cut in cuts if self._exists("/".join(parts[cut:]))]

    def _settle(self, path: str) -> None:
        """A session may start in a subfolder. The first file that exists here decides."""
        fitting = [root for root in self.doubts if self._exists(below(root, path) or "")]
        if fitting and path != self.doubts[0]:
            self.roots.remove(self.doubts[0])
            self.doubts = []
            self._add(fitting[0])

    def _add(self, root: str) -> None:
        self.roots = sorted({*self.roots, root}, key=len, reverse=True)

    def _exists(self, path: str) -> bool:
        return bool(path) and os.path.exists(os.path.join(self.project, path))
