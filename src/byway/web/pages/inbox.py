"""The inbox page and its ranked list."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from starlette.responses import Response

from byway.core import lifecycle
from byway.core.vocabulary import CATEGORIES, PRIORITIES, STATUSES
from byway.hosts.table import is_connected
from byway.inbox import lookup
from byway.inbox.monitoring import analytics
from byway.inbox.review import expiry
from byway.inbox.review.overview import Member
from byway.web.api.feed import cursor_of
from byway.web.api.suggestions import MOST_AT_ONCE, Filters, ranked_page
from byway.web.call import Call
from byway.web.cards import cards_of
from byway.web.routing import Routes

routes = Routes()
PAGE = 25
_PULSE_DAYS = 30
_COMPARED_AT_ONCE_UP_TO = 200
_FILTERS = ("q", "priority", "type", "agent", "file")
_TABS = {
    "Inbox": ("pending",),
    "Snoozed": ("deferred",),
    "Accepted": ("accepted", "in-progress", "failed"),
    "Closed": tuple(status for status in STATUSES if status not in lifecycle.OPEN),
}
# Each decision on a selection, its button, and the statuses that it applies to.
_BULK = (
    ("accept", "Accept", lifecycle.UNDECIDED),
    ("publish", "Commit", lifecycle.RESOLVABLE),
    ("reject", "Reject", lifecycle.RESOLVABLE),
    ("defer", "Snooze", lifecycle.UNDECIDED),
    ("reopen", "Reopen", (*lifecycle.REOPENABLE, "deferred", "accepted")),
)


class PageFilters(Filters):
    """`hidden` also lists the items whose authors set `display.show_in_dashboard` to false."""

    hidden: bool = False


class Tab(NamedTuple):
    name: str
    status: str
    total: int


@routes.get("/", spans=True)
@routes.get("/items/{id}", spans=True)
def inbox(call: Call, item: str = "", *, query: PageFilters) -> Response:
    opened = item and lookup.find(call.view.holder(item).desk, item)["suggestion_id"]
    # Past a few items the page comes first, and its script fetches the "declined before" marks.
    compare = call.view.counts_by_status().total() <= _COMPARED_AT_ONCE_UP_TO
    return call.page(
        "inbox.html",
        opened=opened,
        categories=sorted(CATEGORIES),
        priorities=PRIORITIES,
        bulk=[row for row in _BULK if _may(call, row[0])],
        pulse_days=_PULSE_DAYS,
        notices=[it for own in call.view.each(lambda it: [*_notices(it)]) for it in own],
        partial=not compare,
        **_list_values(call, query, compare=compare),
    )


def _may(call: Call, decision: str) -> bool:
    desk = call.desk
    if decision == "publish":
        return (
            desk.actor.is_person and desk.has_checkout and (call.view.merged or desk.project.in_git)
        )
    return desk.actor.may_review


@routes.get("/parts/list", spans=True)
def ranked_list(call: Call, query: PageFilters) -> Response:
    return call.page("list.html", **_list_values(call, query, compare=True))


@routes.get("/parts/pulse", spans=True)
def pulse(call: Call) -> Response:
    """Apart from the page, which must not wait for a report on a long history."""
    return call.page("pulse.html", report=analytics.report(call.view, _PULSE_DAYS))


def _notices(member: Member) -> Iterator[tuple[str, str]]:
    """Each with the item that it is about. Word of a run that was cut off ends with its wait."""
    desk, prefix = member.desk, f"{member.name}: " if member.id else ""
    for notice in dict.fromkeys(lookup.store_notices(desk)):
        record = desk.store.get(notice.partition(":")[0])
        if record is None:
            yield "", prefix + notice
        elif record["status"] == "accepted":
            yield record["suggestion_id"], prefix + notice


def _list_values(call: Call, query: PageFilters, *, compare: bool) -> dict[str, Any]:
    view = call.view
    # First, so that the page cannot miss a change.
    places = dict(view.each(lambda member: (member.id, lookup.last_change(member.counted))))
    filters = replace(query, limit=PAGE)
    found, total = ranked_page(call, filters)
    if filters.offset and not found:
        filters = replace(filters, offset=max(total - 1, 0) // PAGE * PAGE)
        found, total = ranked_page(call, filters)
    counts = view.counts_by_status()
    cards = cards_of(view, found, compare=compare)
    expired = [it for own in view.each(lambda it: expiry.untold(it.counted)) for it in own]
    narrowed = {name: text for name, text in asdict(filters).items() if name in _FILTERS and text}
    shown = [
        card
        for card in cards
        if card.record.get("display", {}).get("show_in_dashboard", True)
        or (filters.hidden or filters.q or card.blocking)
    ]
    # The page knows a row by its id, which the copies of a clone share.
    first = {card.record["suggestion_id"]: card for card in reversed(shown)}
    doubles = [card for card in shown if first[card.record["suggestion_id"]] is not card]
    return {
        "cards": [card for card in shown if first[card.record["suggestion_id"]] is card],
        "copies": Counter((card.project_id, card.project) for card in doubles),
        "expired": expired[:MOST_AT_ONCE],
        "unlisted": len(cards) - len(shown),
        "unconnected": not cards and call.in_checkout and not is_connected(call.desk.project),
        "total": total,
        "filters": filters,
        "narrowed": narrowed,
        "last_change": sum(places.values()),
        "cursor": cursor_of(places),
        "tabs": [
            Tab(name, ",".join(group), sum(counts[status] for status in group))
            for name, group in _TABS.items()
        ],
    }
