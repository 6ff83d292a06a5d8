"""Embeddings of open and rejected items."""

import time
from collections.abc import Sequence

from byway.store.driver import Driver, Row
from byway.store.indexes.term_index import rows_among

# `embedded` is 0 while an item waits for its vector, then rises, so readers can fetch what is new.
WAITING = 0


def waiting(driver: Driver, limit: int) -> list[str]:
    """Rejected items first: a forgotten "no" costs the most."""
    sql = f"SELECT id FROM items WHERE project = ? AND embedded = {WAITING} AND status"
    rows = driver.execute(f"{sql} = 'rejected' LIMIT ?", (driver.project, limit))
    rows += driver.execute(f"{sql} <> 'rejected' LIMIT ?", (driver.project, limit - len(rows)))
    return [row[0] for row in rows]


def count_waiting(driver: Driver) -> int:
    sql = f"SELECT count(*) FROM items WHERE project = ? AND embedded = {WAITING}"
    return int(driver.execute(sql, (driver.project,))[0][0])


def latest(driver: Driver) -> int:
    sql = "SELECT embedded FROM items WHERE project = ? AND embedded > 0 ORDER BY embedded DESC"
    rows = driver.execute(f"{sql} LIMIT 1", (driver.project,))
    return int(rows[0][0]) if rows else 0


def next_number(driver: Driver) -> int:
    """From the clock, so that the number of an item that has since closed is not used again."""
    return max(latest(driver) + 1, time.time_ns() // 1000)


def save(driver: Driver, rows: Sequence[tuple[bytes, bytes, str, str]]) -> None:
    """Rows of (sketch, vector, id, fingerprint). An item reworded meanwhile goes on waiting."""
    number = next_number(driver)
    driver.execute_many(
        "UPDATE items SET embedded = ?, sketch = ?, vector = ? "
        "WHERE id = ? AND fingerprint = ? AND project = ? AND terms <> ''",
        [(number, *row, driver.project) for row in rows],
    )


def sketches(driver: Driver, after: int) -> list[Row]:
    sql = "SELECT id, sketch, status FROM items WHERE project = ? AND embedded > ?"
    return driver.execute(sql, (driver.project, after))


def of(driver: Driver, identifiers: Sequence[str]) -> dict[str, bytes]:
    rows = rows_among(driver, "SELECT id, vector FROM items", "id", identifiers)
    return {row[0]: bytes(row[1]) for row in rows if row[1]}


def renumber(driver: Driver, identifier: str) -> None:
    """Have readers fetch an item's sketch again, with its new status."""
    sql = "UPDATE items SET embedded = ? WHERE project = ? AND id = ? AND embedded > 0"
    driver.execute(sql, (next_number(driver), driver.project, identifier))
