"""Desks for a long-running server, whose stores stay open between calls."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from byway.core.actors import Actor
from byway.inbox.desk import Desk
from byway.project.project import Project
from byway.runtime.desks import desk_for
from byway.store.opening import open_store
from byway.store.store import Store


class DeskPool:
    """Threads may share one: calls that run at the same time each get a store of their own."""

    def __init__(self) -> None:
        self._idle: defaultdict[tuple[Path, str], list[Store]] = defaultdict(list)

    @contextlib.contextmanager
    def open(self, project: Project, actor: Actor) -> Iterator[Desk]:
        idle = self._idle[project.root, project.store_location]
        try:
            store = idle.pop()
        except IndexError:
            store = open_store(project)
        try:
            yield desk_for(project, actor, store)
        finally:
            idle.append(store)

    def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                idle.pop().close()
