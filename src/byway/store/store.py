"""One project's items, audit trail and named state, on any driver."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from byway.core import jsontext, lifecycle
from byway.core.checks import Check
from byway.core.clock import parse_time
from byway.core.errors import StoreCorrupt
from byway.store import ranking
from byway.store.driver import Driver, Row
from byway.store.indexes import outcome_totals, term_index
from byway.store.indexes.term_index import TermIndex
from byway.store.indexes.vectors import WAITING, Vectors
from byway.store.query import PAGE, Condition, Query, column_text, marks, pages

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Priority, Status, Suggestion
    from byway.store.rows import NewItem

_LAST_CHANGE = "SELECT seq FROM audit WHERE project = ? ORDER BY seq DESC LIMIT 1"
_APPEND = f"INSERT INTO audit VALUES (?, coalesce(({_LAST_CHANGE}), 0) + 1, ?, ?, ?, ?, ?)"
_FILE = "INSERT INTO item_files VALUES (?, ?, ?)"
_UNFILE = "DELETE FROM item_files WHERE project = ? AND path = ? AND id = ?"
_READ = """SELECT record, (SELECT shown_at FROM showings
    WHERE showings.project = items.project AND showings.id = items.id) FROM items"""
_MOST_UNINDEXED = 20_000  # items; it bounds the memory of an import


class Change(NamedTuple):
    """One audit entry in the project's feed. An imported one is history, not news."""

    seq: int
    suggestion_id: str
    entry: Any
    imported: bool


class Store:
    """Records come back without `score` and `audit_trail`. Write inside `transaction()`."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self.terms = TermIndex(driver)
        self.vectors = Vectors(driver)
        # Shared by every desk on this store: log events awaiting a commit.
        self.uncommitted: list[dict[str, Any]] | None = None
        self._unindexed: term_index.Changes | None = None
        # Everyone at a terminal is `user`. In a team's store, this tells them apart.
        self.login = ""
        self.is_remote = False

    @property
    def parts(self) -> "list[Store]":
        """The plain stores that make up this one, the most widely shared first."""
        return [self]

    @property
    def project_id(self) -> str:
        return self._driver.project

    @property
    def location(self) -> str:
        """The file or the server, fit to show: it holds no password."""
        return self._driver.location

    def exists(self) -> bool:
        """Whether anything was ever written. Reading creates no store."""
        return self._driver.exists()

    def transaction(self) -> AbstractContextManager[None]:
        """Hold the project's write lock. Everything inside commits durably, or nothing does."""
        return self._driver.transaction()

    def hurried(self) -> AbstractContextManager[None]:
        """Inside, a slow network counts as none. For a caller that has the spool to turn to."""
        return self._driver.hurried()

    @contextlib.contextmanager
    def impatient(self, seconds: float) -> Iterator[None]:
        """Wait at most this long for another writer."""
        usual, self._driver.patience = self._driver.patience, min(seconds, self._driver.patience)
        try:
            yield
        finally:
            self._driver.patience = usual

    def backup(self, reason: str, target: Path | None = None) -> Path | None:
        """Copy the store to a file. None if it is empty, or its server keeps the backups."""
        return self._driver.backup(reason, target)

    def backup_daily(self, *, only_if_quick: bool) -> None:
        for part in self.parts:
            part._driver.backup_daily(only_if_quick=only_if_quick)

    def choose_backup(self, source: Path | None) -> Path:
        """The file if it is a sound backup; with none named, the newest."""
        return self._driver.choose_backup(source)

    def restore(self, source: Path) -> None:
        self._driver.restore(source)

    def checks(self) -> list[Check]:
        return [check for part in self.parts for check in part._driver.checks()]

    def close(self) -> None:
        self._driver.close()

    def track_record(self) -> list[Row]:
        """Rows of (accepted, rejected or completed; type; agent; detector; total)."""
        sql = "SELECT measure, type, agent, source, total FROM track_record WHERE project = ?"
        return [row for part in self.parts for row in part._driver.execute(sql, (part.project_id,))]

    def would_publish(self, record: "Suggestion", item: "Suggestion") -> bool:
        """Whether putting the record's content in this item would take it off the machine."""
        return False

    def save(self, record: "Suggestion") -> None:
        """Insert or replace an item."""
        from byway.store import rows

        project, identifier = self._driver.project, record["suggestion_id"]
        sql = "SELECT record, terms FROM items WHERE project = ? AND id = ?"
        found = self._driver.execute(sql, (project, identifier))
        if not found:
            self.add([rows.new_item(record)])
            return
        before, terms, row = self._parsed(found[0][0]), found[0][1], rows.columns(record)
        if row["terms"] != terms:
            # Reworded, closed or reopened: only an open or rejected item waits for a vector.
            row |= {
                "embedded": WAITING if row["terms"] else None,
                "sketch": None,
                "vector": None,
            }
        assignments = ", ".join(f"{column} = ?" for column in row)
        sql = f"UPDATE items SET {assignments} WHERE project = ? AND id = ?"
        self._driver.execute(sql, (*row.values(), project, identifier))
        self._delete_showings([identifier])
        bands = Counter([(record["status"], record["priority"])])
        bands[before["status"], before["priority"]] -= 1
        self._retally(bands)
        old, new = rows.paths(before), rows.paths(record)
        self._write_all(_UNFILE, [(project, path, identifier) for path in old - new])
        self._write_all(_FILE, [(project, path, identifier) for path in new - old])
        if terms != row["terms"]:
            self._index_terms({identifier: (terms, row["terms"])})
        if (before["status"] == "rejected") != (record["status"] == "rejected"):
            self.vectors.renumber(identifier)
        outcome_totals.update(self._driver, project, before, record)

    def add(self, new: "Sequence[NewItem]") -> None:
        """Insert items that the store does not have."""
        if not new:
            return
        project = self._driver.project
        rows = [(*it.row.values(), project, it.id) for it in new]
        self._write_all(_inserting(*new[0].row, "project", "id"), rows)
        self._retally(Counter((it.row["status"], it.row["level"]) for it in new))
        self._write_all(_FILE, [(project, path, it.id) for it in new for path in it.paths])
        self._index_terms({it.id: ("", it.row["terms"]) for it in new if it.row["terms"]})
        outcome_totals.add(self._driver, project, [mark for it in new for mark in it.marks])
        self._write_all(_APPEND, [(project, project, *row) for it in new for row in it.history])

    def _write_all(self, sql: str, rows: list[Row]) -> None:
        if rows:
            self._driver.execute_many(sql, rows)

    def among(self, identifiers: Sequence[str]) -> set[str]:
        """Those of these ids that the store has."""
        return self._stored_among("id", identifiers)

    def taken(self, new: "Sequence[NewItem]") -> set[str]:
        """The fingerprints, and the digests of keys, that these share with stored items."""
        fingerprints = [item.row["fingerprint"] for item in new]
        keys = [key for item in new if (key := item.row["snooze_key"])]
        return self._stored_among("fingerprint", fingerprints) | self._stored_among(
            "snooze_key", keys
        )

    def _stored_among(self, column: str, values: Sequence[str]) -> set[str]:
        select = f"SELECT {column} FROM items"
        found = (term_index.rows_among(it._driver, select, column, values) for it in self.parts)
        return {value for rows in found for (value,) in rows}

    def note_shown(self, records: "Sequence[Suggestion]", moment: str) -> None:
        """Give these items `shown_at`. Any that has it keeps its own."""
        project, since = self._driver.project, parse_time(moment)
        rows = [(project, r["suggestion_id"], moment, lifecycle.ignored(r, since)) for r in records]
        self._write_all("INSERT INTO showings VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", rows)

    def _delete_showings(self, identifiers: Sequence[str]) -> None:
        sql = "DELETE FROM showings WHERE project = ? AND id = ?"
        self._write_all(sql, [(self._driver.project, name) for name in identifiers])

    @contextlib.contextmanager
    def saving_many(self) -> Iterator[None]:
        """Inside a transaction: index the words of all that is saved at once, at the end."""
        parts = [part for part in self.parts if part._unindexed is None]
        for part in parts:
            part._unindexed = {}
        try:
            yield
            for part in parts:
                term_index.update(part._driver, part._driver.project, part._unindexed or {})
        finally:
            for part in parts:
                part._unindexed = None

    def _index_terms(self, changes: term_index.Changes) -> None:
        if self._unindexed is None:
            term_index.update(self._driver, self._driver.project, changes)
            return
        for identifier, (old, new) in changes.items():
            self._unindexed[identifier] = (self._unindexed.get(identifier, (old,))[0], new)
        if len(self._unindexed) >= _MOST_UNINDEXED:
            term_index.update(self._driver, self._driver.project, self._unindexed)
            self._unindexed.clear()

    def _retally(self, steps: Mapping[Any, int]) -> None:
        self._write_all(
            "INSERT INTO tallies VALUES (?, ?, ?, ?) ON CONFLICT (project, status, level) "
            "DO UPDATE SET total = tallies.total + excluded.total",
            [(self._driver.project, *band, step) for band, step in steps.items() if step],
        )

    def get(self, identifier: str) -> "Suggestion | None":
        found = self._records("id = ?", column_text(identifier))
        return found[0] if found else None

    def get_many(self, identifiers: Sequence[str]) -> "list[Suggestion]":
        """In the order asked for."""
        found = {}
        for page in pages(map(column_text, identifiers)):
            for record in self._records(f"id IN ({marks(len(page))})", *page):
                found[record["suggestion_id"]] = record
        return [found[identifier] for identifier in identifiers if identifier in found]

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        prefix = column_text(prefix)
        sql = "SELECT id FROM items WHERE project = ? AND id >= ? AND id < ? ORDER BY id LIMIT ?"
        rows = self._driver.execute(sql, (self._driver.project, prefix, prefix + "~", limit))
        return [row[0] for row in rows]

    def with_key(self, snooze_key: str) -> "list[Suggestion]":
        from byway.store.rows import stored_key

        return self._records("snooze_key = ?", stored_key(snooze_key))

    def with_fingerprint(self, fingerprint: str, *, keyless: bool = False) -> "list[Suggestion]":
        where = "fingerprint = ? AND snooze_key IS NULL" if keyless else "fingerprint = ?"
        return self._records(where, fingerprint)

    def from_source(self, source: str, statuses: "Sequence[Status]") -> "list[Suggestion]":
        """Items whose `metadata.detector` is `source`."""
        where = f"source = ? AND status IN ({marks(len(statuses))})"
        return self._records(where, column_text(source), *statuses)

    def from_any_source(self, statuses: "Sequence[Status]") -> "list[Suggestion]":
        return self._records(f"source > '' AND status IN ({marks(len(statuses))})", *statuses)

    def with_text_of(self, fingerprint: str, text_part: int, limit: int) -> "list[Suggestion]":
        """Open and rejected items that say the same of other files."""
        where = "fingerprint > ? AND fingerprint < ? AND fingerprint <> ? AND terms <> '' LIMIT ?"
        text = fingerprint[:text_part]
        return self._records(where, text, text + "~", fingerprint, limit)[:limit]

    def askers(self) -> set[str]:
        """The sessions that have a question pending."""
        sql = "SELECT DISTINCT asker FROM items WHERE project = ? AND asker IS NOT NULL"
        return {
            row[0] for part in self.parts for row in part._driver.execute(sql, (part.project_id,))
        }

    def serious_below_p1(self) -> "list[Suggestion]":
        """Undecided ones. The condition is spelled as its index has it."""
        where = "type IN ('security', 'critical-fix') AND level IN ('P2', 'P3')"
        return self._records(f"{where} AND status IN (?, ?)", *lifecycle.UNDECIDED)

    def due_by(self, moment: float) -> "list[Suggestion]":
        return self._records("due <= ?", moment)

    def ignored_before(self, moment: float) -> "list[Suggestion]":
        where = "WHERE project = ? AND ignored_since <= ?"
        sql = f"SELECT id FROM items {where} UNION ALL SELECT id FROM showings {where}"
        found = (part._driver.execute(sql, (part.project_id, moment) * 2) for part in self.parts)
        return self.get_many(list(dict.fromkeys(row[0] for rows in found for row in rows)))

    def everything(self) -> "Iterator[Suggestion]":
        last = ""
        while page := self._records("id > ? ORDER BY id LIMIT ?", last, PAGE):
            yield from page
            last = page[-1]["suggestion_id"]

    def _records(self, where: str, *values: Any) -> "list[Suggestion]":
        sql = f"{_READ} WHERE project = ? AND {where}"
        found: list[Suggestion] = []
        for part in self.parts:
            if rows := part._driver.execute(sql, (part._driver.project, *values)):
                # As one document, so that the records share their field names.
                records = part._parsed(f"[{','.join([text for text, _ in rows])}]")
                for record, (_, shown_at) in zip(records, rows, strict=False):
                    if shown_at:
                        record["metadata"].setdefault("shown_at", shown_at)
                found += records
        return found

    def _parsed(self, text: str) -> Any:
        try:
            return json.loads(text)
        except ValueError:
            with self._driver.transaction():  # which replaces a store that proves corrupt
                raise StoreCorrupt("A row of the store cannot be read.") from None

    def search(self, query: Query, now: float) -> "list[Suggestion]":
        return self.get_many(ranking.ranked_ids(self._driver, query, self.tallies(), now))

    def tallies(self) -> "dict[tuple[Status, Priority], int]":
        """How many items have each status and level, at no cost however many there are."""
        sql = "SELECT status, level, total FROM tallies WHERE project = ? AND total > 0"
        return {
            (row[0], row[1]): row[2] for row in self._driver.execute(sql, (self._driver.project,))
        }

    def count(self, query: Query) -> int:
        return ranking.count(self._driver, query, self.tallies())

    def append(self, identifier: str, entry: "AuditEntry", *, imported: bool = False) -> None:
        """Add to an item's audit trail."""
        from byway.store.rows import audit_row

        project = self._driver.project
        self._driver.execute(_APPEND, (project, project, *audit_row(identifier, entry, imported)))

    def trail(self, identifier: str) -> "list[AuditEntry]":
        sql = "SELECT seq, entry FROM audit WHERE project = ? AND id = ? AND action <> 'erased'"
        rows = self._driver.execute(sql, (self._driver.project, identifier))
        return [self._parsed(entry) for _, entry in sorted(rows)]

    def changes(self, after: int, limit: int = PAGE) -> list[Change]:
        rows = self._driver.execute(
            "SELECT seq, id, entry, imported FROM audit WHERE project = ? AND seq > ? "
            "ORDER BY seq LIMIT ?",
            (self._driver.project, after, limit),
        )
        return [Change(row[0], row[1], self._parsed(row[2]), bool(row[3])) for row in rows]

    def last_change(self) -> int:
        """It only rises, except when a backup is restored."""
        rows = self._driver.execute(_LAST_CHANGE, (self._driver.project,))
        return int(rows[0][0]) if rows else 0

    def state(self, kind: str, name: str) -> Any:
        sql = "SELECT value FROM state WHERE project = ? AND kind = ? AND name = ?"
        rows = self._driver.execute(
            sql, (self._driver.project, column_text(kind), column_text(name))
        )
        return self._parsed(rows[0][0]) if rows else None

    def states(self, kind: str | None = None) -> list[tuple[str, str, Any]]:
        """(kind, name, value) for one kind, or for all."""
        where = Condition("project = ?", (self._driver.project,))
        where = where.also("kind = ?", kind) if kind else where
        sql = f"SELECT kind, name, value FROM state WHERE {where.sql} ORDER BY kind, name"
        return [
            (row[0], row[1], self._parsed(row[2]))
            for row in self._driver.execute(sql, where.values)
        ]

    def set_state(self, kind: str, name: str, value: Any, *, private: bool = False) -> None:
        """Keep a JSON value under a name. None removes it. A private one is never shared."""
        key = (self._driver.project, column_text(kind), column_text(name))
        self._driver.execute("DELETE FROM state WHERE project = ? AND kind = ? AND name = ?", key)
        if value is not None:
            from byway.core.redaction import redacted  # reading does without it

            self._driver.execute(
                "INSERT INTO state VALUES (?, ?, ?, ?)", (*key, jsontext.dumps(redacted(value)))
            )


@cache
def _inserting(*columns: str) -> str:
    return f"INSERT INTO items ({', '.join(columns)}) VALUES ({marks(len(columns))})"
