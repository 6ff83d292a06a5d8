"""Indexes what goes first in a level, and the serious items that stand below P1."""

import contextlib
import json

from byway.core import items
from byway.store.driver import Statements
from byway.store.query import column_text

STATEMENTS = (
    # The session that asked a pending question.
    "ALTER TABLE items ADD COLUMN asker {text}",
    "CREATE INDEX items_by_asker ON items (project, asker) WHERE asker IS NOT NULL",
    """CREATE INDEX items_underrated ON items (project, status, level, type)
        WHERE type IN ('security', 'critical-fix') AND level IN ('P2', 'P3')""",
)
_QUESTIONS = "SELECT project, id, record FROM items WHERE status = 'pending' AND kind <> ?"
_UPDATE = "UPDATE items SET asker = ? WHERE project = ? AND id = ?"


def backfill(database: Statements) -> None:
    for project, identifier, record in database.execute(_QUESTIONS, ("suggestion",)):
        # A damaged row must not keep the store from opening, and so from being repaired.
        with contextlib.suppress(ValueError):
            if session := items.asker(json.loads(record)):
                database.execute(_UPDATE, (column_text(session), project, identifier))
