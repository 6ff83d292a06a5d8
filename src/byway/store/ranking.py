"""The best items, exactly, without scoring every row.

The order is level, then what goes ahead in it, then the score as of now, then newest. Only `base`
can be indexed, but urgency lies between 1 and 1.5 and never rises with age, which bounds where the
best can be.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from byway.core import items, priority
from byway.core.clock import parse_time
from byway.core.priority import SECONDS_PER_URGENCY, TOP_URGENCY, urgency
from byway.core.vocabulary import PRIORITIES, Priority, Status
from byway.store.driver import Driver, Row
from byway.store.query import Ahead, Condition, Query, column_text, narrowing, on_path, pages

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_WHOLE = "base, created, id, level, type, asker, status"
_COLUMNS = "SELECT base, created, id, level, type, NULL FROM items"  # all in the rank index
_DECAY_SECONDS = (TOP_URGENCY - 1) * SECONDS_PER_URGENCY
_SCORE = (
    f"base * CASE WHEN created >= ? THEN {TOP_URGENCY} WHEN created <= ? THEN 1.0 "
    f"ELSE {TOP_URGENCY} - (? - created) / {SECONDS_PER_URGENCY} END"
)
_SLACK = 1 - 1e-9  # keeps rounding from cutting off a tie
_FEW_MATCHES = 1000
_INVERTED = bytes(range(255, -1, -1))
#: How many items have each status and level.
Tallies = Mapping[tuple[Status, Priority], int]
Key = tuple[str, bool, bool, float, float, bytes]


def sort_key(record: Suggestion, ahead: Ahead, now: float) -> Key:
    """Where a record stands in the order that `ranked_ids` gives. Lowest first."""
    start = (priority.base(record), parse_time(record["created_at"]), record["suggestion_id"])
    asker = column_text(items.asker(record))
    return _key((*start, record["priority"], record["type"], asker), ahead, now)


def _key(row: Row, ahead: Ahead, now: float) -> Key:
    base, created, identifier, level, category, asker = row[:6]
    blocks, score = level == "P0" and category in ahead.types, base * urgency(now - created)
    return level, not blocks, asker not in ahead.askers, -score, -created, _falling(identifier)


def _falling(identifier: str) -> bytes:
    """Ties go to the higher id, as the rank index is read backwards."""
    return identifier.encode().translate(_INVERTED) + b"\xff"


def ranked_ids(driver: Driver, query: Query, tallies: Tallies, now: float) -> list[str]:
    wanted = query.offset + query.limit if query.limit else None
    if (rows := _every_match(driver, query, tallies)) is None:
        rows = _contenders(driver, query, tallies, wanted, now)
    ranked = sorted(rows, key=lambda row: _key(row, query.ahead, now))
    return list(dict.fromkeys(row[2] for row in ranked))[query.offset : wanted]


def _contenders(
    driver: Driver, query: Query, tallies: Tallies, wanted: int | None, now: float
) -> list[Row]:
    """Rows that include the best. One that is found twice is ranked by its better row."""
    condition = narrowing(driver.project, query)
    rows = _questions(driver, query)
    found: set[str] = set()
    bands: list[tuple[Priority, tuple[str, ...]]] = [(level, ()) for level in PRIORITIES]
    if query.ahead.types:
        bands.insert(0, ("P0", query.ahead.types))
    for level, types in bands:
        if wanted is not None and len(found) >= wanted:
            break
        for status in query.statuses:
            if level in query.priorities and (status, level) in tallies:
                band = condition.also("status = ? AND level = ?", status, level)
                best = _candidates(driver, band.among("type", types), wanted, now)
                rows += best
                found.update(row[2] for row in best)
    return rows


def _questions(driver: Driver, query: Query) -> list[Row]:
    """Those that go ahead. Status and level stay out of the SQL, to keep it on their own index."""
    rows: list[Row] = []
    for page in pages(query.ahead.askers):
        where = narrowing(driver.project, query).among("asker", tuple(page))
        rows += driver.execute(f"SELECT {_WHOLE} FROM items WHERE {where.sql}", where.values)
    return _in_query(rows, query)


def _in_query(rows: Iterable[Row], query: Query) -> list[Row]:
    return [row for row in rows if row[3] in query.priorities and row[6] in query.statuses]


def count(driver: Driver, query: Query, tallies: Tallies) -> int:
    if query.files:
        return len(_rows_on_files(driver, query))
    if not (query.types or query.agents or query.text):
        return _in_bands(query, tallies)
    source = _filtered(driver, query, tallies)
    return int(driver.execute(f"SELECT count(*) FROM {source.sql}", source.values)[0][0])


def _in_bands(query: Query, tallies: Tallies) -> int:
    return sum(tallies.get((s, level), 0) for s in query.statuses for level in query.priorities)


def _filtered(driver: Driver, query: Query, tallies: Tallies) -> Condition:
    """No index holds the words. To look at many rows' words, it is quicker to use none."""
    most = query.text and _in_bands(query, tallies) > sum(tallies.values()) / 4
    where = narrowing(driver.project, query)
    where = where.among("status", query.statuses).among("level", query.priorities)
    return where._replace(sql=f"items {driver.in_stored_order if most else ''} WHERE {where.sql}")


def _every_match(driver: Driver, query: Query, tallies: Tallies) -> list[Row] | None:
    """None if they may be many. The rank index then soon comes upon enough of them."""
    if query.files:
        return _rows_on_files(driver, query)
    if not query.text:
        return None
    source = _filtered(driver, query, tallies)
    sql = f"SELECT {_WHOLE} FROM {source.sql} LIMIT {_FEW_MATCHES}"
    rows = driver.execute(sql, source.values)
    return rows if len(rows) < _FEW_MATCHES else None


def _rows_on_files(driver: Driver, query: Query) -> list[Row]:
    """CROSS JOIN makes SQLite start from the file index, which it may not do by itself."""
    rows: set[Row] = set()
    where = narrowing(driver.project, query)
    for path in query.files:
        named = on_path(driver.project, path)
        rows.update(
            driver.execute(
                f"SELECT {_WHOLE} "
                f"FROM (SELECT id AS named FROM item_files WHERE {named.sql}) AS matches "
                f"CROSS JOIN items WHERE id = named AND {where.sql}",
                (*named.values, *where.values),
            )
        )
    return _in_query(rows, query)


def _candidates(driver: Driver, band: Condition, count: int | None, now: float) -> list[Row]:
    if count is None:
        return driver.execute(f"{_COLUMNS} WHERE {band.sql}", band.values)
    by_base = "base DESC, created DESC, id DESC"
    rows = _first(driver, band, by_base, count)
    if len(rows) < count:
        return rows
    # Among equal bases the newest wins, so `count` of them stand for all the rest.
    edge = rows[-1][0]
    rows = list({*rows, *_first(driver, band.also("base = ?", edge), by_base, count)})
    floor = sorted([row[0] * urgency(now - row[1]) for row in rows])[-count] * _SLACK
    if floor >= edge * TOP_URGENCY:
        return rows
    # A lower base can still win, by being newer.
    times = (now, now - _DECAY_SECONDS, now)
    newer = band.also("base < ? AND base >= ?", edge, floor / TOP_URGENCY)
    newer = newer.also(f"created > ? AND {_SCORE} >= ?", now - _DECAY_SECONDS, *times, floor)
    by_score = f"{_SCORE} DESC, created DESC, id DESC"
    return rows + _first(driver, Condition(newer.sql, (*newer.values, *times)), by_score, count)


def _first(driver: Driver, where: Condition, order: str, count: int) -> list[Row]:
    sql = f"{_COLUMNS} WHERE {where.sql} ORDER BY {order} LIMIT ?"
    return driver.execute(sql, (*where.values, count))
