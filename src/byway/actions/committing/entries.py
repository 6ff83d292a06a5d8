"""Files as git stores them, and one change carried from one version of them to another.

Contents are compared after git's own conversions, so line endings and filters do not count.
"""

import stat
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from byway.actions.plan import SYMLINK, FileChange, Plan
from byway.actions.undo import plan_undo, without
from byway.core.errors import Refused
from byway.core.text import first_few
from byway.project.git import GitError, git

_LOCK_SECONDS = 3
_LINK = "120000"
_FLAGS = {"h": ["--assume-unchanged"], "S": ["--skip-worktree"]}
_FLAGS["s"] = [*_FLAGS["h"], *_FLAGS["S"]]


class Entry(NamedTuple):
    mode: str
    blob: str


#: By path. None stands for a file that is absent.
Entries = Mapping[str, Entry | None]


class Overlap(Refused):
    """Other changes to a file lie in the way."""

    def __init__(self, path: str) -> None:
        super().__init__(f"The change to {path} overlaps other changes to that file.")
        self.path = path


def in_commit(root: Path, commit: str, paths: Iterable[str]) -> Entries:
    found: dict[str, Entry | None] = dict.fromkeys(paths)
    for (mode, _, blob), path in _listed(root, "ls-tree", commit, paths=found):
        found[path] = Entry(mode, blob)
    return found


def in_index(root: Path, paths: Iterable[str]) -> Entries:
    found: dict[str, Entry | None] = dict.fromkeys(paths)
    for (mode, blob, stage), path in _listed(root, "ls-files", "--stage", paths=found):
        if stage != "0":
            raise Refused(f"{path} has a conflict that is not resolved.", "Resolve it first.")
        found[path] = Entry(mode, blob)
    return found


def _listed(root: Path, verb: str, *more: str, paths: Entries) -> list[tuple[list[str], str]]:
    listing = git(root, "--literal-pathspecs", verb, "-z", *more, "--", *paths)
    rows = (row.partition("\t") for row in listing.split("\0"))
    return [(facts.split(), path) for facts, _, path in rows if path in paths]


def of_plan(plan: Plan) -> tuple[Entries, Entries]:
    """Its files before and after, as `git add` would store them."""

    def entry(path: str, data: bytes | None, mode: int | None) -> Entry | None:
        if data is None:
            return None
        if mode == SYMLINK:
            return Entry(_LINK, _store(plan.root, data))
        executable = mode and mode & stat.S_IXUSR
        return Entry("100755" if executable else "100644", _store(plan.root, data, path))

    return (
        {c.path: entry(c.path, c.before, c.mode) for c in plan.changes},
        {c.path: entry(c.path, c.after, c.new_mode or c.mode) for c in plan.changes},
    )


def carried(root: Path, before: Entries, after: Entries, onto: Entries) -> Entries:
    """What `onto` becomes with the change from `before` to `after`, and with no other."""
    return {path: _carried(root, path, before[path], after[path], onto[path]) for path in onto}


def has(root: Path, commit: str, before: Entries, after: Entries) -> bool:
    """Whether the commit's files hold the change."""
    there = in_commit(root, commit, before)
    try:
        return carried(root, before, after, there) == there
    except Overlap:
        return False


def _carried(
    root: Path, path: str, before: Entry | None, after: Entry | None, onto: Entry | None
) -> Entry | None:
    if onto in (before, after):
        return after
    old, new, there = (entry and _read(root, entry) for entry in (before, after, onto))
    merged = _merged(path, old, new, there)
    if merged is None or not (before and after and onto):
        return after
    if (onto.mode == _LINK) != (after.mode == _LINK):
        raise Overlap(path)
    return Entry(onto.mode if before.mode == after.mode else after.mode, _store(root, merged))


def carried_into(plan: Plan, before: Entries, after: Entries) -> Plan:
    """The plan, with a further change to its files that git has stored."""
    changes = []
    for change in plan.changes:
        path = change.path
        if before[path] != after[path]:
            old, new = (e and _read(plan.root, e, path) for e in (before[path], after[path]))
            change = replace(change, after=_merged(path, old, new, change.after))
        changes.append(change)
    return replace(plan, changes=changes)


def carried_to(root: Path, plan: Plan) -> Plan:
    """The same change to another checkout's files, as a cherry-pick would make it."""
    reverse = [
        FileChange(c.path, c.after, c.before, c.new_mode or c.mode, c.new_mode and c.mode, c.via)
        for c in plan.changes
    ]
    try:
        return plan_undo(Plan(root, reverse), root)
    except Refused:
        raise Overlap(first_few(plan.paths)) from None


def _merged(path: str, old: bytes | None, new: bytes | None, onto: bytes | None) -> bytes | None:
    try:
        return without(FileChange(path, before=new, after=old), onto)
    except Refused:
        raise Overlap(path) from None


def stage(root: Path, entries: Entries) -> None:
    """Set these entries in one write of the index. The files and all other entries stay."""
    marks = _listed(root, "ls-files", "-v", "--stage", paths=entries)
    arguments = ["--add"]
    for path, entry in entries.items():
        arguments += ["--cacheinfo", f"{entry.mode},{entry.blob},{path}"] if entry else []
    removed = [path for path, entry in entries.items() if entry is None]
    _update_index(root, *arguments, "--force-remove", "--", *removed)
    for (tag, *_), path in marks:  # a new entry has lost the old one's flags
        for flag in _FLAGS.get(tag, ()) if entries[path] else ():
            _update_index(root, flag, "--", path)


def _update_index(root: Path, *arguments: str) -> None:
    """Someone's `git status` locks the index for a moment, and git does not wait."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            git(root, "update-index", *arguments)
            return
        except GitError as error:
            if "index.lock" not in error.cause or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def _store(root: Path, data: bytes, as_path: str = "") -> str:
    filters = f"--path={as_path}" if as_path else "--no-filters"
    text = data.decode("utf-8", "surrogateescape")
    return git(root, "hash-object", "-w", "--stdin", filters, stdin=text).strip()


def _read(root: Path, entry: Entry, as_path: str = "") -> bytes:
    form = ("--filters", f"--path={as_path}") if as_path and entry.mode != _LINK else ("blob",)
    return git(root, "cat-file", *form, entry.blob).encode("utf-8", "surrogateescape")
