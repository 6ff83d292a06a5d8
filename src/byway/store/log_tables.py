"""The local database of what was read from logs. It is no part of the inbox, and never synced."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from byway.store.sqlite.connection import name_of

FILE_NAME = "observations.db"
_VERSION = 5
_CACHE_KB = 6000  # ids are random, so every insert touches another page
_PATIENCE_MS = 60_000
_WRITING = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
Failure, DAMAGED = apsw.Error, (apsw.CorruptError, apsw.NotADBError)
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS logs (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE, host TEXT, size INTEGER, modified INTEGER,
    position INTEGER, checksum INTEGER, progress BLOB, session TEXT, branch TEXT,
    started INTEGER, ended INTEGER, compactions INTEGER, responses INTEGER, input INTEGER,
    output INTEGER, cache_write INTEGER, cache_read INTEGER, peak INTEGER);
CREATE TABLE IF NOT EXISTS events (id INTEGER UNIQUE, log INTEGER, body BLOB);
CREATE INDEX IF NOT EXISTS events_by_log ON events (log);
CREATE TABLE IF NOT EXISTS responses (
    id INTEGER PRIMARY KEY, input INTEGER, output INTEGER, cache_write INTEGER,
    cache_read INTEGER, in_main INTEGER, log INTEGER);
CREATE INDEX IF NOT EXISTS responses_by_log ON responses (log);
CREATE TABLE IF NOT EXISTS strangers (id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS only_counted (path BLOB PRIMARY KEY);
PRAGMA user_version = {_VERSION};
"""


class Session(NamedTuple):
    """Totals for a session and its subagents. `peak_context` is the main thread's alone."""

    session_id: str
    host: str
    branch: str
    started: int
    ended: int
    responses: int
    input_tokens: int
    output_tokens: int
    cache_creation_tokens: int
    cache_read_tokens: int
    peak_context: int
    compactions: int

    @property
    def total_tokens(self) -> int:
        cached = self.cache_creation_tokens + self.cache_read_tokens
        return self.input_tokens + self.output_tokens + cached


class LogTables:
    """With `keep` false it works on a private copy, and the file stays as it is."""

    def __init__(self, path: Path | None, keep: bool) -> None:
        self._db = _open(path, _WRITING) if path and keep else apsw.Connection("")
        if path and keep:
            os.chmod(path, 0o600)
        elif path and path.exists():
            original = _open(path, apsw.SQLITE_OPEN_READONLY)
            with contextlib.closing(original), self._db.backup("main", original, "main") as copy:
                copy.step()
        self._db.pragma("synchronous", "off")  # damage costs only a new reading
        self._db.pragma("cache_size", -_CACHE_KB)
        if self._db.pragma("user_version") != _VERSION:
            self._create()

    def _create(self) -> None:
        with self.transaction():
            version = self._db.pragma("user_version")
            if version in (2, 3, 4):  # they noted less: read anew the logs that still exist
                self._db.execute("UPDATE logs SET size = -1, position = 0")
            elif version != _VERSION:
                for table in ("logs", "events", "responses", "strangers", "findings"):
                    self._db.execute(f"DROP TABLE IF EXISTS {table}")
            self._db.execute(_SCHEMA)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._db.execute("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def close(self) -> None:
        self._db.close()

    def stamps(self) -> dict[str, tuple[int, int]]:
        """Each file's size and time of change when it was last read to its end."""
        rows = self._db.execute("SELECT path, size, modified FROM logs")
        return {os.fsdecode(path): (size, modified) for path, size, modified in rows}

    def only_counted(self) -> set[str]:
        """The files of which only the responses were taken, and not yet the events."""
        return {os.fsdecode(path) for (path,) in self._db.execute("SELECT path FROM only_counted")}

    def note_only_counted(self, path: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO only_counted VALUES (?)", (os.fsencode(path),))

    def logs_of(self, session: str) -> list[tuple[str, str]]:
        """The path and host of each file of a session."""
        rows = self._db.execute("SELECT path, host FROM logs WHERE session = ?", (session,))
        return [(os.fsdecode(path), host) for path, host in rows]

    def fruitful(self) -> list[str]:
        """The files in which an event or a response was found."""
        rows = self._db.execute(
            "SELECT path FROM logs WHERE started OR responses "
            "OR EXISTS (SELECT 1 FROM events WHERE log = logs.id) "
            "OR (ended AND path IN only_counted)"
        )
        return [os.fsdecode(path) for (path,) in rows]

    def bookmark(self, path: str) -> tuple[str, int, int, bytes] | None:
        """A file's host, how far it was read, the checksum there, and the reader's state."""
        sql = "SELECT host, position, checksum, progress FROM logs WHERE path = ?"
        return self._db.execute(sql, (os.fsencode(path),)).fetchone()

    def drop(self, path: str) -> None:
        self._db.execute("DELETE FROM only_counted WHERE path = ?", (os.fsencode(path),))
        sql = "DELETE FROM logs WHERE path = ? RETURNING id"
        for (log,) in self._db.execute(sql, (os.fsencode(path),)).fetchall():
            for table in ("events", "responses"):
                self._db.execute(f"DELETE FROM {table} WHERE log = ?", (log,))

    def strangers(self) -> set[int]:
        """Digests of the files that are other projects' logs."""
        return {digest for (digest,) in self._db.execute("SELECT id FROM strangers")}

    def add_stranger(self, digest: int) -> None:
        self._db.execute("INSERT OR IGNORE INTO strangers VALUES (?)", (digest,))

    def event_count(self) -> int:
        count: int = self._db.execute("SELECT count(*) FROM events").get
        return count

    def add_rows(
        self,
        name: str,
        events: Iterable[Sequence[Any]],
        responses: Iterable[Sequence[Any]],
        values: Mapping[str, Any],
    ) -> None:
        """A row that a fork or a second copy repeats stays with the log that had it first."""
        path = os.fsencode(name)
        self._db.execute("INSERT OR IGNORE INTO logs (path) VALUES (?)", (path,))
        log: int = self._db.execute("SELECT id FROM logs WHERE path = ?", (path,)).get
        self._db.executemany(
            f"INSERT INTO events VALUES (?, {log}, ?) "
            "ON CONFLICT DO UPDATE SET body = excluded.body WHERE log = excluded.log",
            events,
        )
        self._db.executemany(
            f"INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, {log}) "
            "ON CONFLICT DO UPDATE SET output = max(output, excluded.output)",
            responses,
        )
        self._db.execute(
            f"UPDATE logs SET {', '.join(f'{name} = :{name}' for name in values)}, "
            "(responses, input, output, cache_write, cache_read, peak) = (SELECT count(*), "
            "total(input), total(output), total(cache_write), total(cache_read), "
            "max(in_main * (input + output + cache_write + cache_read)) "
            "FROM responses WHERE log = :log) WHERE id = :log",
            {**values, "log": log},
        )

    def sessions(self, under: str = "") -> list[Session]:
        """Newest first. `under` keeps those with a log in one folder, or in that one file."""
        folder = os.fsencode(os.path.join(under, ""))
        rows = self._db.execute(
            "SELECT session, host, max(branch), coalesce(min(started), 0), max(ended), "
            "sum(responses), sum(input), sum(output), sum(cache_write), sum(cache_read), "
            "max(peak), max(compactions) FROM logs "
            "WHERE session IN (SELECT session FROM logs WHERE path = ? OR substr(path, 1, ?) = ?) "
            "GROUP BY session, host "
            "HAVING sum(responses) ORDER BY max(ended) DESC, session",
            (os.fsencode(under), len(folder), folder),
        )
        return [Session(*row) for row in rows]

    def events_by_session(self) -> Iterator[tuple[str, str, Iterator[bytes]]]:
        """(host, session, encoded events). Read each one's events before taking the next."""
        sql = "SELECT host, session, id FROM logs ORDER BY host, session, id"
        for (host, session), logs in groupby(self._db.execute(sql).fetchall(), lambda row: row[:2]):
            sql = "SELECT body FROM events WHERE log = ? ORDER BY rowid"
            yield host, session, (row[0] for log in logs for row in self._db.execute(sql, log[2:]))


def _open(path: Path, flags: int) -> apsw.Connection:
    connection = apsw.Connection(name_of(path), flags | apsw.SQLITE_OPEN_URI)
    connection.set_busy_timeout(_PATIENCE_MS)
    return connection


def erase(home: Path) -> None:
    for ending in ("", "-journal"):
        (home / f"{FILE_NAME}{ending}").unlink(missing_ok=True)
