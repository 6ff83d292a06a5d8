"""Forgets items entirely, as privacy sometimes needs. Nothing of them stays in any backup."""

import re
from collections.abc import Sequence

from byway.core import actors
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.inbox import event_log, lookup
from byway.inbox.delivery import dispatch
from byway.inbox.desk import Desk
from byway.inbox.running import recovery
from byway.project.files import write_atomic
from byway.store import erasure
from byway.store.local import unfinished
from byway.store.opening import open_store


def to_forget(desk: Desk, reference: str) -> Suggestion:
    actors.require_person(desk.actor, "erase an item")
    record = lookup.find(desk, reference)
    if record["status"] == "in-progress":
        raise Refused(f"{record['suggestion_id']} is running.", "Wait for it to finish.")
    unfinished.require_none(desk.project)
    return record


def forget(desk: Desk, reference: str) -> None:
    record = to_forget(desk, reference)
    identifiers = [record["suggestion_id"]]
    for report in (desk.project.home / "ingested").glob("*.json"):
        if "snooze_key" in record and record["snooze_key"] in report.read_text("utf-8", "replace"):
            report.unlink()
    erase(desk, identifiers)
    if desk.project.store_folder != desk.project.anchor:
        # `byway migrate` leaves the earlier store, with its backups, in the clone.
        before = desk.project.with_store(str(desk.project.anchor))
        with Desk(before, open_store(before), desk.actor) as left:
            if left.store.exists():
                erase(left, identifiers)


def erase(desk: Desk, identifiers: Sequence[str]) -> None:
    for part in desk.store.parts:
        if held := [record["suggestion_id"] for record in part.get_many(identifiers)]:
            erasure.erase(part, held)
    dispatch.forget(desk.project, identifiers)
    for identifier in identifiers:
        recovery.undo_journal(desk, identifier).unlink(missing_ok=True)
    _erase_from_logs(desk, {identifier.encode() for identifier in identifiers})


def _erase_from_logs(desk: Desk, identifiers: set[bytes]) -> None:
    """An event can quote its item: a reason, an earlier wording, a command's output."""
    for log in event_log.folder(desk.project).glob("*.log*") if identifiers else ():
        lines = log.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if identifiers.isdisjoint(re.findall(rb"sug-[\w-]+", line))]
        if kept != lines:
            write_atomic(log, b"".join(kept))
