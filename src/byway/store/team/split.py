"""A team's store and the private items on this machine, seen as one inbox."""

from __future__ import annotations

import contextlib
import getpass
import heapq
import json
import socket
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from byway.core.errors import Refused, StoreUnavailable
from byway.project.locate import Location
from byway.project.project import Project
from byway.store import ranking
from byway.store.local import notices
from byway.store.query import PAGE, Query, column_text
from byway.store.sqlite.driver import SqliteDriver
from byway.store.store import Change, Store
from byway.store.team import merged_feed

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Priority, Status, Suggestion
    from byway.store.rows import NewItem

PRIVATE_FOLDER = "private"


class SplitStore(Store):
    """A new item marked `metadata.private` goes to the private store, and stays until shared."""

    def __init__(self, team: Store, project: Project) -> None:
        super().__init__(team._driver)
        self.team = team
        team.is_remote = True
        team.login = self.login = _login()
        folder = str(project.home / PRIVATE_FOLDER)
        own = Project(Location(str(project.root), project.in_git, folder, folder), project.environ)
        self._private_file = SqliteDriver(own)
        self.private = Store(self._private_file)
        self._project = project
        self._open: contextlib.ExitStack | None = None
        self._joined = False

    def _has_private(self) -> bool:
        return self._private_file.path.exists() and not self._project.is_foreign()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Every writer holds the team's lock, so the private store joins only at its first write.

        It commits first. Should the team's commit then fail, a filing is replayed item by item.
        """
        if self._open:
            yield
            return
        try:
            with self.team.transaction(), contextlib.ExitStack() as self._open:
                yield
        finally:
            self._open, self._joined = None, False

    def _join_private(self) -> None:
        assert self._open, "a change needs a transaction"
        if self._joined:
            return
        try:
            self._project.make_home()
        except OSError as error:
            raise StoreUnavailable(
                f"Cannot keep a private item in {self._project.home}: {error.strerror}.",
                "Check the folder's permissions and free space.",
            ) from None
        self._open.enter_context(self.private.transaction())
        self._joined = True

    @contextlib.contextmanager
    def impatient(self, seconds: float) -> Iterator[None]:
        with self.team.impatient(seconds), self.private.impatient(seconds):
            yield

    def close(self) -> None:
        self.team.close()
        self.private.close()
        if self._has_private():
            for notice in notices.read(self._private_file.path.parent):
                notices.post(self._project.store_folder, notice)
            notices.clear(self._private_file.path.parent)

    @property
    def parts(self) -> list[Store]:
        return [self.team, self.private] if self._has_private() else [self.team]

    def is_private(self, identifier: str) -> bool:
        return self._has_private() and self.private.get(identifier) is not None

    def _holder(self, identifier: str) -> Store:
        return self.private if self.is_private(identifier) else self.team

    def _writable(self, store: Store) -> Store:
        if store is self.private:
            self._join_private()
        return store

    def would_publish(self, record: Suggestion, item: Suggestion) -> bool:
        private = record["metadata"].get("private", False)
        return private and not self.is_private(item["suggestion_id"])

    def save(self, record: Suggestion) -> None:
        identifier = record["suggestion_id"]
        store = self._holder(identifier)
        if store is self.team and record["metadata"].get("private"):
            if self.team.get(identifier):
                raise Refused(
                    f"{identifier} is already in the team's store, so it cannot be private.",
                    "File the private text as a new item.",
                )
            store = self.private
        self._writable(store).save(record)

    def add(self, new: Sequence[NewItem]) -> None:
        self.team.add([item for item in new if not item.is_private])
        if own := [item for item in new if item.is_private]:
            self._writable(self.private).add(own)

    def note_shown(self, records: Sequence[Suggestion], moment: str) -> None:
        ids = [record["suggestion_id"] for record in records]
        own = self.private.among(ids) if self._has_private() else set()
        self.team.note_shown([r for r in records if r["suggestion_id"] not in own], moment)
        if private := [r for r in records if r["suggestion_id"] in own]:
            self._writable(self.private).note_shown(private, moment)

    def append(self, identifier: str, entry: AuditEntry, *, imported: bool = False) -> None:
        self._writable(self._holder(identifier)).append(identifier, entry, imported=imported)

    def get(self, identifier: str) -> Suggestion | None:
        return self._holder(identifier).get(identifier)

    def ids_starting(self, prefix: str, limit: int) -> list[str]:
        return sorted({i for part in self.parts for i in part.ids_starting(prefix, limit)})[:limit]

    def everything(self) -> Iterator[Suggestion]:
        streams = (part.everything() for part in self.parts)
        return heapq.merge(*streams, key=lambda record: record["suggestion_id"])

    def search(self, query: Query, now: float) -> list[Suggestion]:
        if not (self._has_private() and (own := self.private.count(query))):
            return self.team.search(query, now)
        # The private items can push a team item down by no more than their number.
        skipped = max(query.offset - own, 0)
        start = query.offset - skipped
        limit = start + query.limit if query.limit else 0
        found = self.team.search(query._replace(offset=skipped, limit=limit), now)
        found += self.private.search(query._replace(offset=0, limit=limit), now)
        found.sort(key=lambda record: ranking.sort_key(record, query.ahead, now))
        return found[start : limit or None]

    def tallies(self) -> dict[tuple[Status, Priority], int]:
        return dict(sum((Counter(part.tallies()) for part in self.parts), Counter()))

    def count(self, query: Query) -> int:
        return sum(part.count(query) for part in self.parts)

    def trail(self, identifier: str) -> list[AuditEntry]:
        return self._holder(identifier).trail(identifier)

    def changes(self, after: int, limit: int = PAGE) -> list[Change]:
        if not self._has_private():
            return self.team.changes(after, limit)
        return merged_feed.changes(self.team, self.private, after, limit)

    def last_change(self) -> int:
        if not self._has_private():
            return self.team.last_change()
        return merged_feed.last_change(self.team, self.private)

    def state(self, kind: str, name: str) -> Any:
        own = self.private.state(kind, name) if self._has_private() else None
        return self._team_state(kind, name) if own is None else own

    def _team_state(self, kind: str, name: str) -> Any:
        """A finding's key is `KIND:subject`. The subject may be private, so it is matched here."""
        kind, name = column_text(kind), column_text(name)
        head, colon, _ = name.partition(":")
        if not colon:
            return self.team.state(kind, name)
        rows = self._driver.execute(
            "SELECT name, value FROM state WHERE project = ? AND kind = ? "
            "AND name >= ? AND name < ? AND length(name) = ?",
            (self._driver.project, kind, f"{head}:", f"{head};", len(name)),
        )
        return next((json.loads(value) for found, value in rows if found == name), None)

    def states(self, kind: str | None = None) -> list[tuple[str, str, Any]]:
        found = {state[:2]: state for part in self.parts for state in part.states(kind)}
        return [found[key] for key in sorted(found) if key[0] != merged_feed.KIND]

    def set_state(self, kind: str, name: str, value: Any, *, private: bool = False) -> None:
        here = self._has_private() and self.private.state(kind, name) is not None
        if here or (private and value is not None):
            self._writable(self.private).set_state(kind, name, value)
        removes_shared = value is None and self._team_state(kind, name) is not None
        if removes_shared or not (value is None or here or private):
            self.team.set_state(kind, name, value)


def _login() -> str:
    try:
        return f"{getpass.getuser()}@{socket.gethostname()}"
    except (KeyError, OSError):  # a container's user may have no name
        return socket.gethostname()
