"""The order of backups, and which are kept. Neither trusts the clock."""

import contextlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from byway.core.clock import DAY
from byway.project.files import names_in, sync_folder

KEPT_SECONDS = 7 * DAY
_ALWAYS_KEPT = 2
_USER_VERSION = slice(60, 64)  # in SQLite's header


def number(backup: Path) -> int:
    """Each backup holds a higher one than all before it. Those of early releases hold 0."""
    try:
        with backup.open("rb") as file:
            header = file.read(_USER_VERSION.stop)
    except OSError:
        return 0
    found = int.from_bytes(header[_USER_VERSION]) if header.startswith(b"SQLite format 3") else 0
    return found if found < 2**30 else 0


def next_number(folders: Iterable[Path]) -> int:
    return 1 + max((number(path) for folder in folders for path in _in(folder)), default=0)


def order(backup: Path) -> tuple[int, bool, float]:
    try:
        taken = backup.stat().st_mtime
    except OSError:  # another process has pruned it
        taken = 0
    return number(backup), taken < time.time() + 60, taken


def newest_first(folder: Path) -> list[Path]:
    return sorted(_in(folder), key=order, reverse=True)


def _in(folder: Path) -> list[Path]:
    """Byway's own backups, whose names start with a time."""
    return [folder / n for n in names_in(folder) if n[0].isdigit() and n.endswith(".db")]


def prune(folder: Path) -> None:
    debris = (*folder.glob(".*.tmp"), *folder.glob("*.corrupt"))
    for path in (*newest_first(folder)[_ALWAYS_KEPT:], *debris):
        with contextlib.suppress(OSError):
            if abs(time.time() - path.stat().st_mtime) > KEPT_SECONDS:
                path.unlink()


def copy(backup: Path, target: Path) -> None:
    import shutil

    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        shutil.copy2(backup, draft)
        publish(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    sync_folder(target.parent)
