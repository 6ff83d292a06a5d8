"""Chooses the driver for a project's store. Nothing connects until it is used."""

from byway.core.errors import InvalidInput
from byway.project.locate import is_url
from byway.project.project import Project
from byway.store.driver import Driver
from byway.store.sqlite.driver import SqliteDriver
from byway.store.store import Store

_POSTGRES = ("postgresql", "postgres")


def open_store(project: Project, identifier: str | None = None) -> Store:
    """As a checkout sees it: with a team store, that and the items kept on this machine."""
    store = Store(open_driver(project, identifier))
    if not is_url(project.store_location):
        return store
    from byway.store.team.split import SplitStore

    return SplitStore(store, project)


def open_driver(project: Project, identifier: str | None = None) -> Driver:
    """`identifier` names a project in the store, in place of the checkout's own."""
    if not is_url(project.store_location):
        name = project.store_folder.name
        if ("host=" in name or "dbname=" in name) and not project.store_folder.is_dir():
            raise InvalidInput(
                "The store is named by libpq keywords, which would be taken for a folder.",
                "Write it as postgresql://USER@HOST/DATABASE.",
            )
        return SqliteDriver(project, identifier)
    scheme = project.store_location.partition("://")[0]
    if scheme not in _POSTGRES:
        kind = f"the kind {scheme}://" if scheme.replace("+", "").isalnum() else "that kind"
        raise InvalidInput(
            f"Byway has no store of {kind}.", "Name a folder, or a postgresql:// URL."
        )
    from byway.store.postgres.driver import PostgresDriver

    return PostgresDriver(project, identifier)
