"""Takes over a `.byway` folder: one that was copied or downloaded, or begun before `git init`."""

import contextlib
import os
from pathlib import Path
from typing import Any

from byway.core.actors import SYSTEM
from byway.core.errors import Refused, StoreUnavailable
from byway.inbox import event_log, ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import merge
from byway.project import locate
from byway.project.files import locked, names_in
from byway.project.project import Project
from byway.store.local import notices
from byway.store.opening import open_store

_LOCK = "adoption.lock"
_KEPT = (locate.STORE_FILE, f"{locate.STORE_FILE}-wal", "spool", ".gitignore", _LOCK)


def adopt(project: Project) -> None:
    """In a folder that cannot be written this does nothing, and the folder stays untrusted."""
    folder = project.anchor
    if folder.is_symlink() or not folder.is_dir() or (folder / _LOCK).is_symlink():
        raise Refused(
            f"{folder} is not a plain folder that Byway made.",
            "Remove it. To keep the store elsewhere, set BYWAY_STORE.",
        )
    with contextlib.suppress(OSError, StoreUnavailable), locked(folder / _LOCK):
        if project.is_foreign():
            held_back = _set_aside(folder)
            if (folder / locate.STORE_FILE).exists():
                _return_to_pending(project)
            folder.chmod(0o700)
            locate.seal(str(folder))
            if held_back:
                notices.post(folder, _explanation(folder, held_back))


def move_into_git(project: Project) -> None:
    """Out of the reach of `git clean`. While it cannot be moved, it stays in use where it is."""
    anchor = os.path.join(locate.common_git_folder(str(project.root)) or "", "byway")
    store = anchor if project.store_location == str(project.anchor) else project.store_location
    if names_in(project.running_folder):
        return
    with contextlib.suppress(OSError):
        project.anchor.rename(anchor)
        if project.home != project.anchor:  # in a shared folder, it is named after the anchor
            project.home.rename(locate.Location(str(project.root), True, anchor, store).home)


def _set_aside(folder: Path) -> Path | None:
    """Settings, undo data and backups could all run or write something, and links lead anywhere."""
    names = [n for n in names_in(folder) if n not in _KEPT or (folder / n).is_symlink()]
    aside = folder / f"untrusted-{os.urandom(3).hex()}"
    for name in names:
        aside.mkdir(exist_ok=True)
        (folder / name).rename(aside / name)
    return aside if names else None


def _return_to_pending(project: Project) -> None:
    location = locate.Location(str(project.root), False, str(project.anchor), str(project.anchor))
    own = Project(location, project.environ)
    with Desk(own, open_store(own), SYSTEM, after_commit=_log) as desk:
        void_approvals(desk)


def void_approvals(desk: Desk) -> None:
    with desk.transaction():
        # Every record is read: the indexes and totals came with the folder too.
        for record in desk.store.everything():
            if record["status"] not in ("accepted", "in-progress", "failed"):
                continue
            # Not a step in the lifecycle: the approval was given elsewhere, and is void here.
            details = {"from": record["status"], "to": "pending"}
            record["status"] = "pending"
            merge.forget_decision(record)
            ledger.write(desk, record, "adopted", **details)


def _log(desk: Desk, events: list[dict[str, Any]]) -> None:
    event_log.write(desk.project, events)


def _explanation(folder: Path, aside: Path) -> str:
    return (
        f"{folder} was not made here, so its items only propose. Its settings, undo data "
        f"and backups are in {aside.name}; move back what you trust."
    )
