"""What became of items: running totals for learning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from byway.core import items
from byway.store.driver import Statements
from byway.store.query import column_text

if TYPE_CHECKING:
    from byway.core.record import Suggestion

# Kinds of named state.
MUTE, SNOOZE_COUNT, FRESH_START = "mute", "snoozes", "fresh_start"
LIFTED = "lifted"  # when a mute was, under its key's digest: a key may be private
_LONGEST_NAME = 200

Mark = tuple[str, ...]


def update(
    database: Statements, project: str, before: Suggestion | None, after: Suggestion | None
) -> None:
    old, new = marks(before), marks(after)
    add(database, project, new - old)
    add(database, project, old - new, -1)
    if old - new:
        database.execute("DELETE FROM track_record WHERE project = ? AND total = 0", (project,))


def add(database: Statements, project: str, found: Iterable[Mark], step: int = 1) -> None:
    for mark, count in Counter(found).items() if found else ():
        database.execute(
            "INSERT INTO track_record VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (project, measure, type, agent, source) "
            "DO UPDATE SET total = track_record.total + excluded.total",
            (project, *mark, step * count),
        )


def erase_keys(database: Statements, project: str, record: Suggestion) -> None:
    """An item's keys can quote its evidence, so its mutes and snoozes go with it."""
    for key in items.keys(record):
        database.execute(
            "DELETE FROM state WHERE project = ? AND kind IN (?, ?) AND name = ?",
            (project, MUTE, SNOOZE_COUNT, column_text(key)),
        )


def marks(record: Suggestion | None) -> set[Mark]:
    """The totals that an item counts in."""
    if record is None or record["status"] == "pending":
        return set()
    from byway.core import outcomes  # reading does without it

    found = [("completed", record["type"], name, "") for name in outcomes.workers(record)]
    verdict = outcomes.verdict(record)
    if verdict == "accepted" or verdict == "rejected":
        detector = record["metadata"].get("detector", "")
        agent = "" if detector else items.author(record).casefold()
        found.append((verdict, record["type"], agent, detector))
    return {tuple(column_text(part[:_LONGEST_NAME]) for part in mark) for mark in found}
