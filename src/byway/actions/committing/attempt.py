"""Moves a branch and the index so that both can be put back, even after a kill."""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path

import msgspec

from byway.actions.committing import entries, scratch
from byway.actions.committing.entries import Entries, Entry
from byway.core.errors import BywayError
from byway.project import refs
from byway.project.files import write_atomic
from byway.project.git import git, try_git


class _Journal(msgspec.Struct):
    """`start` is empty for a new branch. `staged` has each path's first entry, then ours."""

    root: bytes
    branch: str
    start: str
    token: str
    staged: list[tuple[bytes, Entry | None, Entry | None]] = []


class Attempt:
    """Each step reaches the file `journal` first. The reflog marks our moves with `token`."""

    def __init__(self, root: Path, branch: str, journal: Path) -> None:
        self.root = root
        self.branch = branch
        self.token = scratch.new_name()
        self._file = journal
        self._journal = _Journal(os.fsencode(root), branch, refs.tip(root, branch), self.token)
        self._save()

    def move(self, old: str, new: str) -> None:
        """Git refuses unless the branch is at `old`. An empty id stands for no branch."""
        _move(self.root, self.branch, old, new, self.token)

    def rewind(self) -> None:
        _rewind(self.root, self._journal)

    def stage(self, before: Entries, after: Entries) -> None:
        """Make this change in the index, beside what is staged there."""
        found = entries.in_index(self.root, before)
        wanted = entries.carried(self.root, before, after, found)
        self._journal.staged += [(os.fsencode(path), found[path], wanted[path]) for path in found]
        self._save()
        entries.stage(self.root, wanted)

    def _save(self) -> None:
        write_atomic(self._file, msgspec.json.encode(self._journal), 0o600)


def settle(file: Path, worktrees: Collection[Path], *, keep: bool) -> None:
    """Clear up after an attempt and, unless it is kept, take back what nobody has built on."""
    with contextlib.suppress(OSError, msgspec.DecodeError, BywayError):
        journal = msgspec.json.decode(file.read_bytes(), type=_Journal)
        root = Path(os.fsdecode(journal.root))
        if root not in worktrees:
            return
        scratch.remove(root, journal.token)
        if keep:
            return
        _rewind(root, journal)
        for name, found, ours in reversed(journal.staged):
            path = os.fsdecode(name)
            if entries.in_index(root, [path])[path] == ours != found:
                entries.stage(root, {path: found})


def _rewind(root: Path, journal: _Journal) -> None:
    ref = refs.HEADS + journal.branch
    log = try_git(root, "log", "--walk-reflogs", "--format=%H %gs", ref, "--") or ""
    moves = [line.partition(" ") for line in log.splitlines()]
    if moves and moves[0][2].startswith(journal.token):
        others = (commit for commit, _, why in moves if not why.startswith(journal.token))
        earlier = next(others, journal.start)
        _move(root, journal.branch, moves[0][0], earlier, "byway: taken back")


def _move(root: Path, branch: str, old: str, new: str, reason: str) -> None:
    ref = refs.HEADS + branch
    change = ("--create-reflog", ref, new, old) if new else ("-d", ref, old)
    git(root, "update-ref", "-m", reason, *change)
