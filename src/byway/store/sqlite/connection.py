"""One connection to a SQLite file, and what SQLite's errors mean to a person."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import apsw

from byway.core.errors import StoreCorrupt, StoreUnavailable
from byway.store.driver import PATIENCE, Row

READ, WRITE = apsw.SQLITE_OPEN_READONLY, apsw.SQLITE_OPEN_READWRITE
CREATE = WRITE | apsw.SQLITE_OPEN_CREATE
DAMAGE = (apsw.CorruptError, apsw.NotADBError)
NO_ACCESS = (apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError)
_PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS, a plain fsync leaves the data in the drive's cache
    "wal_autocheckpoint = 200",  # a write pays for the checkpoint that it triggers
    "journal_size_limit = 4000000",  # or the log keeps the size of the largest batch
    "cache_spill = 25000",  # pages: a batch would otherwise write its indexes many times over
)


class _Handle(apsw.Connection):
    """Tells Byway's connections from those of a program that uses it as a library."""


class Connection:
    words: Mapping[str, str] = {
        "text": "TEXT",
        "real": "REAL",
        "integer": "INTEGER",
        "blob": "BLOB",
        "keyed": "WITHOUT ROWID",
    }

    def __init__(self, name: str, flags: int = WRITE, patience: float = PATIENCE) -> None:
        self.raw = _Handle(name, flags=flags | apsw.SQLITE_OPEN_URI)
        self.wait_at_most(patience)
        # Byway has neither. In a file from elsewhere, they could undo a write or never end.
        self.raw.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
        self.raw.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)
        # Or a statement with `LIMIT ?` is planned anew each time, which costs more than running it.
        self.raw.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)

    def wait_at_most(self, seconds: float) -> None:
        self.raw.set_busy_timeout(int(seconds * 1000))

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        try:
            return self.raw.execute(sql, values).fetchall()
        except UnicodeDecodeError:
            raise apsw.CorruptError("a row cannot be read") from None

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.raw.executemany(sql, rows)

    def applied(self) -> list[str]:
        """The migrations that the file has had."""
        if not self.execute("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"):
            return []
        return [str(step) for (step,) in self.execute("SELECT step FROM migrations")]

    def prepare_for_sharing(self, patience: float) -> None:
        """On every opening, since a backup that was copied into place has no write-ahead log."""
        self.execute(";".join(f"PRAGMA {pragma}" for pragma in _PRAGMAS))
        deadline = time.monotonic() + patience
        while True:
            try:
                self.execute("PRAGMA journal_mode = WAL")
                return
            except apsw.BusyError:  # this switch can ignore the busy time-out
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.require_transaction()
            self.execute("COMMIT")
        finally:
            if self.raw.in_transaction:
                self.execute("ROLLBACK")

    def require_transaction(self) -> None:
        """A full disk ends one. Were that error caught, later statements would commit singly."""
        if not self.raw.in_transaction:
            raise apsw.IOError("an earlier write failed, so nothing was saved")

    def close(self) -> None:
        self.raw.close(True)


def name_of(path: Path) -> str:
    """SQLite takes a name that is not UTF-8 only in a URI, and a Windows share only outside one."""
    path = path.absolute()
    return str(path) if str(path).isprintable() or path.drive else path.as_uri()


def explained(error: apsw.Error, store: Path) -> StoreUnavailable:
    if isinstance(error, DAMAGE):
        return StoreCorrupt(f"The store {store} is damaged ({error}).", "Run `byway doctor`.")
    if isinstance(error, apsw.BusyError | apsw.LockedError | apsw.ProtocolError):
        return StoreUnavailable(
            f"The store {store} is locked by another process.", "Try again in a moment."
        )
    if isinstance(error, apsw.SQLError | apsw.ConstraintError):
        return StoreUnavailable(
            f"The store {store} is not as Byway left it ({error}).",
            "Go back to a backup with `byway restore`.",
        )
    return unwritable(store, str(error))


def unwritable(store: Path, reason: str) -> StoreUnavailable:
    return StoreUnavailable(
        f"Cannot write to the store {store}: {reason}.",
        "Check its permissions and the free space, or set BYWAY_STORE to another folder.",
    )


def _drop_inherited() -> None:
    """A forked child has its parent's connections but not their locks.

    While one is open, even a new connection counts on those locks, and the parent would delete
    the log that the child writes to. They are closed without touching the files.
    """
    for handle in apsw.connections():
        with contextlib.suppress(apsw.Error):
            if isinstance(handle, _Handle) and not handle.in_transaction:
                handle.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
                handle.close(True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_inherited)
