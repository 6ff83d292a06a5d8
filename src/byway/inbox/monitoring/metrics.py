"""Running totals by agent, type and priority, for a monitoring system."""

from collections import Counter
from typing import NamedTuple

from byway.core import lifecycle
from byway.core.clock import DAY, HOUR, MINUTE
from byway.core.vocabulary import Status
from byway.inbox.desk import Desk
from byway.store import measures
from byway.store.measures import Labels

Counts = Counter[Labels]
_RESPONSE_BOUNDS = (10, MINUTE, 5 * MINUTE, 30 * MINUTE, HOUR, 4 * HOUR, DAY, 3 * DAY, 7 * DAY)
_EXECUTION_BOUNDS = (0.05, 0.25, 1, 5, 15, MINUTE, 5 * MINUTE, 30 * MINUTE)


class Histogram(NamedTuple):
    """A row holds how many durations are within each bound, how many there are, and their sum."""

    bounds: tuple[float, ...]
    rows: dict[Labels, list[float]]


class Totals(NamedTuple):
    created: Counts
    moves: dict[Status, Counts]
    pending: Counts
    unfinished: Counts
    response: Histogram
    execution: Histogram


def totals(desk: Desk) -> Totals:
    store = desk.store
    held = measures.items_by_status(store)
    response = measures.response_histogram(store, _RESPONSE_BOUNDS)
    execution = measures.run_histogram(store, _EXECUTION_BOUNDS)
    return Totals(
        created=measures.items_filed(store),
        moves=measures.moves_to(store, ("accepted", "rejected", "expired")),
        pending=held["pending"],
        unfinished=sum((held[status] for status in lifecycle.OPEN), Counts()),
        response=Histogram(_RESPONSE_BOUNDS, response),
        execution=Histogram(_EXECUTION_BOUNDS, execution),
    )
