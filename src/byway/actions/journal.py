"""Keeps a plan on disk, for recovery after a kill and for undo."""

import os
from pathlib import Path

import msgspec

from byway.actions.plan import FileChange, Head, Plan
from byway.actions.presence import head_of
from byway.core.errors import Refused
from byway.project.files import write_atomic

_VERSION = 1


class _Journal(msgspec.Struct):
    version: int
    root: bytes  # a folder's name need not be valid Unicode
    digest: str
    changes: list[FileChange]
    new_folders: tuple[str, ...]
    old_folders: tuple[str, ...]
    head: Head | None = None


def save(plan: Plan, path: Path) -> None:
    """Return only once the plan is on the disk, readable by its owner alone."""
    journal = _Journal(
        _VERSION,
        os.fsencode(plan.root),
        plan.digest(),
        list(plan.changes),
        plan.new_folders,
        plan.old_folders,
        head_of(plan.root),
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(path, msgspec.json.encode(journal), 0o600)
    except OSError as error:
        raise Refused(
            f"Cannot keep the undo record in {path.parent}: {error.strerror}.",
            "Check that folder's permissions and free space, then try again.",
        ) from error


def load(path: Path) -> Plan:
    """Refuses a journal that is missing or damaged, so wrong bytes are never restored."""
    try:
        journal = msgspec.json.decode(path.read_bytes(), type=_Journal)
    except OSError as error:
        raise _unusable(path, f"cannot be read ({error.strerror})") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _unusable(path, "is damaged") from error
    if journal.version != _VERSION:
        raise _unusable(path, "was written by a newer Byway")
    root = Path(os.fsdecode(journal.root))
    plan = Plan(root, journal.changes, journal.new_folders, journal.old_folders, journal.head)
    if plan.digest() != journal.digest:
        raise _unusable(path, "is damaged")
    names = [Path(name) for name in (*plan.paths, *plan.new_folders, *plan.old_folders)]
    if not root.is_absolute() or any(name.anchor or ".." in name.parts for name in names):
        raise _unusable(path, "names a file outside its project")
    return plan


def _unusable(path: Path, reason: str) -> Refused:
    return Refused(f"The undo record {path} {reason}.", "Restore the files with git instead.")
