"""Chooses the driver for a project's store. Nothing connects until it is used."""

from byway.core.errors import InvalidInput
from byway.project.locate import is_url
from byway.project.project import Project
from byway.store.sqlite import SqliteDriver
from byway.store.store import Store


def open_store(project: Project) -> Store:
    if is_url(project.store_location):
        scheme = project.store_location.partition("://")[0]
        raise InvalidInput(
            f"Byway has no store of the kind {scheme}://.", "Set BYWAY_STORE to a folder."
        )
    return Store(SqliteDriver(project))
