"""Backups on request, and going back to one."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Any

from byway.core import actors
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.admin import adoption, applied_edits, export, import_
from byway.inbox.desk import Desk
from byway.inbox.review import expiry
from byway.project import locate
from byway.project.files import names_in
from byway.project.project import Project
from byway.store.local import notices, unfinished
from byway.store.opening import open_store
from byway.store.query import Query
from byway.store.sqlite import outside


def back_up(desk: Desk, target: Path | None = None) -> Path:
    if target and target.is_dir():
        target /= "byway-backup.db"
    if target and target.exists():
        raise Refused(f"{target} already exists.", "Name a new file.")
    saved = desk.store.backup("manual", target)
    if saved is None:
        raise Refused(
            "There is no local store to back up.",
            "The first filing creates one. For a team store, use `byway export`.",
        )
    return saved


def restore(desk: Desk, source: Path | None = None) -> Path:
    """Replace the store with a backup, by default the newest. Nothing in it runs."""
    actors.require_person(desk.actor, "restore a backup")
    if names_in(desk.project.running_folder):
        raise Refused("An action is running.", "Wait for it to finish, then restore.")
    if source and (source / locate.STORE_FILE).is_file():
        _take_in(desk, source)
        return source
    source = desk.store.choose_backup(source)
    unfinished.require_none(desk.project)
    # Another clone's backup is no earlier state of this inbox, so all that is here stays.
    stays = list(export.entries(desk)) if _is_another_inbox(desk, source) else _edits(desk)
    desk.store.restore(source)
    notices.withdraw(desk.project.store_folder, outside.OFFER)
    running = desk.store.search(Query(statuses=("in-progress",), limit=0), desk.now())
    expiry.update_each(desk, running, _requeue)
    with desk.transaction():
        applied_edits.put_back(desk, stays)
    applied_edits.recover(desk)
    desk.store.backup_daily(only_if_quick=False)
    return source


def _is_another_inbox(desk: Desk, source: Path) -> bool:
    folder = source.absolute().parent
    return folder.parent == outside.top(desk.project) and folder != outside.own_folder(desk.project)


def _edits(desk: Desk) -> list[Any]:
    """Restoring takes no file back, so what was applied or undone still is."""
    records = desk.store.everything()
    return [
        lookup.detailed(desk, r) for r in records if r.get("execution", {}).get("files_changed")
    ]


def _take_in(desk: Desk, folder: Path) -> None:
    """Add the items of an inbox that may have come from anywhere, as proposals."""
    with tempfile.TemporaryDirectory() as copy:
        for name in (locate.STORE_FILE, f"{locate.STORE_FILE}-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(folder / name, Path(copy, name))
        apart = Project(locate.Location(copy, False, copy, copy), {"HOME": copy})
        with Desk(apart, open_store(apart), actors.SYSTEM) as theirs:
            theirs.store.choose_backup(Path(copy, locate.STORE_FILE))  # it must be sound
            adoption.void_approvals(theirs)
            entries = [
                (str(folder), entry)
                for entry in export.entries(theirs)
                if not desk.store.get(str(entry.get("suggestion_id")))
            ]
    import_.import_entries(desk, entries)


def _requeue(desk: Desk, record: Suggestion) -> bool:
    ledger.move(desk, record, "accepted", "requeue", reason="It was running in the backup.")
    return True
