"""Finds where a file went: by git's own detection, or by its content if git has not seen it."""

import itertools
import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from byway.inbox.staleness.checkout import Checkout

_MOST_HOPS = 8
_MOST_CANDIDATES = 5000
_MOST_COMPARED = 50
_SAME_FILE = 0.6
_CLOCK_SLACK = 0.02
_NO_CONTENT = ("", "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")  # all empty files are alike
_NOT_SEARCHED = ("node_modules", "__pycache__", "venv")


class RenameFinder:
    def __init__(self, checkout: Checkout, in_git: bool) -> None:
        self._checkout = checkout
        self._in_git = in_git

    def find(self, path: str, content: str, since: float) -> str | None:
        """`content` is git's id for the file as it was at the time `since`."""
        for _ in range(_MOST_HOPS):
            moved = self._staged(path) or self._committed(path)
            if moved is None:
                return self._untracked(path, content, since)
            if self._checkout.has(moved):
                return moved
            path = moved
        return None

    def _staged(self, path: str) -> str | None:
        return self._renamed_in("diff", "HEAD").get(path)

    def _committed(self, path: str) -> str | None:
        """The newest commit that touched the path is the one that took it away."""
        commit = self._last_commit(path)
        return self._renamed_in("diff", f"{commit}^", commit).get(path) if commit else None

    def _last_commit(self, path: str) -> str:
        return self._git("log", "-1", "--format=%H", "HEAD", "--", f":(literal){path}").strip()

    def _renamed_in(self, *command: str) -> dict[str, str]:
        options = ("--find-renames", "--diff-filter=R", "--name-status", "-z", "--no-ext-diff")
        fields = self._git(*command, *options, "--").split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def _untracked(self, path: str, content: str, since: float) -> str | None:
        """A file that appeared later, and is the only one with the same or much the same text."""
        if content in _NO_CONTENT:
            return None
        extension = posixpath.splitext(path)[1]
        # Renaming sets a file's change time, so an older twin is not the file itself.
        fresh = [
            other
            for other in self._unknown_files
            if (status := self._checkout.status(other)) and status.st_ctime >= since - _CLOCK_SLACK
        ]
        found = [other for other in fresh if self._checkout.content_id(other) == content]
        if not found and (text := self._git("cat-file", "blob", f"HEAD:{path}")):
            alike = [other for other in fresh if other.endswith(extension)][:_MOST_COMPARED]
            found = [other for other in alike if self._overlap(text, other) >= _SAME_FILE]
        found = found or self._committed_with(content, path)
        return found[0] if len(found) == 1 else None

    def _committed_with(self, content: str, path: str) -> list[str]:
        """A file that was renamed before its first commit has no history under the old name."""
        if not content.isalnum() or self._last_commit(path):
            return []
        options = ("--format=", "--name-only", "-z", "--diff-filter=A", f"--find-object={content}")
        names = self._git("log", *options).split("\0")
        return [name for name in dict.fromkeys(names) if name and self._checkout.has(name)]

    def _overlap(self, text: str, path: str) -> float:
        other = (self._checkout.read(path) or b"").decode("utf-8", "surrogateescape")
        old, new = (Counter(filter(None, map(str.strip, t.splitlines()))) for t in (text, other))
        return (old & new).total() / max(old.total(), new.total(), 1)

    @cached_property
    def _unknown_files(self) -> list[str]:
        """Files that no commit holds yet. Outside git, that is all of them."""
        if self._in_git:
            listed = self._git("ls-files", "--others", "--exclude-standard", "-z")
            listed += self._git("diff", "--cached", "--name-only", "--diff-filter=A", "-z")
            return list(filter(None, listed.split("\0")))[:_MOST_CANDIDATES]
        return list(itertools.islice(self._walk(), _MOST_CANDIDATES))

    def _walk(self) -> Iterator[str]:
        for folder, folders, names in os.walk(self._checkout.root):
            folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SEARCHED]
            for name in names:
                yield Path(folder, name).relative_to(self._checkout.root).as_posix()

    def _git(self, *arguments: str) -> str:
        return self._checkout.git(*arguments) if self._in_git else ""
