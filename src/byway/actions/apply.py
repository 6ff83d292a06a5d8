"""Writes a plan to the files, all or nothing, and takes a half-written one back."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from byway.actions import disk
from byway.actions.paths import entry
from byway.actions.plan import SYMLINK, FileChange, Plan
from byway.core.blobs import short_hash
from byway.core.errors import ContentChanged, Refused
from byway.project.files import sync_folder


def apply(plan: Plan) -> None:
    """Write every file or none. When this raises, it has already cleaned up after itself.

    Every new content is on disk beside its file before the first is renamed into place, so a
    full disk changes nothing and a kill leaves each file wholly old or wholly new.
    """
    modes = [_check_unchanged(plan, change) for change in plan.changes]
    folders = disk.missing_folders(plan.root, plan.paths)
    begun: list[FileChange] = []
    change = None
    try:
        for change, mode in zip(plan.changes, modes, strict=True):
            if change.after is not None:
                _stage(plan, change, change.after, _mode_after(change, mode))
        for change in plan.changes:
            _check_unchanged(plan, change)
            begun.append(change)
            _commit(plan, change, change.after)
    except BaseException as error:
        stuck = _take_back(plan, begun, folders)
        if not isinstance(error, OSError) or change is None:
            raise
        outcome = f"Could not restore {', '.join(stuck)}." if stuck else "Nothing was changed."
        raise Refused(
            f"Cannot write {change.path}: {error.strerror}. {outcome}",
            "Check the folder's permissions and free space, then try again.",
        ) from error
    _remove_empty(plan.root, plan.old_folders)
    _sync(plan)


def roll_back(plan: Plan) -> list[str]:
    """Restore the files, however far `apply` got. Safe to repeat, and to interrupt.

    Returns the paths left alone, because someone has changed them since or they are unwritable.
    """
    return _take_back(plan, plan.changes, plan.new_folders)


def _take_back(plan: Plan, changes: Iterable[FileChange], folders: Iterable[str]) -> list[str]:
    for change in plan.changes:
        with contextlib.suppress(OSError):
            _temporary(plan, change).unlink()
    left_alone = [change.path for change in changes if not _restore(plan, change)]
    _remove_empty(plan.root, folders)
    _sync(plan)
    return left_alone


def _restore(plan: Plan, change: FileChange) -> bool:
    try:
        entry(plan.root, change.path)
        found = disk.read(plan.root, change.path)
        mode_changed = change.new_mode is not None and found.mode == change.new_mode
        if found.data == change.before and not mode_changed:
            return True
        if found.data != change.after:
            return False
        if change.before is not None:
            mode = change.mode if mode_changed or found.data is None else found.mode
            _stage(plan, change, change.before, mode)
        _commit(plan, change, change.before)
    except (OSError, Refused):
        with contextlib.suppress(OSError):
            _temporary(plan, change).unlink()
        return False
    return True


def _check_unchanged(plan: Plan, change: FileChange) -> int | None:
    """Return the file's present mode."""
    found = disk.read(plan.root, change.path)
    same_kind = found.data is None or (found.mode == SYMLINK) == (change.mode == SYMLINK)
    if found.data != change.before or not same_kind:
        raise ContentChanged(
            f"{change.path} changed after the preview was made, so nothing was written.",
            "Look at the new preview, then try again.",
        )
    return found.mode


def _mode_after(change: FileChange, present: int | None) -> int | None:
    if change.new_mode is not None:
        return change.new_mode
    return change.mode if present is None else present


def _temporary(plan: Plan, change: FileChange) -> Path:
    """The name follows from the plan alone, so that a later process can clear it away."""
    key = short_hash(os.fsencode(change.path) + (change.after or b""))
    return (plan.root / change.path).with_name(f".byway-{key}.tmp")


def _stage(plan: Plan, change: FileChange, data: bytes, mode: int | None) -> None:
    file = plan.root / change.path
    file.parent.mkdir(parents=True, exist_ok=True)
    disk.stage(_temporary(plan, change), data, mode, replacing=file)


def _commit(plan: Plan, change: FileChange, data: bytes | None) -> None:
    if data is None:
        os.unlink(plan.root / change.path)
    else:
        os.replace(_temporary(plan, change), plan.root / change.path)


def _remove_empty(root: Path, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(root / folder)


def _sync(plan: Plan) -> None:
    for folder in {(plan.root / path).parent for path in (*plan.paths, *plan.new_folders)}:
        sync_folder(folder)
