"""Items as a reviewer sees them: ranked, and checked against the files."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from byway.core import items, lifecycle
from byway.core.clock import stamp
from byway.core.errors import StoreUnavailable
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.memory import trust
from byway.inbox.review import expiry, order
from byway.inbox.staleness import recheck
from byway.store import ranking
from byway.store.query import Query

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_MOST_CHECKED = 1000
_CHECKED_AHEAD = 200
MOST_REFILLS = 4


def search(desk: Desk, query: Query) -> list[Suggestion]:
    """Best first: as `ranking.sort_key` has it."""
    best = Best(desk, query, desk.now())
    for _ in range(MOST_REFILLS):
        if not best.check(best.records):
            break
    return best.presented(best.records)


class Best:
    """A project's best items as stored. Only those that will be shown need the later steps."""

    def __init__(self, desk: Desk, query: Query, now: float) -> None:
        order.raise_serious(desk)
        if "resolved" not in query.statuses and set(query.statuses) & set(lifecycle.RESOLVABLE):
            # An item that the files closed comes back with its cause.
            closed = query._replace(statuses=("resolved",), limit=_MOST_CHECKED, offset=0)
            recheck.check(desk, desk.store.search(closed, now))
        if query.files or ("resolved" in query.statuses and "pending" not in query.statuses):
            # A rename or a closing could bring in an item that the query does not find yet.
            ahead = Query(lifecycle.RESOLVABLE, limit=_CHECKED_AHEAD)
            recheck.check(desk, desk.store.search(ahead, now))
        self._desk, self._now = desk, now
        self._query = query._replace(ahead=order.ahead(desk))
        self.key = partial(ranking.sort_key, ahead=self._query.ahead, now=now)
        self.records = desk.store.search(self._query, now)

    def check(self, records: Sequence[Suggestion]) -> bool:
        """Check these against the files. If any changed, `records` is read again."""
        if changed := recheck.check(self._desk, records[:_MOST_CHECKED]):
            self.records = self._desk.store.search(self._query, self._now)
        return changed

    def presented(self, records: Sequence[Suggestion]) -> list[Suggestion]:
        found = [lookup.scored(self._desk, record, self._now) for record in records]
        trust.mark(self._desk, found)
        mark_holders(self._desk, found)
        return found


def current(desk: Desk, reference: str, *, close: bool = True) -> Suggestion:
    """The stored record, once it has been checked against the files."""
    record = lookup.find(desk, reference)
    return lookup.find(desk, reference) if recheck.check(desk, [record], close=close) else record


def get(desk: Desk, reference: str) -> Suggestion:
    """One item with its audit trail, by id or any unique start of it."""
    record = lookup.detailed(desk, current(desk, reference))
    trust.mark(desk, [record])
    mark_holders(desk, [record])
    return record


def mark_holders(desk: Desk, records: Iterable[Suggestion]) -> None:
    if handed_over := list(filter(items.is_left_to_agent, records)):
        from byway.inbox.delivery import holders  # most lists do without it

        holders.mark(desk, handed_over)


def mark_shown_by_id(desk: Desk, identifiers: Iterable[str]) -> None:
    storable = [name for name in identifiers if name.isascii() and name.isprintable()]
    mark_shown(desk, desk.store.get_many(storable))


def mark_shown(desk: Desk, records: Iterable[Suggestion]) -> None:
    """A person sees these: their expiry clock starts, or it is now known to have run out."""
    seen = list(records) if desk.actor.is_person else []
    unseen = list(filter(lifecycle.is_unseen, seen))
    untold = [record for record in seen if expiry.is_untold(desk, record)]
    if not (unseen or untold):
        return
    with contextlib.suppress(StoreUnavailable), desk.store.impatient(0.1), desk.transaction():
        desk.store.note_shown(unseen, stamp(desk.now()))
        for record in untold:
            expiry.mark_told(desk, record)
