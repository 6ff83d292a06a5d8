"""The embedded store: one SQLite file that any number of processes share."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import apsw

from byway.core.checks import Check
from byway.core.errors import StoreCorrupt, StoreUnavailable
from byway.project.locate import STORE_FILE
from byway.project.project import Project
from byway.store import migrations
from byway.store.driver import PATIENCE, Row, Statements
from byway.store.local import notices
from byway.store.query import column_text
from byway.store.sqlite import backups, outside
from byway.store.sqlite.connection import (
    CREATE,
    DAMAGE,
    NO_ACCESS,
    READ,
    Connection,
    explained,
    name_of,
    unwritable,
)

T = TypeVar("T")
_ABSENT = "absent"


class SqliteDriver:
    in_stored_order = "NOT INDEXED"

    def __init__(self, project: Project, identifier: str | None = None) -> None:
        self._identifier = identifier
        self.patience = PATIENCE
        self.path = project.store_folder / STORE_FILE
        self.location = str(self.path)
        self._owner = project
        self._connection: Connection | None = None
        self._opened_as: object = None
        self._read_only = False
        self._writing = False
        self._project = ""
        self._just_taken: Path | None = None
        self._copy_checked = False

    @property
    def project(self) -> str:
        if not self._project or self._opened_as == _ABSENT:  # it may have been created since
            self._guarded(lambda _: None)
        return self._project

    def exists(self) -> bool:
        """A store that may not be looked at counts, or it would pass for an empty one."""
        try:
            self.path.stat()  # from Python 3.14, `exists` hides a refusal
        except (FileNotFoundError, NotADirectoryError):
            return bool(backups.newest_first(self.path))
        except OSError:
            pass
        return True

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        return self._guarded(lambda connection: connection.execute(sql, values))

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self._guarded(lambda connection: connection.execute_many(sql, rows))

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        if self._writing:
            yield
            return
        connection = self._guarded(lambda connection: connection, to_write=True)
        try:
            try:
                with connection.transaction():
                    self._writing = True
                    yield
            except apsw.Error as error:
                raise explained(error, self.path) from None
            finally:
                self._writing = False
        except StoreCorrupt as damage:
            self._recover()
            raise StoreUnavailable(
                f"{damage.cause} It has been set aside and replaced.", "Run the command again."
            ) from None

    def _guarded(
        self, work: Callable[[Connection], T], *, to_write: bool = False, recovered: bool = False
    ) -> T:
        """Do the work. Outside a transaction, replace a corrupt store and try once more."""
        try:
            return work(self._connect(to_write))
        except apsw.Error as error:
            if self._writing or recovered or not isinstance(error, DAMAGE):
                raise explained(error, self.path) from None
        self._recover()
        return self._guarded(work, to_write=to_write, recovered=True)

    def _recover(self) -> None:
        self.close()
        try:
            backups.recover(self.path, self._owner, self.patience)
        except (OSError, apsw.Error) as error:
            reason = f"it is damaged, and restoring it failed ({error})"
            raise unwritable(self.path, reason) from None

    def _connect(self, to_write: bool) -> Connection:
        if self._connection and self._writing:
            self._connection.require_transaction()
            return self._connection
        # A long-running server must notice that the file was created or replaced.
        if self._connection and (
            self._opened_as != self._identity() or (to_write and self._read_only)
        ):
            self.close()
        if self._connection is None:
            self._connection = self._open(to_write)
            self._opened_as = self._opened_as or self._identity()
        self._connection.wait_at_most(self.patience)
        return self._connection

    def _identity(self) -> object:
        try:
            status = os.stat(self.path)
        except OSError:
            return _ABSENT
        # A read-only connection takes no locks, so it cannot tell when the file changes.
        changed = self._read_only and (status.st_mtime_ns, self._has_log())
        return os.getpid(), status.st_ino, changed

    def _has_log(self) -> bool:
        """Whether some changes may be in the write-ahead log alone."""
        try:
            return os.stat(f"{self.path}-wal").st_size > 0
        except OSError:
            return False

    def _open(self, to_write: bool) -> Connection:
        if not to_write and not self.exists():
            # Reading creates nothing, so an empty store in memory answers.
            self._read_only, self._opened_as, self._project = True, _ABSENT, "none"
            empty = Connection(":memory:")
            migrations.migrate(empty)
            return empty
        try:
            connection = self._open_file()
        except (OSError, *NO_ACCESS) as error:
            if to_write or not os.path.isfile(self.path) or self._has_log():
                reason = getattr(error, "strerror", None) or str(error)
                raise unwritable(self.path, reason) from None
            # In a read-only folder or on a full disk SQLite cannot make its shared memory file.
            connection = Connection(f"{self.path.as_uri()}?immutable=1", READ)
            self._read_only = True
            if migrations.pending(connection.applied()):
                connection = _migrated_copy(connection)
        self._project = self._project_in(connection)
        return connection

    def _open_file(self) -> Connection:
        is_new = not self.path.exists()
        if is_new:
            self._owner.make_home()
        else:
            self._free_side_files()
        # Only SQLite may open the file: closing it elsewhere would drop this process's locks.
        connection = Connection(name_of(self.path), CREATE, self.patience)
        try:
            if is_new:
                self.path.chmod(0o600)
            applied = connection.applied()
            if not applied and backups.newest_first(self.path):
                raise apsw.CorruptError("it is empty, though backups of it exist")
            pending = migrations.pending(applied)
            connection.prepare_for_sharing(self.patience)
            if pending:
                self._migrate(connection, first=not applied)
        except BaseException:
            connection.close()
            raise
        return connection

    def _free_side_files(self) -> None:
        """Those made while the store was read-only would keep it so after it is put right."""
        for side in (f"{self.path}-shm", f"{self.path}-wal"):
            if not os.access(side, os.W_OK) and os.access(self.path, os.W_OK):
                with contextlib.suppress(OSError):
                    os.chmod(side, os.stat(side).st_mode | 0o200)

    def _migrate(self, connection: Connection, *, first: bool) -> None:
        if not first:
            backups.take(connection, self._owner, "migration")
        owner = self._owner.id  # it may run git, which should not happen under the lock
        with connection.transaction():
            migrations.migrate(connection)
            if first:
                self._register(connection, owner)
        if first and (offer := outside.offer(self._owner)):
            notices.post(self.path.parent, offer)  # an agent's filing must not hide it

    def _project_in(self, connection: Connection) -> str:
        if self._identifier is not None:
            return self._identifier
        known = [project for (project,) in connection.execute("SELECT project FROM projects")]
        if len(known) == 1 and self._owner.store_folder == self._owner.anchor:
            # A project's own store is its own whatever became of its history or its path.
            return str(known[0])
        from byway.store import membership  # only a shared folder needs it

        owner, used_before = self._owner, self._owner.has_kept_id()
        if self._read_only:
            return column_text(membership.last_known(owner) or owner.id)
        with contextlib.suppress(OSError):
            owner.make_home()  # first, so that the id is kept there as it is worked out
        project = membership.project_of(connection, owner, owner.id, used_before=used_before)
        if project not in known:
            self._register(connection, project)
        return column_text(project)

    def _register(self, connection: Connection, project: str) -> None:
        row = (column_text(project), column_text(self._owner.root.name))
        connection.execute("INSERT OR IGNORE INTO projects VALUES (?, ?)", row)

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
            return self._guarded(lambda live: backups.take(live, self._owner, reason, target))
        except OSError as error:
            raise StoreUnavailable(
                f"Cannot write the backup: {error}.", "Check the folder and the free space."
            ) from None

    def backup_daily(self, *, only_if_quick: bool) -> None:
        self._just_taken = None
        if backups.is_due(self.path, only_if_quick=only_if_quick):
            self._just_taken = self.backup(backups.DAILY)
        elif not (only_if_quick or self._copy_checked):
            self._copy_checked = True  # a later backup makes its own copy
            for newest in backups.newest_first(self.path)[:1]:
                outside.keep(self._owner, newest)

    def choose_backup(self, source: Path | None) -> Path:
        own = backups.own(self.path, self._owner)
        # The daily backup that this very call began with holds what is to be replaced.
        fresh = self._just_taken.name if self._just_taken else ""
        candidates = sorted(own, key=lambda path: path.name == fresh)
        # In a new clone, the first filing's backup is not what is being asked for.
        if all(backups.DAILY in path.name for path in own) and self._is_new(own, fresh):
            candidates = outside.from_other_clones(self._owner) + candidates
        return backups.choose(self.path, source, candidates)

    def _is_new(self, own: list[Path], fresh: str) -> bool:
        restored = any(self.path.parent.glob("replaced-*.db"))
        return not restored and len({path.name for path in own} - {fresh}) <= 1

    def restore(self, source: Path) -> None:
        owner = self._owner
        self._guarded(lambda live: backups.restore(live, self.path, owner, source), to_write=True)
        self.close()

    def purge(self, delete: Callable[[Statements], None]) -> None:
        uncleared = backups.purge(self.path, self._owner, delete)
        self.execute("VACUUM")
        # A reader that is still at work blocks this, which SQLite reports in a row.
        if self.execute("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            notices.post(
                self.path.parent,
                f"Erased text may stay in {self.path}-wal until every Byway process has ended.",
            )
        for copy in uncleared:
            notices.post(self.path.parent, f"Erased text may still be in {copy}. Delete that file.")

    def checks(self) -> list[Check]:
        if not self.exists():
            return [Check("store", True, f"none yet; the first filing creates {self.path}")]
        if not self._guarded(backups.is_sound):
            self._recover()
            return [
                Check("store", False, "it was damaged and has been replaced", "See the notice.")
            ]
        if not all(os.access(path, os.W_OK) for path in (self.path, self.path.parent)):
            raise unwritable(self.path, "it is read-only")
        count = len(backups.newest_first(self.path))
        copies = outside.own_folder(self._owner)
        also = f", with copies in {copies}" if copies and copies.is_dir() else ""
        return [
            Check("store", True, f"{self.path}, SQLite {apsw.sqlite_lib_version()}"),
            Check("backups", True, f"{count} in {backups.folder(self.path)}{also}"),
        ]

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._opened_as, self._read_only, self._project = None, None, False, ""


def _migrated_copy(older: Connection) -> Connection:
    """For reading a store that cannot be brought up to date where it is."""
    copy = Connection(":memory:")  # the disk may be full
    with contextlib.closing(older), copy.raw.backup("main", older.raw, "main") as transfer:
        transfer.step()
    with copy.transaction():
        migrations.migrate(copy)
    return copy
