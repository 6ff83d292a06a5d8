"""Finds where a file went: by git's own detection, or by its content if git has not seen it."""

import contextlib
import os
import posixpath
from collections import Counter
from functools import cached_property
from pathlib import Path

from byway.core.clock import parse_time
from byway.core.record import Suggestion
from byway.inbox.staleness.checkout import Checkout

_MOST_WALKED = 5000
_SAME_FILE = 0.6
_CLOCK_SLACK = 0.02
_NO_CONTENT = ("", "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")  # all empty files are alike
_NOT_SEARCHED = ("node_modules", "__pycache__", "venv")


class _CannotTell(Exception):
    """Git did not answer, or there are too many files to search."""


class RenameFinder:
    def __init__(self, checkout: Checkout, in_git: bool) -> None:
        self._checkout = checkout
        self._in_git = in_git

    def find(self, record: Suggestion, path: str) -> list[str] | None:
        """Each file that the missing one may have become. None if the search could not finish."""
        try:
            return self._moved_back(record, path) or self._moved_on(record, path)
        except _CannotTell:
            return None

    def added_since(self, record: Suggestion) -> list[str]:
        """The files that the checkout did not have, or had not committed, at the filing."""
        commit = record["metadata"]["anchor"].get("commit", "")
        options = ("--no-renames", "--name-only", "--diff-filter=A", "-z")
        added = commit.isalnum() and self._checkout.git("diff", *options, commit, "--")
        try:
            return [*filter(None, (added or "").split("\0")), *self._unknown_files]
        except _CannotTell:
            return []

    def doubles(self, record: Suggestion, path: str) -> list[str]:
        """The file under an earlier name, or under a new one and still as it was filed."""
        content = record["metadata"]["anchor"]["files"][path]
        extension = posixpath.splitext(path)[1]
        found = list(filter(self._checkout.has, _former_paths(record, path)))
        for other in self.added_since(record) if content not in _NO_CONTENT else ():
            if other.endswith(extension) and self._checkout.holds(other, content):
                with contextlib.suppress(_CannotTell):
                    found += [] if self._was_beside(record, path, other) else [other]
        return found

    def _moved_back(self, record: Suggestion, path: str) -> list[str]:
        """This branch never saw the move that the item followed, or it was stashed."""
        former = _former_paths(record, path)
        if not former or self._last_commit(path):
            return []
        return [
            old
            for old in reversed(former)
            if self._checkout.has(old) and self._is_like(record, path, old, old)
        ][:1]

    def _moved_on(self, record: Suggestion, path: str) -> list[str]:
        names = [path]
        while (moved := self._renamed(names[-1])) and moved not in names:
            if self._was_beside(record, path, moved):
                break
            if self._checkout.has(moved):
                return [moved]
            names.append(moved)
        return self._by_content(record, path, names[-1])

    def _renamed(self, path: str) -> str | None:
        """The newest commit that touched the path is the one that took it away."""
        if not self._checkout.head:
            return None
        if staged := self._renamed_in("diff", "HEAD").get(path):
            return staged
        commit = self._last_commit(path)
        first_parent = ("show", "--format=", "-m", "--first-parent", commit)
        return self._renamed_in(*first_parent).get(path) if commit else None

    def _last_commit(self, path: str) -> str:
        return self._history("-1", "--format=%H", "HEAD", "--", f":(literal){path}").strip()

    def _renamed_in(self, *command: str) -> dict[str, str]:
        options = ("--find-renames", "--diff-filter=R", "--name-status", "-z", "--no-ext-diff")
        fields = self._git(*command, *options, "--").split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def _by_content(self, record: Suggestion, path: str, last_name: str) -> list[str]:
        """Files that appeared after the filing, with the same text or else much the same."""
        anchor = record["metadata"]["anchor"]
        content = anchor["files"][path]
        if content in _NO_CONTENT:
            return []
        extension = posixpath.splitext(path)[1]
        fresh = [other for other in self._unknown_files if not self._is_older(record, other)]
        found = [other for other in fresh if self._checkout.holds(other, content)] or [
            other
            for other in fresh
            if other.endswith(extension) and self._is_like(record, path, last_name, other)
        ]
        if not found and content.isalnum() and not self._last_commit(last_name):
            # A file that was renamed before its first commit has no history under the old name.
            blob = anchor.get("in_git", {}).get(content, content)
            added = ("--format=", "--name-only", "-z", "--diff-filter=A", f"--find-object={blob}")
            names = set(self._history(*added).split("\0"))
            found = sorted(names - {"", *_former_paths(record, path)})
        there = filter(self._checkout.has, found)
        return [other for other in there if not self._was_beside(record, path, other)]

    def _was_beside(self, record: Suggestion, path: str, other: str) -> bool:
        """Whether `other` was a file of its own when the item was filed."""
        anchor = record["metadata"]["anchor"]
        if other in _former_paths(record, path):
            return False
        if other in anchor["files"] or other in anchor.get("beside", ()):
            return True
        if self._is_older(record, other):
            return True
        # An item that noted no commit, or one that this clone lacks, goes by the date.
        commit = anchor.get("commit", "")
        if not (commit.isalnum() and self._checkout.git("cat-file", "-t", commit)):
            before = f"--before=@{int(parse_time(record['created_at'])) - 1}"
            commit = self._history("-1", "--format=%H", before).strip()
        return bool(commit) and self._is_file_in(commit, other)

    def _is_file_in(self, commit: str, path: str) -> bool:
        return self._git("ls-tree", commit, "--", f":(literal){path}").split()[1:2] == ["blob"]

    def _is_older(self, record: Suggestion, other: str) -> bool:
        """A move keeps a file's inode and its time of writing, and sets its time of change."""
        status = self._checkout.status(other)
        if status is None:
            return False
        since = parse_time(record["created_at"]) - _CLOCK_SLACK
        inodes = record["metadata"]["anchor"].get("inodes")
        if inodes is None:
            return status.st_ctime < since
        return status.st_mtime < since and status.st_ino not in inodes

    def _is_like(self, record: Suggestion, path: str, committed_as: str, other: str) -> bool:
        """Whether `other` holds the file as it was filed, or most of it as last committed."""
        anchor = record["metadata"]["anchor"]
        if self._checkout.holds(other, anchor["files"][path]):
            return True
        if not (self._checkout.head and self._is_file_in("HEAD", committed_as)):
            return False
        text = self._git("cat-file", "blob", f"HEAD:{committed_as}")
        found = (self._checkout.read(other) or b"").decode("utf-8", "surrogateescape")
        old, new = (Counter(filter(None, map(str.strip, t.splitlines()))) for t in (text, found))
        return (old & new).total() / max(old.total(), new.total(), 1) >= _SAME_FILE

    @cached_property
    def _unknown_files(self) -> list[str]:
        """Files that no commit holds yet. Outside git, that is all of them."""
        if self._in_git:
            listed = self._git("ls-files", "--others", "--exclude-standard", "-z")
            listed += self._git(
                "diff", "--cached", "--no-renames", "--name-only", "--diff-filter=A", "-z"
            )
            return list(filter(None, listed.split("\0")))
        found: list[str] = []
        for folder, folders, names in os.walk(self._checkout.root):
            folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SEARCHED]
            found += [Path(folder, n).relative_to(self._checkout.root).as_posix() for n in names]
            if len(found) > _MOST_WALKED:
                raise _CannotTell
        return found

    def _history(self, *arguments: str) -> str:
        return self._git("log", *arguments) if self._checkout.head else ""

    def _git(self, *arguments: str) -> str:
        if (output := self._checkout.git(*arguments)) is None:
            raise _CannotTell
        return output


def _former_paths(record: Suggestion, path: str) -> list[str]:
    return record["metadata"]["anchor"].get("former_paths", {}).get(path, [])
