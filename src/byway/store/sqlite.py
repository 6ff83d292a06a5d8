"""The embedded store: one SQLite file that any number of processes share."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import apsw

from byway.core.checks import Check
from byway.core.errors import StoreCorrupt, StoreUnavailable
from byway.project.locate import STORE_FILE
from byway.project.project import Project
from byway.store import backups, migrations
from byway.store.driver import PATIENCE, Row, Statements

T = TypeVar("T")


class _Connection:
    """A connection in the shape that migrations expect."""

    def __init__(self, name: str, flags: int = apsw.SQLITE_OPEN_READWRITE) -> None:
        self.words: Mapping[str, str] = {
            "text": "TEXT",
            "real": "REAL",
            "integer": "INTEGER",
            "blob": "BLOB",
            "keyed": "WITHOUT ROWID",
        }
        self.raw = apsw.Connection(name, flags=flags)

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        try:
            return self.raw.execute(sql, values).fetchall()
        except UnicodeDecodeError:
            raise apsw.CorruptError("a row cannot be read") from None

    def applied(self) -> list[str]:
        if not self.execute("SELECT 1 FROM sqlite_schema WHERE name = 'migrations'"):
            return []
        return [step for (step,) in self.execute("SELECT step FROM migrations")]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            if self.raw.in_transaction:
                self.execute("ROLLBACK")


class SqliteDriver:
    def __init__(self, project: Project, identifier: str | None = None) -> None:
        self._identifier = identifier
        self.patience = PATIENCE
        self.path = project.store_folder / STORE_FILE
        self._owner = project
        self._connection: _Connection | None = None
        self._opened_as: object = None
        self._read_only = False
        self._writing = False
        self._project = ""

    @property
    def project(self) -> str:
        if not self._project or self._opened_as == "absent":  # it may have been created since
            self._guarded(self._connect)
        return self._project

    @property
    def location(self) -> str:
        return str(self.path)

    def exists(self) -> bool:
        """A store that may not be looked at counts, or it would pass for an empty one."""
        try:
            return self.path.exists() or bool(backups.newest_first(self.path))
        except OSError:
            return True

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        return self._guarded(lambda: self._connect().execute(sql, values))

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._guarded(lambda: self._connect().raw.executemany(sql, rows))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        if self._writing:
            yield
            return
        connection = self._guarded(lambda: self._connect(to_write=True))
        try:
            with self._translated(), connection.transaction():
                self._writing = True
                yield
        except StoreCorrupt as damage:
            self._recover()
            raise StoreUnavailable(
                f"{damage.cause} It has been set aside and replaced.", "Run the command again."
            ) from None
        finally:
            self._writing = False

    def _guarded(self, work: Callable[[], T]) -> T:
        """Do the work. Outside a transaction, replace a corrupt store and try once more."""
        try:
            with self._translated():
                return work()
        except StoreCorrupt:
            if self._writing:
                raise
        self._recover()
        with self._translated():
            return work()

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise StoreCorrupt(
                f"The store {self.path} is damaged ({error}).", "Run `byway doctor`."
            ) from None
        except (apsw.BusyError, apsw.LockedError, apsw.ProtocolError):
            raise StoreUnavailable(
                f"The store {self.path} is locked by another process.", "Try again in a moment."
            ) from None
        except (apsw.ReadOnlyError, apsw.CantOpenError, apsw.FullError, apsw.IOError) as error:
            raise self._unusable(str(error)) from None
        except apsw.SQLError as error:
            raise StoreUnavailable(
                f"The store {self.path} is not as Byway left it ({error}).",
                "Go back to a backup with `byway restore`.",
            ) from error

    def _unusable(self, reason: str) -> StoreUnavailable:
        return StoreUnavailable(
            f"Cannot write to the store {self.path}: {reason}.",
            "Check its permissions and the free space, or set BYWAY_STORE to another folder.",
        )

    def _recover(self) -> None:
        self.close()
        try:
            backups.recover(self.path)
        except OSError as error:
            raise self._unusable(f"it is damaged, and restoring it failed ({error})") from None

    def _connect(self, *, to_write: bool = False) -> _Connection:
        # A long-running server must notice that the file was created or replaced.
        if self._connection and not self._writing and self._is_outdated(to_write):
            self.close()
        if self._connection is None:
            self._connection = self._open(to_write)
            self._opened_as = self._opened_as or self._identity()
        self._connection.raw.set_busy_timeout(int(self.patience * 1000))
        return self._connection

    def _is_outdated(self, to_write: bool) -> bool:
        return self._opened_as != self._identity() or (to_write and self._read_only)

    def _identity(self) -> object:
        try:
            status = os.stat(self.path)
        except OSError:
            return "absent"
        if self._read_only:
            return status.st_ino, status.st_mtime_ns, self._has_log()
        return status.st_ino

    def _has_log(self) -> bool:
        """Whether some changes may be in the write-ahead log alone."""
        try:
            return os.stat(f"{self.path}-wal").st_size > 0
        except OSError:
            return False

    def _open(self, to_write: bool) -> _Connection:
        if not to_write and not self.exists():
            # Reading creates nothing, so an empty store in memory answers.
            self._read_only, self._opened_as, self._project = True, "absent", "none"
            empty = _Connection(":memory:")
            migrations.migrate(empty)
            return empty
        try:
            connection = self._open_file()
        except (OSError, apsw.CantOpenError, apsw.ReadOnlyError, apsw.IOError) as error:
            if to_write or not os.path.isfile(self.path) or self._has_log():
                raise self._unusable(getattr(error, "strerror", None) or str(error)) from None
            # In a read-only folder or on a full disk SQLite cannot make its shared memory file.
            flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
            connection = _Connection(f"{self.path.as_uri()}?immutable=1", flags)
            self._read_only = True
        self._project = self._project_in(connection)
        return connection

    def _open_file(self) -> _Connection:
        is_new = not self.path.exists()
        if is_new:
            self._owner.make_home()
        else:
            self._free_side_files()
        # Only SQLite may open the file: closing it elsewhere would drop this process's locks.
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
        connection = _Connection(str(self.path), flags)
        try:
            if is_new:
                self.path.chmod(0o600)
            connection.raw.set_busy_timeout(int(self.patience * 1000))
            applied = connection.applied()
            if not applied and backups.newest_first(self.path):
                raise apsw.CorruptError("it is empty, though backups of it exist")
            connection.execute("PRAGMA synchronous = FULL")
            # A write pays for the checkpoint that it triggers, so keep each one small.
            connection.execute("PRAGMA wal_autocheckpoint = 200")
            if migrations.pending(applied):
                self._migrate(connection, first=not applied)
        except BaseException:
            connection.raw.close()
            raise
        return connection

    def _free_side_files(self) -> None:
        """Those made while the store was read-only would keep it so after it is put right."""
        for side in (f"{self.path}-shm", f"{self.path}-wal"):
            if not os.access(side, os.W_OK) and os.access(self.path, os.W_OK):
                with contextlib.suppress(OSError):
                    os.chmod(side, os.stat(side).st_mode | 0o200)

    def _migrate(self, connection: _Connection, *, first: bool) -> None:
        if not first:
            backups.take(connection.raw, self.path, "migration")
        owner = self._owner.id
        deadline = time.monotonic() + self.patience
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                break
            except apsw.BusyError:  # this switch ignores the busy time-out
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.005)
        with connection.transaction():
            migrations.migrate(connection)
            if first:
                self._register(connection, owner)

    def _project_in(self, connection: _Connection) -> str:
        if self._identifier is not None:
            return self._identifier
        known = [project for (project,) in connection.execute("SELECT project FROM projects")]
        if len(known) == 1 and self._owner.store_folder == self._owner.anchor:
            # A project's own store is its own whatever became of its history or its path.
            return str(known[0])
        if not self._read_only:
            with contextlib.suppress(OSError):
                self._owner.make_home()  # first, so that the id is kept there as it is worked out
        if self._owner.id not in known and not self._read_only:
            self._register(connection, self._owner.id)
        return self._owner.id

    def _register(self, connection: _Connection, project: str) -> None:
        name = self._owner.root.name.encode("utf-8", "replace").decode()
        connection.execute("INSERT OR IGNORE INTO projects VALUES (?, ?)", (project, name))

    def hurried(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def columns(self) -> dict[str, list[str]]:
        tables = self.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        sql = "SELECT name FROM pragma_table_info(?) ORDER BY cid"
        return {table: [name for (name,) in self.execute(sql, (table,))] for (table,) in tables}

    def primary_key(self, table: str) -> list[str]:
        sql = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
        return [name for (name,) in self.execute(sql, (table,))]

    def backup(self, reason: str, target: Path | None = None) -> Path | None:
        if not self.exists():
            return None
        try:
            return self._guarded(
                lambda: backups.take(self._connect().raw, self.path, reason, target)
            )
        except OSError as error:
            raise StoreUnavailable(
                f"Cannot write the backup: {error}.", "Check the folder and the free space."
            ) from None

    def backup_daily(self, *, only_if_quick: bool) -> None:
        if backups.is_due(self.path, only_if_quick=only_if_quick):
            self.backup(backups.DAILY)

    def restore(self, source: Path | None) -> Path:
        source = backups.choose(self.path, source)
        with self.transaction():
            pass  # creates the store if need be, so that there is something to restore into
        self._guarded(lambda: backups.restore(self._connect().raw, self.path, source))
        self.close()
        return source

    def purge(self, delete: Callable[[Statements], None]) -> None:
        for copy in backups.every_copy(self.path):
            with contextlib.suppress(apsw.Error), backups.keeping_its_time(copy):
                connection = _Connection(str(copy))
                with contextlib.closing(connection.raw):
                    with connection.transaction():
                        delete(connection)
                    connection.execute("VACUUM")
        self.execute("VACUUM")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def checks(self) -> list[Check]:
        if not self.exists():
            return [Check("store", True, f"none yet; the first filing creates {self.path}")]
        intact = self.execute("PRAGMA integrity_check") == [("ok",)]
        if not (intact and self._guarded(lambda: backups.rows_are_readable(self._connect().raw))):
            self._recover()
            return [
                Check("store", False, "it was damaged and has been replaced", "See the notice.")
            ]
        count = len(backups.newest_first(self.path))
        return [
            Check("store", True, f"{self.path}, SQLite {apsw.sqlite_lib_version()}"),
            Check("backups", True, f"{count} in {backups.folder(self.path)}"),
        ]

    def close(self) -> None:
        if self._connection:
            self._connection.raw.close(True)
        self._connection, self._opened_as, self._read_only, self._project = None, None, False, ""
