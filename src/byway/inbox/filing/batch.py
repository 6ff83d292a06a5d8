"""Places prepared records in order. Those that repeat nothing are written many at a time."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING

from byway.inbox.desk import Desk
from byway.inbox.filing import merge
from byway.inbox.filing.arrivals import Arrivals
from byway.inbox.memory import mutes
from byway.project import workers
from byway.store.query import pages
from byway.store.rows import NewItem

if TYPE_CHECKING:
    from byway.core.record import Suggestion


def place(
    desk: Desk, records: list[Suggestion], placed: list[merge.Placed]
) -> Generator[None, None, None]:
    """Fills `placed`, in steps for `turns.take`. No turn ends while a revision may be refused."""
    arrivals, parts = Arrivals(desk), list(pages(records))
    room = arrivals.room(records)
    last_revision = max((n for n, r in enumerate(records) if "revises" in r), default=-1)
    folded: dict[str, str] = {}

    def rows_of(part: int) -> list[NewItem]:
        return arrivals.rows(parts[part], room - part * len(parts[0]))

    for page, rows in zip(parts, workers.in_order(rows_of, range(len(parts))), strict=True):
        # A revision gives its item a text that cannot be foreseen.
        revises = any("revises" in record for record in page)
        are_new = [False] * len(page) if revises else list(_are_new(desk, page, rows, folded))
        ahead = {item.id: item for item in rows}
        for is_new, run in groupby(zip(are_new, page, strict=True), itemgetter(0)):
            own = [record for _, record in run]
            if is_new:
                arrivals.create(own, ahead)
                placed += [(record, "created") for record in own]
            else:
                placed += [_place_one(desk, record, folded) for record in own]
        if last_revision < len(placed) < len(records):
            yield


def _are_new(
    desk: Desk, page: list[Suggestion], rows: list[NewItem], folded: dict[str, str]
) -> Iterator[bool]:
    """Whether each is sure to be created as it stands, whatever becomes of those before it."""
    taken, doubtful = desk.store.taken(rows), set()
    for record, item in zip(page, rows, strict=True):
        has_key = "snooze_key" in record or "finding_keys" in record["metadata"]
        is_new = taken.isdisjoint(signs := item.signs)
        is_new = is_new and not (has_key and mutes.reason_for(desk, record))
        for name in record["context"].get("prerequisites", ()):
            is_new = is_new and name not in folded and name not in doubtful
        taken |= signs
        if not is_new:
            doubtful.add(item.id)
        yield is_new


def _place_one(desk: Desk, record: Suggestion, folded: dict[str, str]) -> merge.Placed:
    if waits_for := record["context"].get("prerequisites"):
        record["context"]["prerequisites"] = [folded.get(name, name) for name in waits_for]
    # A copy, since placing takes out `revises`, and the filing may yet be spooled.
    item, outcome = merge.place(desk, record.copy())
    if item["suggestion_id"] != record["suggestion_id"]:
        folded[record["suggestion_id"]] = item["suggestion_id"]
    # A commit can succeed unacknowledged. The filing is then spooled too, and must be known.
    merge.leave_receipt(desk, record, item)
    return item, outcome
