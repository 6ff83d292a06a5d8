"""The rows that stand for an item. Working them out takes no lock, and reading needs none of it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from byway.core import items, jsontext, lifecycle, outcomes, priority, similarity
from byway.core.clock import parse_time
from byway.core.fingerprint import fingerprint, key_digest
from byway.store.driver import Row
from byway.store.indexes import outcome_totals
from byway.store.indexes.vectors import WAITING
from byway.store.query import column_text, searchable

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Suggestion

_LONGEST_INDEXED_PATH = 600  # PostgreSQL limits the size of an index entry
_DERIVED = {"score", "quiet", "holder", "audit_trail"}
_RECALLED = {*lifecycle.OPEN, "rejected"}


class NewItem(NamedTuple):
    """All that the store writes for an item."""

    id: str
    is_private: bool
    row: dict[str, Any]
    paths: list[str]
    marks: list[outcome_totals.Mark]
    history: list[Row]

    @property
    def signs(self) -> set[str]:
        """What a repeat would share with it, in the form that `Store.taken` gives."""
        return {self.row["fingerprint"], self.row["snooze_key"] or self.id}


def new_item(
    record: "Suggestion", history: "Sequence[AuditEntry]" = (), *, imported: bool = True
) -> NewItem:
    """`history` is its audit trail so far."""
    identifier, row = record["suggestion_id"], columns(record)
    row["embedded"] = WAITING if row["terms"] else None
    row.update(first_agent=row["agent"], first_type=row["type"], first_level=row["level"])
    is_private = bool(record["metadata"].get("private"))
    marks = list(outcome_totals.marks(record))
    trail = [audit_row(identifier, entry, imported) for entry in history]
    return NewItem(identifier, is_private, row, list(paths(record)), marks, trail)


def audit_row(identifier: str, entry: "AuditEntry", imported: bool) -> Row:
    at, action = parse_time(entry["timestamp"]), column_text(entry["action"])
    return identifier, at, action, int(imported), jsontext.dumps(entry)


def columns(record: "Suggestion") -> dict[str, Any]:
    source, key = record["metadata"].get("detector"), record.get("snooze_key")
    created, outcome = parse_time(record["created_at"]), outcomes.outcome(record)
    stored: dict[str, Any] = dict(record)
    for name in _DERIVED.intersection(stored):
        del stored[name]
    return {
        "status": record["status"],
        "level": record["priority"],
        "base": priority.base(record),
        "created": created,
        "type": record["type"],
        "agent": column_text(items.author(record).casefold()),
        "asker": column_text(items.asker(record)) or None,
        "source": source and column_text(source),
        "snooze_key": key and stored_key(key),
        "fingerprint": fingerprint(record),
        "due": lifecycle.due(record),
        "ignored_since": lifecycle.ignored_since(record),
        **outcome._asdict(),
        "active": max(created, outcome.decided or 0, outcome.run_ended or 0),
        "terms": column_text(similarity.terms(record)) if record["status"] in _RECALLED else "",
        "words": searchable(record),
        "record": jsontext.dumps(stored),
    }


def stored_key(key: str) -> str:
    """A private finding's key can quote a command, which looking it up must not send anywhere."""
    return key_digest(column_text(key))


def paths(record: "Suggestion") -> set[str]:
    return {column_text(path).rstrip("/")[:_LONGEST_INDEXED_PATH] for path in items.files(record)}
