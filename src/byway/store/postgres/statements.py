"""Runs statements on pooled connections, within a time budget, and translates what goes wrong."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg import errors, sql

from byway.core.errors import StoreUnavailable
from byway.store.driver import Row
from byway.store.postgres.connection import Connection, NoReply, numbered
from byway.store.postgres.pool import pool_for

T = TypeVar("T")
_CONNECT_SECONDS = 8.0
_REPLY_SECONDS = 20.0
# In a hurry, a slower reply draws on the budget and a quicker one refills it. A large batch can
# then take as long as it needs, while a slow or silent server is soon given up on.
_HURRY_SECONDS = 0.7
_PROMPT_REPLY = 0.05


class Silent(StoreUnavailable):
    """The server is slow or hung. Asking again at once would mean another wait."""


class PooledStatements:
    def __init__(self, url: str, pool_size: int) -> None:
        self._url, self._pool_size = url, pool_size
        self.address = pool_for(url, pool_size).address
        #: Seconds of waiting left, while in a hurry.
        self.budget: float | None = None
        self._held: Connection | None = None

    @property
    def in_transaction(self) -> bool:
        return self._held is not None

    def hurry(self) -> None:
        self.budget = _HURRY_SECONDS if self.budget is None else self.budget

    def execute(self, statement: str, values: Sequence[Any]) -> list[Row]:
        def run(connection: Connection) -> list[Row]:
            return connection.rows(statement, values)

        with self._translated():
            if self._held:
                return self._timed(self._held, run)
            with self._borrowed(run, repeatable=statement.startswith("SELECT")) as (_, rows):
                return rows

    def execute_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        assert self._held, "a change needs a transaction"
        rows = list(rows)
        if len(rows) == 1:  # the usual case, for which a pipeline costs more than it saves
            self.execute(statement, rows[0])
            return
        with self._translated():
            self._timed(self._held, lambda c: c.cursor().executemany(numbered(statement), rows))

    @contextlib.contextmanager
    def transaction(self, project: str, name: str, patience: float) -> Iterator[None]:
        """The lock is released only once the commit shows, so writers see each other in order."""
        lock = (
            f"SET LOCAL lock_timeout = {max(int(patience * 1000), 1)}; "
            f"SELECT pg_advisory_xact_lock(hashtextextended({sql.quote(project)}, 0))"
        )
        if project:
            row = f"{sql.quote(project)}, {sql.quote(name)}"
            lock += f"; INSERT INTO projects VALUES ({row}) ON CONFLICT DO NOTHING"
        with contextlib.ExitStack() as stack:
            with self._translated():
                borrowed = self._borrowed(lambda c: c.begin(lock), repeatable=True)
                connection, _ = stack.enter_context(borrowed)
            self._held = connection
            stack.callback(setattr, self, "_held", None)
            yield
            self._commit(connection)

    def _commit(self, connection: Connection) -> None:
        if connection.info.transaction_status != psycopg.pq.TransactionStatus.INTRANS:
            # A failure inside was caught. COMMIT would roll back, and report no error.
            raise StoreUnavailable(
                f"A write to the store {self.address} failed, so nothing was saved.", "Try again."
            )
        try:
            with self._translated():
                self._timed(connection, lambda c: c.script("COMMIT"))
        except StoreUnavailable as error:
            raise type(error)(
                f"{error.cause} The change may or may not have been saved.",
                "Look with `byway show` when the store is back.",
            ) from None

    @contextlib.contextmanager
    def _borrowed(
        self, first: Callable[[Connection], T], *, repeatable: bool
    ) -> Iterator[tuple[Connection, T]]:
        """A connection on which `first` has run. One that died while idle is replaced."""
        pool = pool_for(self._url, self._pool_size)
        for last_try in (not repeatable, True):
            with self._spending(_CONNECT_SECONDS) as seconds:
                connection = pool.take(seconds)
            if connection.is_first_user and self.budget is not None:
                self.budget, connection.is_first_user = _HURRY_SECONDS, False
            try:
                try:
                    result = self._timed(connection, first)
                except psycopg.Error as error:
                    if last_try or isinstance(error, NoReply) or not connection.closed:
                        raise
                    continue
                yield connection, result
                return
            finally:
                self._clean(connection)
                if connection.closed:
                    pool.renew()
                pool.give_back(connection)

    def _clean(self, connection: Connection) -> None:
        if not connection.is_idle:
            try:
                self._timed(connection, lambda c: c.script("ROLLBACK"))
            except psycopg.Error:
                connection.pgconn.finish()

    def _timed(self, connection: Connection, work: Callable[[Connection], T]) -> T:
        with self._spending(_REPLY_SECONDS) as seconds:
            connection.allow(seconds)
            try:
                return work(connection)
            except errors.ReadOnlySqlTransaction:
                connection.pgconn.finish()  # another host is the primary now
                raise

    @contextlib.contextmanager
    def _spending(self, usual: float) -> Iterator[float]:
        began = time.monotonic()
        try:
            yield usual if self.budget is None else self.budget + _PROMPT_REPLY
        finally:
            if self.budget is not None:
                late = time.monotonic() - began - _PROMPT_REPLY
                self.budget = min(max(self.budget - late, 0), _HURRY_SECONDS)

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except errors.LockNotAvailable:
            raise StoreUnavailable(
                f"The project is locked by another writer to {self.address}.",
                "Try again in a moment.",
            ) from None
        except errors.InsufficientPrivilege as error:
            raise StoreUnavailable(
                f"Cannot use the store {self.address}: {self.address.explain(error)}.",
                "Have its owner GRANT your role USAGE on the schema byway, and SELECT, INSERT, "
                "UPDATE and DELETE on its tables. The first use or an upgrade takes the owner.",
            ) from None
        except psycopg.Error as error:
            silent = isinstance(error, NoReply | errors.ConnectionTimeout)
            raise (Silent if silent else StoreUnavailable)(
                f"Cannot use the store {self.address}: {self.address.explain(error)}.",
                "Check the server, the network and BYWAY_STORE, then try again.",
            ) from None
