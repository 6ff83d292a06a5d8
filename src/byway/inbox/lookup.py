"""Finds and counts items as they are stored. It changes nothing."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from byway.core import items, priority
from byway.core.errors import InvalidInput, NotFound
from byway.core.text import shorten
from byway.inbox.desk import Desk
from byway.project.options.queue import BLOCKING_TYPES
from byway.store.local import notices, spool
from byway.store.query import Query
from byway.store.sqlite import outside

if TYPE_CHECKING:
    from byway.core.record import Status, Suggestion
    from byway.store.store import Change

ALIAS = "alias"


def count(desk: Desk, query: Query) -> int:
    """All that match, whatever the query's limit."""
    return desk.store.count(query)


def counts_by_status(desk: Desk) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (status, _), total in desk.store.tallies().items():
        counts[status] += total
    return counts


def spooled(desk: Desk) -> int:
    """How many filings wait for the store, and so are in no listing."""
    return len(spool.waiting(desk.project)) if desk.has_checkout else 0


def store_notices(desk: Desk) -> list[str]:
    """What Byway has to say about the store itself. Reading them does not clear them."""
    if not desk.has_checkout:
        return []
    project, found = desk.project, notices.read(desk.project.store_folder)
    if project.unused_inbox:
        found.append(" ".join(unused_inbox(project.unused_inbox)))
    elif not desk.store.exists() and (offer := outside.offer(project)):
        found.append(offer)
    return found


def unused_inbox(folder: str) -> tuple[str, str]:
    """The cause and the remedy."""
    return (
        f"{folder} holds an inbox that is not read: it may have come with the repository.",
        "If it is yours, add its items with `byway restore FOLDER`. Then remove that folder.",
    )


def last_change(desk: Desk) -> int:
    return desk.store.last_change()


def starting_with(
    desk: Desk, typed: str, statuses: tuple[Status, ...], limit: int
) -> list[Suggestion]:
    """For completing an id. Until part of one is typed, the best items with these statuses."""
    if len(typed) > len(items.ID_PREFIX):
        records = desk.store.get_many(desk.store.ids_starting(typed, limit))
    else:
        records = desk.store.search(Query(statuses, limit=limit), desk.now())
    return [record for record in records if record["suggestion_id"].startswith(typed)]


def changes_after(desk: Desk, after: int) -> tuple[list[Change], int]:
    """A page of the change feed, and the number of the newest change."""
    last = desk.store.last_change()
    found = desk.store.changes(after) if last > after else []
    return [change for change in found if change.seq <= last], last


def find(desk: Desk, reference: str) -> Suggestion:
    """The stored record. Inside a transaction it cannot change under the caller."""
    found = matching(desk, reference)
    if len(found) > 1:
        identifiers = ", ".join(record["suggestion_id"] for record in found)
        raise InvalidInput(
            f"More than one id starts with {reference.strip()}: {identifiers}.",
            "Type more of the id.",
        )
    if found:
        return found[0]
    raise NotFound(
        no_such(reference),
        "It may be among the filings that wait in the spool. See `byway doctor`."
        if spooled(desk)
        else "`byway list --status all` shows the ids.",
    )


def no_such(reference: str) -> str:
    return f"No item has the id {shorten(reference.strip(), 60)!r}."


def matching(desk: Desk, reference: str) -> list[Suggestion]:
    """The item with this id, or else a few of those whose ids start so."""
    typed = reference.strip()
    full = typed if typed.lower().startswith(items.ID_PREFIX) else items.ID_PREFIX + typed
    for prefix in dict.fromkeys([full, full.lower()]) if typed else ():
        if record := by_id(desk, prefix):
            return [record]
        if identifiers := desk.store.ids_starting(prefix, 5):
            return desk.store.get_many(identifiers)
    return []


def by_id(desk: Desk, identifier: str) -> Suggestion | None:
    """By whole id, which may be that of a spooled filing that turned out to be a repeat."""
    if record := desk.store.get(identifier):
        return record
    target = desk.store.state(ALIAS, identifier)
    return desk.store.get(target) if isinstance(target, str) else None


def scored(desk: Desk, record: Suggestion, now: float | None = None) -> Suggestion:
    return {**record, "score": priority.score(record, desk.now() if now is None else now)}


def detailed(desk: Desk, record: Suggestion) -> Suggestion:
    return {**scored(desk, record), "audit_trail": desk.store.trail(record["suggestion_id"])}


def is_blocking(desk: Desk, record: Suggestion) -> bool:
    return items.is_blocking(record, desk.project.settings.get_or_default(BLOCKING_TYPES))


def unmet_prerequisites(desk: Desk, record: Suggestion) -> list[str]:
    """Each prerequisite that is not done, with its status."""
    unmet = []
    for reference in record["context"].get("prerequisites", ()):
        try:
            status: str = find(desk, reference)["status"]
        except (NotFound, InvalidInput):
            status = "not in the inbox"
        if status not in ("completed", "resolved"):
            unmet.append(f"{reference} ({status})")
    return unmet
