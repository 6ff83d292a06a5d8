"""Makes one transaction cover a team's database and the private store on this machine."""

import contextlib
from collections.abc import Iterator
from typing import Any

from byway.core.checks import Check
from byway.core.errors import StoreUnavailable
from byway.project.locate import Location
from byway.project.project import Project
from byway.store.driver import Driver
from byway.store.local import notices
from byway.store.sqlite.driver import SqliteDriver

PRIVATE_FOLDER = "private"


class SplitDriver:
    """The team's driver, in all but the methods here.

    Every writer holds the team's lock, so the private store need only join at its first write.
    It commits first. Should the team's commit then fail, a filing is replayed item by item.
    """

    def __init__(self, team: Driver, project: Project) -> None:
        folder = str(project.home / PRIVATE_FOLDER)
        own = Project(Location(str(project.root), project.in_git, folder, folder), project.environ)
        self.private = SqliteDriver(own)
        self._team = team
        self._project = project
        self._open: contextlib.ExitStack | None = None
        self._joined = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._team, name)

    @property
    def patience(self) -> float:
        return self._team.patience

    @patience.setter
    def patience(self, seconds: float) -> None:
        self._team.patience = self.private.patience = seconds

    def has_private(self) -> bool:
        return self.private.path.exists() and not self._project.is_foreign()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        if self._open:
            yield
            return
        try:
            with self._team.transaction(), contextlib.ExitStack() as self._open:
                yield
        finally:
            self._open, self._joined = None, False

    def join_private(self) -> None:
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

    def backup_daily(self, *, only_if_quick: bool) -> None:
        if self.has_private():
            self.private.backup_daily(only_if_quick=only_if_quick)

    def checks(self) -> list[Check]:
        return [*self._team.checks(), *(self.private.checks() if self.has_private() else ())]

    def close(self) -> None:
        self._team.close()
        self.private.close()
        if self.has_private():
            for notice in notices.read(self.private.path.parent):
                notices.post(self._project.store_folder, notice)
            notices.clear(self.private.path.parent)
