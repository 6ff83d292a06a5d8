"""The small interface that a database implements. All queries above it are portable SQL."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from byway.core.checks import Check

Row = tuple[Any, ...]
PATIENCE = 10.0


class Statements(Protocol):
    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Row]:
        """Run one statement, whose placeholders are `?`."""


class Driver(Statements, Protocol):
    """One connection's worth of database. It raises only `StoreUnavailable` and its kinds."""

    #: Seconds to wait for another writer before giving up.
    patience: float
    #: Follows a table's name, to have its rows read as they lie and not through an index.
    in_stored_order: str

    @property
    def project(self) -> str:
        """The value that leads every key."""

    @property
    def location(self) -> str:
        """The file or the server, fit to show: it holds no password."""

    def exists(self) -> bool:
        """Whether anything was ever written. Reading must not create a store."""

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def transaction(self) -> AbstractContextManager[None]:
        """Hold the project's write lock. Everything inside commits durably, or nothing does."""

    def hurried(self) -> AbstractContextManager[None]:
        """Inside, a slow network counts as none. For a caller that has the spool to turn to."""

    def columns(self) -> dict[str, list[str]]:
        """Every table, with its columns."""

    def primary_key(self, table: str) -> list[str]: ...

    def backup(self, reason: str, target: Path | None = None) -> Path | None:
        """Copy the store to a file. None if it is empty, or its server keeps the backups."""

    def backup_daily(self, *, only_if_quick: bool) -> None: ...

    def choose_backup(self, source: Path | None) -> Path:
        """The file if it is a sound backup; with none named, the newest."""

    def restore(self, source: Path) -> None: ...

    def purge(self, delete: Callable[[Statements], None]) -> None:
        """Run `delete` on each backup too, and clear deleted rows from the disk."""

    def checks(self) -> list[Check]: ...

    def close(self) -> None: ...


class Dialect(Statements, Protocol):
    """What a migration needs from a database that is being set up."""

    #: Fills `{text}`, `{real}`, `{integer}` and `{keyed}`. Text must compare byte by byte.
    words: Mapping[str, str]
