"""Forgets items entirely, as privacy sometimes needs. Nothing of them stays in any backup."""

import re
from collections.abc import Sequence

from byway.inbox import event_log
from byway.inbox.delivery import dispatch
from byway.inbox.desk import Desk
from byway.inbox.running import recovery
from byway.project.files import write_atomic
from byway.store import erasure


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
