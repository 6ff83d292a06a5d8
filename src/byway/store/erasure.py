"""Removes items for good, from the store and from its backups."""

import json
from collections.abc import Sequence

from byway.core import jsontext
from byway.core.clock import stamp
from byway.store.driver import Statements
from byway.store.indexes import outcome_totals, term_index
from byway.store.store import Store

_BLANK = jsontext.dumps({"timestamp": stamp(0), "action": "erased", "actor": "", "details": {}})


def erase(part: Store, identifiers: Sequence[str]) -> None:
    driver = part._driver
    with driver.transaction():
        project = driver.project
        _erase(driver, project, identifiers)
        # Not from backups: these rows hold no text, and an older backup has no such table.
        part._delete_showings(identifiers)
    driver.purge(lambda backup: _erase(backup, project, identifiers))


def _erase(database: Statements, project: str, identifiers: Sequence[str]) -> None:
    sql = "SELECT record FROM items WHERE project = ? AND id = ?"
    for identifier in identifiers:
        for (record,) in database.execute(sql, (project, identifier)):
            outcome_totals.erase_keys(database, project, json.loads(record))
    _delete(database, project, identifiers)


def delete(part: Store, identifiers: Sequence[str]) -> None:
    """From the store alone, inside a transaction."""
    _delete(part._driver, part.project_id, identifiers)
    part._delete_showings(identifiers)


def _delete(database: Statements, project: str, identifiers: Sequence[str]) -> None:
    where = "WHERE project = ? AND id = ?"
    for key in ((project, identifier) for identifier in identifiers):
        for band in database.execute(f"SELECT status, level FROM items {where}", key):
            database.execute(
                "UPDATE tallies SET total = total - 1 "
                "WHERE project = ? AND status = ? AND level = ?",
                (project, *band),
            )
        for record, terms in database.execute(f"SELECT record, terms FROM items {where}", key):
            term_index.update(database, project, {key[1]: (terms, "")})
            outcome_totals.update(database, project, json.loads(record), None)
        for table in ("items", "item_files"):
            database.execute(f"DELETE FROM {table} {where}", key)
        # Blanked rather than deleted, so that the feed's numbers are never used twice.
        blank = f"UPDATE audit SET action = 'erased', imported = 1, entry = ? {where}"
        database.execute(blank, (_BLANK, *key))
