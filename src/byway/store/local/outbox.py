"""What waits to be told to agents and to the person, in a small database beside the store.

The hook reads this instead of the store, so its cost does not depend on the store's size or place.
It can be rebuilt from the store's change feed, and from a second record of what was delivered.
"""

import os

import apsw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FILE_NAME = "outbox-1"
_RECEIPTS = "outbox-delivered.json"
# A message that is QUIET waits rather than stop an agent from finishing. ACTION may wake one.
QUIET, NORMAL, ACTION = 0, 1, 2
Failure, Locked, DAMAGED = apsw.Error, apsw.BusyError, (apsw.CorruptError, apsw.NotADBError)
_AGENT = "session = ? AND subagent = ?"

_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE messages (
    item TEXT, session TEXT, subagent TEXT, version TEXT, text TEXT, urgency INTEGER,
    inheritable INTEGER, filed REAL, delivered INTEGER, UNIQUE (item, session, subagent)
);
CREATE INDEX waiting ON messages (session, subagent, inheritable, filed) WHERE NOT delivered;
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
_PLACES = """
ALTER TABLE messages ADD changed_in TEXT DEFAULT '';
ALTER TABLE messages ADD only_on TEXT DEFAULT '';
ALTER TABLE agents ADD host TEXT DEFAULT '';
ALTER TABLE agents ADD worktree TEXT DEFAULT '';
ALTER TABLE agents ADD arrived REAL DEFAULT 0;
PRAGMA user_version = 2;
"""


class Outbox:
    """`with outbox:` is one write transaction."""

    def __init__(self, home: "str | os.PathLike[str]", patience: float = 0.5) -> None:
        self.path = os.path.join(home, FILE_NAME)
        self._receipts = os.path.join(home, _RECEIPTS)
        self._patience = patience
        try:
            self._open()
        except DAMAGED:
            self.discard()
            self._open()

    def _open(self) -> None:
        self._connection = _connect(self.path, apsw.SQLITE_OPEN_CREATE)
        self._connection.set_busy_timeout(int(self._patience * 1000))
        self.rows("PRAGMA synchronous = NORMAL")
        if self.rows("PRAGMA user_version") < [(2,)]:
            self._create()

    def _create(self) -> None:
        import contextlib

        # Only one of several first users can switch the mode, and one is enough.
        with contextlib.suppress(apsw.BusyError):
            self.rows("PRAGMA journal_mode = WAL")
        with self:
            if self.rows("PRAGMA user_version") == [(0,)]:
                self.rows(_SCHEMA + _PLACES)
                with contextlib.suppress(OSError, ValueError, apsw.SQLError):
                    self._restore_receipts()
            elif self.rows("PRAGMA user_version") == [(1,)]:
                self.rows(_PLACES)

    def _restore_receipts(self) -> None:
        sql = (
            "INSERT OR IGNORE INTO messages SELECT value ->> 0, value ->> 1, value ->> 2, "
            "value ->> 3, '', 0, value ->> 4, value ->> 5, 1, '', '' FROM json_each(?)"
        )
        with open(self._receipts, encoding="utf-8") as file:
            self.rows(sql, file.read())

    def save_receipts(self) -> None:
        """Call it inside the transaction that delivered, which keeps other writers away."""
        import contextlib

        [(receipts,)] = self.rows(
            "SELECT json_group_array(json_array(item, session, subagent, version, inheritable, "
            "filed)) FROM messages WHERE delivered"
        )
        with contextlib.suppress(OSError):  # No reason to hold a message back.
            with open(f"{self._receipts}.new", "w", encoding="utf-8") as file:
                file.write(receipts)
            os.replace(file.name, self._receipts)

    def rows(self, sql: str, *values: "Any") -> "list[Any]":
        return self._connection.execute(sql, values).fetchall()

    def write_many(self, sql: str, rows: "Sequence[Sequence[Any]]") -> None:
        self._connection.executemany(sql, rows)

    def facts(self) -> "dict[str, Any]":
        return dict(self.rows("SELECT name, value FROM facts"))

    def set_facts(self, **facts: "Any") -> None:
        self.write_many("REPLACE INTO facts VALUES (?, ?)", list(facts.items()))

    def agents_of(self, session: str) -> list[tuple[str, str, int, float]]:
        """(subagent, state, process, last seen). The main agent has no subagent name."""
        sql = "SELECT subagent, state, process, seen FROM agents WHERE session = ?"
        return self.rows(sql, session)

    def agent(self, session: str, subagent: str) -> tuple[str, int, float, str] | None:
        """(state, process, last seen, worktree)."""
        sql = f"SELECT state, process, seen, worktree FROM agents WHERE {_AGENT}"
        return next(iter(self.rows(sql, session, subagent)), None)

    def save_agent(self, session: str, subagent: str, state: str, process: int, now: float) -> None:
        sql = (
            "INSERT INTO agents (session, subagent, state, process, seen) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET state = ?3, process = ?4, seen = ?5"
        )
        self.rows(sql, session, subagent, state, process, now)

    def set_place(self, session: str, subagent: str, host: str, worktree: str) -> None:
        sql = f"UPDATE agents SET host = ?, worktree = ?, arrived = seen WHERE {_AGENT}"
        self.rows(sql, host, worktree, session, subagent)

    def set_state(self, session: str, subagent: str, state: str) -> None:
        self.rows(f"UPDATE agents SET state = ? WHERE {_AGENT}", state, session, subagent)

    def noticed_turn(self, session: str) -> str | None:
        rows = self.rows(f"SELECT noticed_turn FROM agents WHERE {_AGENT}", session, "")
        return rows[0][0] if rows else None

    def set_noticed_turn(self, session: str, turn: str | None) -> None:
        self.rows(f"UPDATE agents SET noticed_turn = ? WHERE {_AGENT}", turn, session, "")

    def addressees(self) -> list[tuple[str, str, bool, str, float]]:
        """(session, subagent, inheritable, only on, latest filing), of undelivered messages."""
        return self.rows(
            "SELECT session, subagent, inheritable, only_on, max(filed) FROM messages "
            "WHERE NOT delivered GROUP BY session, subagent, inheritable, only_on"
        )

    def kept_for_branches(self) -> list[str]:
        """The items whose work waits for an agent on one branch."""
        sql = "SELECT DISTINCT item FROM messages WHERE NOT delivered AND only_on != ''"
        return [item for (item,) in self.rows(sql)]

    def messages_for(
        self, session: str, subagent: str, inheritable: bool, only_on: str, limit: int
    ) -> list[tuple[int, int, str, str]]:
        """(urgency, row, text, the worktree whose files changed), most urgent first."""
        sql = (
            "SELECT urgency, rowid, text, changed_in FROM messages WHERE NOT delivered "
            f"AND {_AGENT} AND inheritable = ? AND only_on = ? ORDER BY urgency DESC, rowid LIMIT ?"
        )
        return self.rows(sql, session, subagent, inheritable, only_on, limit)

    def deliver(self, row: int, session: str, subagent: str, keep: bool = False) -> bool:
        """Use a message up. False if this agent has had it already, under another address.

        With `keep` it still waits for its addressee alone, unless it is work: one agent does that.
        """
        is_news = self.rows(
            "INSERT INTO messages SELECT item, ?, ?, version, '', urgency, 0, filed, 1, '', '' "
            "FROM messages WHERE rowid = ? ON CONFLICT DO UPDATE SET delivered = 1, text = '', "
            "version = excluded.version WHERE NOT delivered OR version != excluded.version "
            "RETURNING 1",
            *(session, subagent, row),
        )
        sql = "UPDATE messages SET inheritable = 0 WHERE rowid = ? AND version NOT LIKE ?"
        sql += " AND version NOT LIKE ? RETURNING 1"
        if not (keep and self.rows(sql, row, "% accepted%", "% revise%")):
            self.rows("UPDATE messages SET delivered = 1, text = '' WHERE rowid = ?", row)
        return bool(is_news)

    def copy_of(self, row: int) -> "tuple[Any, ...]":
        """What `give_back` needs of a message, taken before it is delivered."""
        sql = "SELECT rowid, item, version, text, inheritable FROM messages WHERE rowid = ?"
        return tuple(self.rows(sql, row)[0])

    def give_back(self, copy: "tuple[Any, ...]", session: str, subagent: str) -> None:
        """Undo `deliver`, unless a newer version has taken the message's place."""
        row, item, version, text, inheritable = copy
        same = "item = ? AND version = ?"
        sql = f"DELETE FROM messages WHERE {same} AND {_AGENT} AND delivered AND rowid != ?"
        self.rows(sql, item, version, session, subagent, row)
        sql = f"UPDATE messages SET delivered = 0, text = ?, inheritable = ? WHERE {same}"
        self.rows(f"{sql} AND rowid = ?", text, inheritable, item, version, row)

    def items_for(self, session: str) -> tuple[set[str], set[str]]:
        """Those delivered to a session, and those that wait for it or for whichever is next."""
        heard = self.rows("SELECT item FROM messages WHERE delivered AND session = ?", session)
        sql = "SELECT item FROM messages WHERE NOT delivered AND session IN (?, '')"
        return {item for (item,) in heard}, {item for (item,) in self.rows(sql, session)}

    def has_notices(self, levels: "Sequence[str]", told: int) -> bool:
        sql = f"SELECT 1 FROM notices WHERE {_untold(levels, told)} LIMIT 1"
        return bool(self.rows(sql, *levels))

    def take_notices(
        self, levels: "Sequence[str]", told: int, limit: int
    ) -> tuple[list[tuple[str, str, str]], int]:
        """Raise notices to `told`. Returns the first as (level, item, title), and their count."""
        untold = _untold(levels, told)
        sql = f"SELECT level, item, title FROM notices WHERE {untold} ORDER BY level, rowid LIMIT ?"
        first = self.rows(sql, *levels, limit)
        [(count,)] = self.rows(f"SELECT count(*) FROM notices WHERE {untold}", *levels)
        self.rows(f"UPDATE notices SET told = ? WHERE {untold}", told, *levels)
        return first, count

    def has_file_lines(self) -> bool:
        return bool(self.rows("SELECT 1 FROM files LIMIT 1"))

    def take_file_lines(self, session: str, subagent: str, path: str, limit: int) -> list[str]:
        """Others' items on a file, once for each agent. It hears of its own by message."""
        key = (session, subagent, path)
        if self.rows(f"SELECT 1 FROM files_told WHERE {_AGENT} AND path = ?", *key):
            return []
        sql = "SELECT line FROM files WHERE path = ? AND filer != ? ORDER BY rank LIMIT ?"
        lines = [line for (line,) in self.rows(sql, path, f"{session}/{subagent}", limit)]
        sql = "INSERT OR IGNORE INTO files_told VALUES (?, ?, ?) RETURNING 1"
        return lines if lines and self.rows(sql, *key) else []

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


def _connect(path: str, flags: int = 0) -> apsw.Connection:
    flags |= apsw.SQLITE_OPEN_READWRITE
    try:
        return apsw.Connection(path, flags)
    except UnicodeEncodeError:  # SQLite takes a name that is not UTF-8 only in a URI.
        from pathlib import Path

        return apsw.Connection(Path(path).as_uri(), flags | apsw.SQLITE_OPEN_URI)


def place_name(name: str) -> str:
    """A worktree's path or a branch, in a form that SQLite takes even if it is not UTF-8."""
    return name.encode("utf-8", "backslashreplace").decode()


def _untold(levels: "Sequence[str]", told: int) -> str:
    return f"told IN (0, {told - 1}) AND level IN ({', '.join('?' * len(levels))})"


def is_behind(facts: "dict[str, Any]", store_file: str) -> bool:
    """Whether a local store has changes that an outbox with these facts has not taken."""
    sql = "SELECT seq, entry ->> 'timestamp' FROM audit WHERE project = ? ORDER BY seq DESC LIMIT 1"
    try:
        # A read-only connection would leave SQLite's side files behind.
        store = _connect(store_file)
        try:
            store.set_busy_timeout(200)
            latest = store.execute(sql, (facts.get("project"),)).fetchone() or (0, "")
        finally:
            store.close()
    except apsw.Error:
        return False  # Repairs are for a command that can tell the person about them.
    return bool(latest != (facts.get("cursor"), facts.get("cursor_time")))
