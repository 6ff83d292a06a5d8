"""Works out how to take an applied plan back, keeping what has been edited since."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from merge3 import Merge3

from byway.actions import disk
from byway.actions.diffing import LineMatcher, opcodes
from byway.actions.paths import entry
from byway.actions.plan import SYMLINK, FileChange, Plan
from byway.actions.textfile import TextFile
from byway.core.errors import Refused

Line = TypeVar("Line", bound=Hashable)


class _Overlap(Exception):
    """Both sides changed the same lines. Its argument is where, counted from zero."""


def plan_undo(applied: Plan, root: Path) -> Plan:
    """Files that someone has already put back are left out, so the plan may be empty."""
    root = Path(os.path.realpath(root))
    undone = [_undo_file(root, change) for change in applied.changes]
    changes = [change for change in undone if change.has_effect]
    created = [change.path for change in changes if change.before is None]
    return Plan(root, changes, disk.missing_folders(root, created), applied.new_folders)


def _undo_file(root: Path, change: FileChange) -> FileChange:
    entry(root, change.path)
    now, mode = disk.read(root, change.path)
    if now is not None and (mode == SYMLINK) != (change.mode == SYMLINK):
        raise _refusal(change, "has been replaced")
    restored = without(change, now)
    if now is None:
        return FileChange(change.path, None, restored, change.mode, via=change.via)
    old_mode = change.mode if mode == change.new_mode else None
    return FileChange(change.path, now, restored, mode, old_mode, change.via)


def without(change: FileChange, now: bytes | None) -> bytes | None:
    """What a file that holds `now` would hold with the change taken back."""
    if now in (change.after, change.before):
        return change.before
    if now is None:
        raise _refusal(change, "has been deleted or moved")
    if change.before is None:
        raise _refusal(change, "was created by this change and has been edited")
    if change.after is None:
        raise _refusal(change, "was deleted by this change and has been created again")
    if change.before == change.after:
        return now
    before, after, current = (TextFile.decode(data) for data in (change.before, change.after, now))
    if before is None or after is None or current is None:
        raise _refusal(change, "is binary and has changed")
    try:
        return _merged_text(before, after, current).encode()
    except _Overlap as overlap:
        raise _refusal(change, f"has been edited near line {overlap.args[0] + 1}") from None
    except UnicodeEncodeError:
        raise _refusal(change, "has been saved in another encoding") from None


def _merged_text(before: TextFile, after: TextFile, current: TextFile) -> TextFile:
    if current.bom == after.bom:
        current = replace(current, bom=before.bom)
    if set(current.endings) != set(after.endings) and before.lines != after.lines:
        # The line endings have been converted since, which must not count as editing every line.
        return current.spliced(0, current.lines, _merge(after.lines, current.lines, before.lines))
    return current.with_lines(_merge(after.pairs(), current.pairs(), before.pairs()))


def _merge(base: Sequence[Line], current: Sequence[Line], wanted: Sequence[Line]) -> list[Line]:
    merged: list[Line] = []
    merge: Any = Merge3  # its types allow only text lines, though it compares anything
    for kind, *sides in merge(base, current, wanted, sequence_matcher=LineMatcher).merge_groups():
        merged += _interleave(len(merged), *sides) if kind == "conflict" else sides[0]
    return merged


def _interleave(
    position: int, base: Sequence[Line], ours: Sequence[Line], theirs: Sequence[Line]
) -> list[Line]:
    """Merge changes on neighbouring lines, which a three-way merge calls a conflict."""
    edits = [
        (start, end, side[side_start:side_end])
        for side in (ours, theirs)
        for tag, start, end, side_start, side_end in opcodes(base, side)
        if tag != "equal"
    ]
    merged: list[Line] = []
    done, previous = 0, None
    for start, end, lines in sorted(edits, key=lambda edit: edit[:2]):
        if start < done or (start, end) == previous:
            raise _Overlap(position + start)
        merged += [*base[done:start], *lines]
        done, previous = end, (start, end)
    return [*merged, *base[done:]]


def _refusal(change: FileChange, what: str) -> Refused:
    return Refused(
        f"{change.path} {what} since, and undoing would overwrite that. Nothing was changed.",
        "Take the later change back first, or undo this one by hand.",
    )
