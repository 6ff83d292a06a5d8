"""Counts by agent, type and priority, summed in the database, for monitoring."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from byway.core.vocabulary import Status
from byway.store.query import marks
from byway.store.store import Store

Labels = tuple[str, ...]
_LABELS = "agent, type, level"
_DURATIONS = {"response": "decided - created", "execution": "run_seconds"}


def items_in(store: Store, statuses: Sequence[Status]) -> Counter[Labels]:
    sql = f"SELECT {_LABELS}, count(*) FROM items WHERE project = ? AND status IN "
    return _counts(store, f"{sql} ({marks(len(statuses))}) GROUP BY {_LABELS}", *statuses)


def moves_to(store: Store, status: Status) -> Counter[Labels]:
    """How often items were decided so or expired. It comes from the trail, so it never falls."""
    # Inside a JSON string every quote is escaped, so nobody's text can match these patterns.
    sql = (
        f"SELECT {_LABELS}, count(*) FROM audit JOIN items USING (project, id) "
        "WHERE project = ? AND action = 'status_change' AND entry LIKE ? AND entry NOT LIKE ? "
        f"GROUP BY {_LABELS}"
    )
    return _counts(store, sql, f'%"to":"{status}"%', '%"from":"in-progress"%')


def histogram(
    store: Store, what: Literal["response", "execution"], bounds: Sequence[float]
) -> dict[Labels, list[float]]:
    """How many durations are within each bound, then how many there are, then their sum."""
    seconds = _DURATIONS[what]
    within = "".join(
        f"sum(CASE WHEN {seconds} <= {bound:f} THEN 1 ELSE 0 END), " for bound in bounds
    )
    sql = (
        f"SELECT {_LABELS}, {within} count(*), sum({seconds}) FROM items "
        f"WHERE project = ? AND active >= 0 AND {seconds} >= 0 GROUP BY {_LABELS}"
    )
    found: dict[Labels, list[float]] = {}
    for row in _rows(store, sql):
        earlier = found.get(row[:3], [0.0] * len(row[3:]))
        found[row[:3]] = [a + float(b) for a, b in zip(earlier, row[3:], strict=True)]
    return found


def _counts(store: Store, sql: str, *values: str) -> Counter[Labels]:
    counts: Counter[Labels] = Counter()
    for row in _rows(store, sql, *values):
        counts[row[:3]] += int(row[3])
    return counts


def _rows(store: Store, sql: str, *values: str) -> list[tuple[Any, ...]]:
    drivers = [part.driver for part in store.parts]
    return [row for driver in drivers for row in driver.execute(sql, (driver.project, *values))]
