"""What waits to be told to agents and to the person, in a small database beside the store.

The hook reads this instead of the store, so its cost does not depend on the store's size or place.
Everything but who was told what can be derived again from the store's change feed.
"""

import os

import apsw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FILE_NAME = "outbox-1"
# A message that is QUIET waits rather than stop an agent from finishing. ACTION may wake one.
QUIET, NORMAL, ACTION = 0, 1, 2

_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE messages (
    item TEXT, session TEXT, subagent TEXT, version TEXT, text TEXT, urgency INTEGER,
    inheritable INTEGER, queued REAL, delivered INTEGER, UNIQUE (item, session, subagent)
);
CREATE INDEX waiting ON messages (session, subagent, inheritable, queued) WHERE NOT delivered;
CREATE TABLE notices (item TEXT PRIMARY KEY, level TEXT, title TEXT, told INTEGER);
CREATE INDEX untold ON notices (told, level);
CREATE TABLE files (
    path TEXT, rank TEXT, item TEXT, filer TEXT, line TEXT, PRIMARY KEY (path, rank, item)
) WITHOUT ROWID;
CREATE INDEX files_by_item ON files (item);
CREATE TABLE files_told (session TEXT, subagent TEXT, path TEXT, UNIQUE (session, subagent, path));
CREATE TABLE agents (
    session TEXT, subagent TEXT, state TEXT, seen REAL, process INTEGER, noticed_turn TEXT,
    PRIMARY KEY (session, subagent)
) WITHOUT ROWID;
PRAGMA user_version = 1;
"""


class Outbox:
    """`with outbox:` is one write transaction."""

    def __init__(self, home: "str | os.PathLike[str]", patience: float = 0.5) -> None:
        self.path = os.path.join(home, FILE_NAME)
        self._patience = patience
        try:
            self._open()
        except (apsw.NotADBError, apsw.CorruptError):
            self.discard()
            self._open()

    def _open(self) -> None:
        self._connection = apsw.Connection(self.path)
        self._connection.set_busy_timeout(int(self._patience * 1000))
        self.rows("PRAGMA synchronous = NORMAL")
        if self.rows("PRAGMA user_version") == [(0,)]:
            self._create()

    def _create(self) -> None:
        import contextlib

        # Only one of several first users can switch the mode, and one is enough.
        with contextlib.suppress(apsw.BusyError):
            self.rows("PRAGMA journal_mode = WAL")
        with self:
            if self.rows("PRAGMA user_version") == [(0,)]:
                self.rows(_SCHEMA)

    def rows(self, sql: str, *values: "Any") -> "list[Any]":
        return self._connection.execute(sql, values).fetchall()

    def write_many(self, sql: str, rows: "Sequence[Sequence[Any]]") -> None:
        self._connection.executemany(sql, rows)

    def facts(self) -> "dict[str, Any]":
        return dict(self.rows("SELECT name, value FROM facts"))

    def set_facts(self, **facts: "Any") -> None:
        self.write_many("REPLACE INTO facts VALUES (?, ?)", list(facts.items()))

    def __enter__(self) -> None:
        self.rows("BEGIN IMMEDIATE")

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._connection.in_transaction:
            self.rows("ROLLBACK" if error_type else "COMMIT")

    def close(self) -> None:
        self._connection.close(True)

    def discard(self) -> None:
        """Delete a damaged outbox. The next sync fills a new one."""
        self.close()
        for path in (self.path, f"{self.path}-wal", f"{self.path}-shm"):
            if os.path.exists(path):
                os.unlink(path)
