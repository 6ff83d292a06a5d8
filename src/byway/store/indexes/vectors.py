"""Embeddings of open and rejected items."""

import time
from collections.abc import Sequence

from byway.store.driver import Driver, Row
from byway.store.indexes.term_index import rows_among

# `embedded` is 0 while an item waits for its vector, then rises, so readers can fetch what is new.
WAITING = 0


class Vectors:
    """Those of one part of a store."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def waiting(self, limit: int) -> list[str]:
        """Rejected items first: a forgotten "no" costs the most."""
        sql = f"SELECT id FROM items WHERE project = ? AND embedded = {WAITING} AND status"
        rows = self._driver.execute(f"{sql} = 'rejected' LIMIT ?", (self._driver.project, limit))
        rows += self._driver.execute(
            f"{sql} <> 'rejected' LIMIT ?", (self._driver.project, limit - len(rows))
        )
        return [row[0] for row in rows]

    def count_waiting(self) -> int:
        sql = f"SELECT count(*) FROM items WHERE project = ? AND embedded = {WAITING}"
        return int(self._driver.execute(sql, (self._driver.project,))[0][0])

    def latest(self) -> int:
        sql = "SELECT embedded FROM items WHERE project = ? AND embedded > 0 ORDER BY embedded DESC"
        rows = self._driver.execute(f"{sql} LIMIT 1", (self._driver.project,))
        return int(rows[0][0]) if rows else 0

    def next_number(self) -> int:
        """From the clock, so that the number of an item that has since closed is not used again."""
        return max(self.latest() + 1, time.time_ns() // 1000)

    def save(self, rows: Sequence[tuple[bytes, bytes, str, str]]) -> None:
        """Rows of (sketch, vector, id, fingerprint). An item reworded meanwhile goes on waiting."""
        number = self.next_number()
        self._driver.execute_many(
            "UPDATE items SET embedded = ?, sketch = ?, vector = ? "
            "WHERE id = ? AND fingerprint = ? AND project = ? AND terms <> ''",
            [(number, *row, self._driver.project) for row in rows],
        )

    def sketches(self, after: int) -> list[Row]:
        sql = "SELECT id, sketch, status FROM items WHERE project = ? AND embedded > ?"
        return self._driver.execute(sql, (self._driver.project, after))

    def of(self, identifiers: Sequence[str]) -> dict[str, bytes]:
        rows = rows_among(self._driver, "SELECT id, vector FROM items", "id", identifiers)
        return {row[0]: bytes(row[1]) for row in rows if row[1]}

    def renumber(self, identifier: str) -> None:
        """Have readers fetch an item's sketch again, with its new status."""
        sql = "UPDATE items SET embedded = ? WHERE project = ? AND id = ? AND embedded > 0"
        self._driver.execute(sql, (self.next_number(), self._driver.project, identifier))
