"""Reads the inbox."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from byway.core import items, lifecycle, priority
from byway.core.clock import stamp
from byway.core.errors import Fault, InvalidInput, NotFound, StoreUnavailable
from byway.core.text import shorten
from byway.core.vocabulary import CATEGORIES, PRIORITIES, STATUSES, Word, choice
from byway.inbox import staleness, trust, upkeep
from byway.inbox.desk import Desk
from byway.project.options.queue import BLOCKING_TYPES
from byway.store import spool
from byway.store.query import Query

if TYPE_CHECKING:
    from byway.core.record import Status, Suggestion
    from byway.store.store import Change

ALIAS = "alias"
Filter = str | Iterable[str] | None
_MOST_ROWS = 10**9
_MOST_TERMS = 200
_MOST_CHECKED = 1000
_CHECKED_AHEAD = 200
_MOST_REFILLS = 4


def build_query(
    *,
    status: Filter = None,
    priority: Filter = None,
    type: Filter = None,
    agent: Filter = None,
    files: Sequence[str] = (),
    text: str = "",
    limit: int = 20,
    offset: int = 0,
) -> Query:
    """A query from filters as people type them: comma lists, any case, `all` and `open`."""
    faults = [
        Fault(name, f"must be between 0 and {_MOST_ROWS:,}")
        for name, value in (("limit", limit), ("offset", offset))
        if not 0 <= value <= _MOST_ROWS
    ]
    if len(text.split()) + len(split_list(agent)) > _MOST_TERMS:
        faults.append(Fault("search", f"has more than {_MOST_TERMS} words and agents"))
    groups = {"all": STATUSES, "open": lifecycle.OPEN}
    named = [word for part in split_list(status) for word in groups.get(part.lower(), (part,))]
    query = Query(
        statuses=_choices("status", named, STATUSES, faults) or ("pending",),
        priorities=_choices("priority", split_list(priority), PRIORITIES, faults) or PRIORITIES,
        types=_choices("type", split_list(type), CATEGORIES, faults),
        agents=tuple(split_list(agent)),
        files=tuple(files),
        text=text,
        limit=limit,
        offset=offset,
    )
    if faults:
        raise InvalidInput("The filter is not valid.", "Correct it and try again.", faults)
    return query


def split_list(given: Filter) -> list[str]:
    values = [given] if isinstance(given, str) else given or ()
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _choices(
    field: str, words: list[str], options: tuple[Word, ...], faults: list[Fault]
) -> tuple[Word, ...]:
    chosen = []
    for word in words:
        try:
            chosen.append(choice(word, options))
        except ValueError as error:
            faults.append(Fault(field, str(error)))
    return tuple(dict.fromkeys(chosen))


def search(desk: Desk, query: Query) -> list[Suggestion]:
    """Best first: by level, then by the score as of now, then newest."""
    upkeep.run(desk)
    now = desk.now()
    found = [scored(desk, record, now) for record in _checked_page(desk, query, now)]
    trust.mark(desk, found)
    return found


def _checked_page(desk: Desk, query: Query, now: float) -> list[Suggestion]:
    if query.files or ("resolved" in query.statuses and "pending" not in query.statuses):
        # A rename or a closing could bring in an item that the query does not find yet.
        staleness.check(
            desk, desk.store.search(Query(staleness.CHECKED, limit=_CHECKED_AHEAD), now)
        )
    page = desk.store.search(query, now)
    for _ in range(_MOST_REFILLS):
        if not staleness.check(desk, page[:_MOST_CHECKED]):
            break
        page = desk.store.search(query, now)
    return page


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
    upkeep.run(desk)  # so that spooled filings and ended snoozes show up
    last = desk.store.last_change()
    found = desk.store.changes(after) if last > after else []
    return [change for change in found if change.seq <= last], last


def current(desk: Desk, reference: str, *, close: bool = True) -> Suggestion:
    """The stored record, once it has been checked against the files."""
    record = find(desk, reference)
    return find(desk, reference) if staleness.check(desk, [record], close=close) else record


def get(desk: Desk, reference: str) -> Suggestion:
    """One item with its audit trail, by id or any unique start of it."""
    record = detailed(desk, current(desk, reference))
    trust.mark(desk, [record])
    return record


def find(desk: Desk, reference: str) -> Suggestion:
    """The stored record. Inside a transaction it cannot change under the caller."""
    upkeep.run(desk)
    typed = reference.strip()
    full = [typed] if typed.lower().startswith(items.ID_PREFIX) else [items.ID_PREFIX + typed]
    for prefix in dict.fromkeys([*full, full[0].lower()]) if typed else ():
        if record := lookup(desk, prefix):
            return record
        matches = desk.store.ids_starting(prefix, 6)
        if len(matches) > 1:
            raise InvalidInput(
                f"More than one id starts with {typed}: {', '.join(matches[:5])}.",
                "Type more of the id.",
            )
        if matches and (record := desk.store.get(matches[0])):
            return record
    raise NotFound(
        f"No suggestion has the id {shorten(typed, 60)!r}.",
        "It may be among the filings that wait in the spool. See `byway doctor`."
        if desk.has_checkout and spool.waiting(desk.project)
        else "`byway list --status all` shows the ids.",
    )


def lookup(desk: Desk, identifier: str) -> Suggestion | None:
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


def mark_shown(desk: Desk, records: Iterable[Suggestion]) -> None:
    """Start the expiry clock of items that a person now has in front of them."""
    unseen = [r["suggestion_id"] for r in records if _unseen(r)] if desk.actor.is_person else []
    if not unseen:
        return
    with contextlib.suppress(StoreUnavailable), desk.impatient(0.1), desk.transaction():
        for record in filter(_unseen, desk.store.get_many(unseen)):
            record["metadata"]["shown_at"] = stamp(desk.now())
            desk.store.save(record)


def _unseen(record: Suggestion) -> bool:
    return record["status"] in lifecycle.UNDECIDED and "shown_at" not in record["metadata"]
