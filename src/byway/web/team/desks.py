"""Desks with a store and no checkout."""

import contextlib
import os
from collections.abc import Iterator

from byway.core.actors import Actor
from byway.inbox.desk import Desk
from byway.project.locate import Location
from byway.project.project import Project
from byway.project.settings import Settings
from byway.store.opening import open_driver
from byway.store.store import Store


class ServerDesk(Desk):
    has_checkout = False


def without_checkout(started_in: Project) -> Project:
    """The operator's store and settings, rooted at a path that can hold no file.

    Whatever a request leads to, then, it cannot reach the folder where the server was started.
    """
    nowhere = os.path.join(os.path.abspath(os.devnull), "no-checkout")
    project = Project(Location(nowhere, False, nowhere, started_in.store_location), {})
    own_files = [file for file in started_in.settings.files if file.trusted]
    project.settings = Settings(own_files, started_in.environ)
    return project


class ServerDesks:
    def __init__(self, project: Project) -> None:
        self._project = project

    @contextlib.contextmanager
    def open(self, actor: Actor, project: str) -> Iterator[Desk]:
        with ServerDesk(self._project, Store(open_driver(self._project, project)), actor) as desk:
            yield desk
