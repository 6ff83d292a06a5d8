"""What holds a workflow up: blocking items, and items that a checkpoint wants reviewed."""

import time
from collections.abc import Callable, Sequence

from byway.core import lifecycle
from byway.core.errors import StoreUnavailable
from byway.core.record import Priority, Suggestion
from byway.core.text import plural
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.project.options.queue import BLOCKING_TYPES
from byway.store.query import Query

_POLL_SECONDS = 0.25


def blocking(desk: Desk) -> list[Suggestion]:
    """Open until it is done or turned down: deferring or accepting does not lift it."""
    types = tuple(desk.project.settings.get(BLOCKING_TYPES))
    found = listing.search(desk, Query(lifecycle.OPEN, ("P0",), types, limit=0)) if types else []
    if not found:
        _require_empty_spool(desk)
    return found


def _require_empty_spool(desk: Desk) -> None:
    if unseen := lookup.spooled(desk):
        raise StoreUnavailable(
            f"Cannot go on with {plural(unseen, 'filing')} still in the spool.",
            "Run `byway doctor` to see why the store cannot be written.",
        )


def awaiting_review(desk: Desk, priorities: Sequence[Priority]) -> list[Suggestion]:
    return listing.search(desk, Query(priorities=tuple(priorities), limit=0))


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
