"""What holds a workflow up: blocking items, and items that a checkpoint wants reviewed."""

import time
from collections.abc import Callable, Sequence

from byway.core import lifecycle
from byway.core.errors import StoreUnavailable
from byway.core.record import Priority, Status, Suggestion
from byway.core.text import plural
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.inbox.staleness import recheck, reopening
from byway.project.options.queue import BLOCKING_TYPES
from byway.store.query import Query

_POLL_SECONDS = 0.25


def blocking(desk: Desk) -> list[Suggestion]:
    """Each holds until it is turned down or its fix is in these files. Time does not lift it."""
    types = tuple(desk.project.settings.get(BLOCKING_TYPES))
    query = Query((*lifecycle.OPEN, "expired"), ("P0",), types, limit=0)
    found = _holding(desk, query, ("resolved", "completed", "undone")) if types else []
    if not found:
        _require_empty_spool(desk)
    return found


def _holding(desk: Desk, query: Query, closed: tuple[Status, ...]) -> list[Suggestion]:
    """What the query finds, and each closed item like them whose cause is in these files.

    A listing brings such items back only as time and the store's lock allow, so this looks itself.
    """
    found, now = listing.search(desk, query), desk.now()
    settled = desk.store.search(query._replace(statuses=closed), now)
    # The last search finds what another process reopened between the first two.
    found += recheck.with_cause_back(desk, settled) + desk.store.search(query, now)
    held: dict[str, Suggestion] = {}
    for record in found:
        held.setdefault(record["suggestion_id"], lookup.scored(desk, record, now))
    return [
        r for r in held.values() if r["status"] != "expired" or not reopening.is_superseded(desk, r)
    ]


def _require_empty_spool(desk: Desk) -> None:
    if unseen := lookup.spooled(desk):
        raise StoreUnavailable(
            f"Cannot go on with {plural(unseen, 'filing')} still in the spool.",
            "Run `byway doctor` to see why the store cannot be written.",
        )


def awaiting_review(desk: Desk, priorities: Sequence[Priority]) -> list[Suggestion]:
    found = _holding(desk, Query(priorities=tuple(priorities), limit=0), ("resolved",))
    return [
        r
        for r in found
        if r["status"] == "pending" or reopening.status_before(desk, r) == "pending"
    ]


def wait_for_review(
    desk: Desk,
    priorities: Sequence[Priority],
    timeout: float | None,
    upkeep: Callable[[Desk], None],
) -> list[Suggestion]:
    """Returns what is still pending when the time is up."""
    started = time.monotonic()
    while pending := awaiting_review(desk, priorities):
        if timeout is not None and time.monotonic() - started >= timeout:
            return pending
        time.sleep(_POLL_SECONDS)
        upkeep(desk)
    _require_empty_spool(desk)
    return []
