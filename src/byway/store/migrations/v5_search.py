"""Search takes in commands and reasons, and no longer looks inside ids."""

import contextlib
import json

from byway.store.driver import Dialect
from byway.store.query import PAGE, searchable

STATEMENTS = ()
_AFTER = "SELECT project, id, record FROM items WHERE (project, id) > (?, ?) ORDER BY project, id"


def backfill(database: Dialect) -> None:
    last = ("", "")
    while rows := database.execute(f"{_AFTER} LIMIT {PAGE}", last):
        last, fresh = (rows[-1][0], rows[-1][1]), []
        for project, identifier, record in rows:
            with contextlib.suppress(ValueError):  # whoever reads a damaged row reports it
                fresh.append((project, identifier, searchable(json.loads(record))))
        if fresh:
            values = ", ".join(["(?, ?, ?)"] * len(fresh))
            database.execute(
                f"UPDATE items SET words = fresh.column3 FROM (VALUES {values}) AS fresh "
                "WHERE project = fresh.column1 AND id = fresh.column2",
                [value for row in fresh for value in row],
            )
