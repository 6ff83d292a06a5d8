"""What analytics and monitoring ask of the whole history, from every part of a store."""

from collections import Counter
from collections.abc import Sequence

from byway.core.outcomes import SEVERAL, EndedRun, ended_runs
from byway.core.vocabulary import STATUSES, Status
from byway.store.driver import Row
from byway.store.store import Store

Labels = tuple[str, ...]
_LABELS = "agent, type, level"
# A counter must never fall, so an item stays in the series in which it began.
_FIRST_LABELS = "first_agent, first_type, first_level"


def active_since(store: Store, since: float) -> list[Row]:
    """Items filed, decided or run since then, as `core.analytics.History` orders the columns."""
    sql = (
        "SELECT created, agent, type, level, source, kind, verdict, decided "
        "FROM items WHERE project = ? AND active >= ?"
    )
    return _rows(store, sql, since)


def runs_since(store: Store, since: float, columns: str = _LABELS) -> list[tuple[Labels, EndedRun]]:
    """Every run that has ended since then. Only an item with several has its record read."""
    where = "FROM items WHERE project = ? AND active >= ? AND run_result"
    sql = f"SELECT {columns}, run_result, run_ended, run_seconds {where} <> ?"
    found = [(row[:3], EndedRun(*row[3:])) for row in _rows(store, sql, since, SEVERAL)]
    rows = _rows(store, f"SELECT {columns}, id {where} = ?", since, SEVERAL)
    labels = {row[3]: row[:3] for row in rows}
    for record in store.get_many(list(labels)):
        found += [(labels[record["suggestion_id"]], run) for run in ended_runs(record)]
    return [(labels, run) for labels, run in found if run.ended >= since]


def sightings_since(store: Store, since: float) -> Counter[str]:
    """How many filings had the outcome `repeat`, and how many `suppressed`."""
    sql = (
        "SELECT action, count(*) FROM audit WHERE project = ? AND at >= ? "
        "AND action IN ('repeat', 'suppressed') GROUP BY action"
    )
    return sum((Counter({action: int(n)}) for action, n in _rows(store, sql, since)), Counter())


def items_filed(store: Store) -> Counter[Labels]:
    sql = f"SELECT {_FIRST_LABELS}, count(*) FROM items WHERE project = ? GROUP BY {_FIRST_LABELS}"
    found: Counter[Labels] = Counter()
    for row in _rows(store, sql):
        found[row[:3]] += int(row[3])
    return found


def items_by_status(store: Store) -> dict[Status, Counter[Labels]]:
    columns = f"{_LABELS}, status"
    sql = f"SELECT {columns}, count(*) FROM items WHERE project = ? GROUP BY {columns}"
    found: dict[Status, Counter[Labels]] = {status: Counter() for status in STATUSES}
    for row in _rows(store, sql):
        found[row[3]][row[:3]] += int(row[4])
    return found


def moves_to(store: Store, statuses: Sequence[Status]) -> dict[Status, Counter[Labels]]:
    """How often items were decided so or expired. It comes from the trail, so it never falls."""
    # Inside a JSON string every quote is escaped, so nobody's text can match these patterns.
    cases = "".join(f"""WHEN entry LIKE '%"to":"{to}"%' THEN '{to}' """ for to in statuses)
    # With `seq > 0` SQLite reads the trail in the order of its pages, which is much quicker.
    sql = (
        f"SELECT {_FIRST_LABELS}, CASE {cases}END, count(*) FROM audit CROSS JOIN items "
        "WHERE audit.project = ? AND items.project = audit.project AND items.id = audit.id "
        "AND seq > 0 AND action = 'status_change' AND entry NOT LIKE ? GROUP BY 1, 2, 3, 4"
    )
    found: dict[Status, Counter[Labels]] = {status: Counter() for status in statuses}
    for row in _rows(store, sql, '%"from":"in-progress"%'):
        if row[3] is not None:
            found[row[3]][row[:3]] += int(row[4])
    return found


def run_histogram(store: Store, bounds: Sequence[float]) -> dict[Labels, list[float]]:
    """In the form of `response_histogram`."""
    times: dict[Labels, list[float]] = {}
    for labels, run in runs_since(store, 0, _FIRST_LABELS):
        if run.seconds is not None:
            times.setdefault(labels, []).append(run.seconds)
    return {
        labels: [
            *(sum(s <= bound for s in seconds) for bound in bounds),
            len(seconds),
            sum(seconds),
        ]
        for labels, seconds in times.items()
    }


def response_histogram(store: Store, bounds: Sequence[float]) -> dict[Labels, list[float]]:
    """How many durations are within each bound, then how many there are, then their sum."""
    seconds = "decided - created"
    within = "".join(
        f"sum(CASE WHEN {seconds} <= {bound:f} THEN 1 ELSE 0 END), " for bound in bounds
    )
    sql = (
        f"SELECT {_FIRST_LABELS}, {within} count(*), sum({seconds}) FROM items "
        f"WHERE project = ? AND {seconds} >= 0 GROUP BY {_FIRST_LABELS}"
    )
    found: dict[Labels, list[float]] = {}
    for row in _rows(store, sql):
        earlier = found.get(row[:3], [0.0] * len(row[3:]))
        found[row[:3]] = [a + float(b) for a, b in zip(earlier, row[3:], strict=True)]
    return found


def _rows(store: Store, sql: str, *values: object) -> list[Row]:
    drivers = [part._driver for part in store.parts]
    return [row for driver in drivers for row in driver.execute(sql, (driver.project, *values))]
