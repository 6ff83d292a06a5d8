"""Backups on request, and going back to one."""

from pathlib import Path

from byway.core import actors
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.review import expiry
from byway.project.files import names_in
from byway.store.query import Query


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
    used = desk.store.restore(source)
    running = desk.store.search(Query(statuses=("in-progress",), limit=0), desk.now())
    expiry.update_each(desk, running, _requeue)
    return used


def _requeue(desk: Desk, record: Suggestion) -> bool:
    ledger.move(desk, record, "accepted", "requeue", reason="It was running in the backup.")
    return True
