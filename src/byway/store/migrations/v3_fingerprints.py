"""Works out every fingerprint again, and indexes it with the key."""

import contextlib
import json

from byway.core.fingerprint import fingerprint
from byway.store.driver import Statements

STATEMENTS = (
    "DROP INDEX items_by_fingerprint",
    "CREATE INDEX items_by_fingerprint ON items (project, fingerprint, snooze_key)",
)
_NEXT_PAGE = """SELECT project, id, fingerprint, record FROM items
    WHERE (project, id) > (?, ?) ORDER BY project, id LIMIT 500"""
_UPDATE = "UPDATE items SET fingerprint = ? WHERE project = ? AND id = ?"


def backfill(database: Statements) -> None:
    last = ("", "")
    while page := database.execute(_NEXT_PAGE, last):
        for project, identifier, old, record in page:
            # A damaged row must not keep the store from opening, and so from being repaired.
            with contextlib.suppress(ValueError):
                if (new := fingerprint(json.loads(record))) != old:
                    database.execute(_UPDATE, (new, project, identifier))
            last = (project, identifier)
