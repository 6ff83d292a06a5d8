"""The driver for PostgreSQL. psycopg is slow to import, so it loads with the first statement."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from byway.core.checks import Check
from byway.core.errors import Refused, StoreUnavailable, missing_extra_remedy
from byway.project import team_identity
from byway.project.options.teams import POOL_SIZE
from byway.project.project import PROJECT_ID, Project
from byway.store import membership
from byway.store.driver import PATIENCE, Row, Statements
from byway.store.query import column_text

if TYPE_CHECKING:
    from byway.store.postgres.statements import PooledStatements

_SILENCE_MARKER = "store-silent"
# After a silence, how long filings skip the server, and how long anything else does.
_FILING_REST, _REST = 10.0, 1.0
_RESTORED_ELSEWHERE = (
    "A team store is restored on its server, not by Byway.",
    "Use PostgreSQL's own backups, or add an export's items with `byway import`.",
)


class PostgresDriver:
    in_stored_order = ""  # the table holds other projects too

    def __init__(self, project: Project, identifier: str | None = None) -> None:
        self.patience = PATIENCE
        self._owner = project
        self._identifier = identifier
        self._hurried = False
        self._opened: PooledStatements | None = None
        self._silence: tuple[float, StoreUnavailable] | None = None

    @cached_property
    def project(self) -> str:
        if self._identifier is not None:
            return self._identifier
        owner = self._owner
        kept, root = team_identity.kept_id(owner), team_identity.team_id(owner)
        project = membership.project_of(self, owner, root, used_before=bool(kept))
        if not kept and owner.home.is_dir():
            team_identity.keep(owner, root)
        return column_text(project)

    @property
    def location(self) -> str:
        with self._statements() as statements:
            return str(statements.address)

    def exists(self) -> bool:
        return True

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        with self._statements() as statements:
            return statements.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction(), self._statements() as statements:
            statements.execute_many(sql, rows)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        if self._opened and self._opened.in_transaction:
            yield
            return
        if not self._owner.home.is_dir():
            with contextlib.suppress(OSError):
                self._owner.make_home()
                vars(self).pop("project", None)  # an earlier read had nowhere to keep it
        with self._statements() as statements:
            with statements.transaction(self.project, self._name, self.patience):
                yield
            if not self._hurried:
                with contextlib.suppress(OSError):
                    (self._owner.home / _SILENCE_MARKER).unlink()

    @cached_property
    def _name(self) -> str:
        """The repository's folder, rather than that of a linked worktree."""
        anchor = self._owner.anchor
        folder = anchor.parent.parent if anchor.parent.name == ".git" else self._owner.root
        return column_text(self._owner.settings.get_or_default(PROJECT_ID) or folder.name)

    @contextlib.contextmanager
    def hurried(self) -> Iterator[None]:
        self._hurried = True
        try:
            yield
        finally:
            self._hurried = False
            if self._opened:
                self._opened.budget = None

    @contextlib.contextmanager
    def _statements(self) -> Iterator[PooledStatements]:
        if self._opened is None or not self._opened.in_transaction:
            self._require_no_recent_silence()
        statements = self._opened = self._opened or self._open()
        if self._hurried:
            statements.hurry()
        try:
            yield statements
        except StoreUnavailable as error:
            self._note_silence(error)
            raise

    def _open(self) -> PooledStatements:
        try:
            from byway.store.postgres.statements import PooledStatements
        except ImportError:
            raise StoreUnavailable(
                "A PostgreSQL store needs the `postgres` extra.",
                missing_extra_remedy("postgres"),
            ) from None
        owner = self._owner
        return PooledStatements(owner.store_location, owner.settings.get_or_default(POOL_SIZE))

    def _require_no_recent_silence(self) -> None:
        if self._silence and time.monotonic() - self._silence[0] < _REST:
            raise StoreUnavailable(self._silence[1].cause, self._silence[1].remedy)
        if self._hurried:
            with contextlib.suppress(OSError):
                marked = (self._owner.home / _SILENCE_MARKER).stat().st_mtime
                if abs(time.time() - marked) < _FILING_REST:
                    raise StoreUnavailable("The store did not answer a moment ago.")

    def _note_silence(self, error: StoreUnavailable) -> None:
        from byway.store.postgres.statements import Silent

        if not isinstance(error, Silent):
            return
        if not self._hurried:
            self._silence = (time.monotonic(), error)
        with contextlib.suppress(OSError):
            (self._owner.make_home() / _SILENCE_MARKER).touch()

    def columns(self) -> dict[str, list[str]]:
        rows = self.execute(
            "SELECT table_name::text, column_name::text FROM information_schema.columns "
            "WHERE table_schema = current_schema() ORDER BY table_name, ordinal_position"
        )
        found: dict[str, list[str]] = {}
        for table, column in rows:
            found.setdefault(table, []).append(column)
        return found

    def primary_key(self, table: str) -> list[str]:
        rows = self.execute(
            "SELECT attname::text FROM pg_index, unnest(indkey) WITH ORDINALITY AS key (n, place), "
            "pg_attribute WHERE indrelid = ?::regclass AND indisprimary "
            "AND attrelid = indrelid AND attnum = key.n ORDER BY place",
            (table,),
        )
        return [name for (name,) in rows]

    def backup(self, reason: str, target: Path | None = None) -> Path | None:
        return None

    def backup_daily(self, *, only_if_quick: bool) -> None:
        """The server keeps the backups."""

    def choose_backup(self, source: Path | None) -> Path:
        raise Refused(*_RESTORED_ELSEWHERE)

    def restore(self, source: Path) -> None:
        raise Refused(*_RESTORED_ELSEWHERE)

    def purge(self, delete: Callable[[Statements], None]) -> None:
        """The server's backups and its vacuuming are out of reach."""

    def checks(self) -> list[Check]:
        [(version, durability, replica)] = self.execute(
            "SELECT current_setting('server_version'), current_setting('synchronous_commit'), "
            "pg_is_in_recovery()"
        )
        place = f"{self.location}, PostgreSQL {version.split()[0]}"
        found = [Check("store", True, place), team_identity.check(self._owner, self.project)]
        if replica:
            remedy = "Name the primary in the URL, or every host."
            found.append(Check("store", False, "the server is a read-only replica", remedy))
        if durability == "off":
            detail = "synchronous_commit is off, so a crash can lose acknowledged writes"
            found.append(Check("store", False, detail, "Turn it on for this database."))
        return found

    def close(self) -> None:
        """Connections belong to the process's pool, and none is held between calls."""
