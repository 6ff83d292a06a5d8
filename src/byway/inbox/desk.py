"""What every use case works with: a project, its store, an actor and a clock."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from byway.core.actors import Actor
from byway.core.errors import StoreUnavailable
from byway.project.project import Project
from byway.store.store import Store

_RESTART = "Start this program again."


class Desk:
    """Use one desk from one thread at a time.

    The shared server has no checkout: it reads and edits no files, runs nothing and keeps nothing.
    """

    has_checkout = True

    def __init__(
        self,
        project: Project,
        store: Store,
        actor: Actor,
        now: Callable[[], float] = time.time,
        after_commit: Callable[[Desk, list[dict[str, Any]]], None] | None = None,
    ) -> None:
        self.project = project
        self.store = store
        self.actor = actor
        self.now = now
        self._after_commit = after_commit

    def acting_as(self, actor: Actor) -> Desk:
        """The same store, and any open transaction, under another name."""
        return type(self)(self.project, self.store, actor, self.now, self._after_commit)

    def on(self, part: Store) -> Desk:
        """The same actor, on one part of the store."""
        return type(self)(self.project, part, self.actor, self.now, self._after_commit)

    def in_worktree(self, root: Path) -> Desk:
        """The same actor and store, at another worktree's files."""
        project = self.project.in_worktree(root)
        return type(self)(project, self.store, self.actor, self.now, self._after_commit)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit everything inside together, then announce it. An inner one joins the outer."""
        if self.store.uncommitted is not None:
            yield
            return
        events: list[dict[str, Any]] = []
        self.store.uncommitted = events
        try:
            with self.store.transaction():
                if self.project.store_has_moved():
                    raise StoreUnavailable("The inbox has moved to another store.", _RESTART)
                yield
        finally:
            self.store.uncommitted = None
        if events and self._after_commit:
            self._after_commit(self, events)

    def __enter__(self) -> Desk:
        return self

    def __exit__(self, *exception: object) -> None:
        self.store.close()
