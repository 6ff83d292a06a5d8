"""Forgets items entirely, as privacy sometimes needs. Nothing of them stays in any backup."""

from collections.abc import Sequence

from byway.inbox import delivery, runs
from byway.inbox.desk import Desk
from byway.store import erasure


def erase(desk: Desk, identifiers: Sequence[str]) -> None:
    for part in desk.store.parts:
        if held := [record["suggestion_id"] for record in part.get_many(identifiers)]:
            erasure.erase(part.driver, held)
    delivery.forget(desk.project, identifiers)
    for identifier in identifiers:
        runs.undo_journal(desk, identifier).unlink(missing_ok=True)
