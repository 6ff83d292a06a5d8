"""The inbox page and its ranked list."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace
from starlette.responses import Response

from byway.core import lifecycle
from byway.core.vocabulary import CATEGORIES, PRIORITIES, STATUSES
from byway.hosts.table import is_connected
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.monitoring import analytics
from byway.inbox.review import expiry
from byway.web.api.suggestions import MOST_AT_ONCE, Filters, list_suggestions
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


@routes.get("/")
@routes.get("/items/{id}")
def inbox(call: Call, item: str = "", *, query: PageFilters) -> Response:
    opened = item and lookup.find(call.desk, item)["suggestion_id"]
    # Past a few items the page comes first, and its script fetches the "declined before" marks.
    compare = lookup.counts_by_status(call.desk).total() <= _COMPARED_AT_ONCE_UP_TO
    return call.page(
        "inbox.html",
        opened=opened,
        categories=sorted(CATEGORIES),
        priorities=PRIORITIES,
        bulk=_BULK if call.desk.actor.may_review else (),
        pulse_days=_PULSE_DAYS,
        notices=list(_notices(call.desk)),
        partial=not compare,
        **_list_values(call, query, compare=compare),
    )


@routes.get("/parts/list")
def ranked_list(call: Call, query: PageFilters) -> Response:
    return call.page("list.html", **_list_values(call, query, compare=True))


@routes.get("/parts/pulse")
def pulse(call: Call) -> Response:
    """Apart from the page, which must not wait for a report on a long history."""
    return call.page("pulse.html", report=analytics.report(call.view, _PULSE_DAYS))


def _notices(desk: Desk) -> Iterator[tuple[str, str]]:
    """Each with the item that it is about. Word of a run that was cut off ends with its wait."""
    for notice in dict.fromkeys(lookup.store_notices(desk)):
        record = desk.store.get(notice.partition(":")[0])
        if record is None:
            yield "", notice
        elif record["status"] == "accepted":
            yield record["suggestion_id"], notice


def _list_values(call: Call, query: PageFilters, *, compare: bool) -> dict[str, Any]:
    desk = call.desk
    last_change = lookup.last_change(desk)  # first, so that the page cannot miss a change
    filters = replace(query, limit=PAGE)
    found = list_suggestions(call, filters)
    if filters.offset and not found["items"]:
        filters = replace(filters, offset=max(found["total"] - 1, 0) // PAGE * PAGE)
        found = list_suggestions(call, filters)
    counts = lookup.counts_by_status(desk)
    cards = cards_of(desk, found["items"], compare=compare and counts["rejected"] > 0)
    narrowed = {name: text for name, text in asdict(filters).items() if name in _FILTERS and text}
    shown = [
        card
        for card in cards
        if card.record.get("display", {}).get("show_in_dashboard", True)
        or (filters.hidden or filters.q or card.blocking)
    ]
    return {
        "cards": shown,
        "expired": expiry.untold(desk)[:MOST_AT_ONCE],
        "unlisted": len(cards) - len(shown),
        "unconnected": not cards and desk.has_checkout and not is_connected(desk.project),
        "total": found["total"],
        "filters": filters,
        "narrowed": narrowed,
        "last_change": last_change,
        "tabs": [
            Tab(name, ",".join(group), sum(counts[status] for status in group))
            for name, group in _TABS.items()
        ],
    }
