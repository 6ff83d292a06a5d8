"""Copies a project from one store to another, and proves the copy. The caller holds both locks."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from byway.core.errors import Refused
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import first_few
from byway.project.project import Project
from byway.store import membership
from byway.store.driver import Driver, Row
from byway.store.opening import open_driver
from byway.store.query import marks
from byway.store.store import Store

_ROWS_AT_ONCE = 250


def project_tables(driver: Driver) -> dict[str, list[str]]:
    """Each table that a project has rows in, with its other columns. The database is asked."""
    return {
        table: columns[1:]
        for table, columns in driver.columns().items()
        if columns[0] == "project" and table != "projects"
    }


def require_reachable(store: Store) -> None:
    store._driver.execute("SELECT 1")


def project_in(checkout: Project, root: str) -> str:
    """The project that a checkout with this root would be in its store, were it new there."""
    with contextlib.closing(open_driver(checkout, root)) as driver:
        return membership.project_of(driver, checkout, root, used_before=False)


def admit_to(checkout: Project, root: str) -> None:
    with contextlib.closing(open_driver(checkout, root)) as driver:
        membership.admit(driver, checkout, root, root)


def is_empty(store: Store) -> bool:
    driver = store._driver
    sql = "SELECT 1 FROM {} WHERE project = ? LIMIT 1"
    return not any(driver.execute(sql.format(t), (driver.project,)) for t in project_tables(driver))


def copy_tables(origin: Store, destination: Store) -> None:
    """Into a store that holds nothing of the project. Every row is then read back and compared."""
    source, target = origin._driver, destination._driver
    for table, columns in project_tables(source).items():
        into = f"INSERT INTO {table} (project, {', '.join(columns)}) VALUES "
        for page in _pages(source, table, columns):
            sql = into + ",".join([f"({marks(len(columns) + 1)})"] * len(page))
            target.execute(sql, [value for row in page for value in (target.project, *row)])
        pages = (_pages(driver, table, columns) for driver in (source, target))
        if any(sent != stored for sent, stored in itertools.zip_longest(*pages)):
            raise _unfaithful(f"the table {table}")


def _pages(driver: Driver, table: str, columns: list[str]) -> Iterator[list[Row]]:
    key = driver.primary_key(table)[1:]
    select = f"SELECT {', '.join(columns)} FROM {table} WHERE project = ?"
    order = f"ORDER BY {', '.join(key)} LIMIT {_ROWS_AT_ONCE}"
    page = driver.execute(f"{select} {order}", (driver.project,))
    while page:
        yield page
        last = [page[-1][columns.index(name)] for name in key]
        after = f"({', '.join(key)}) > ({marks(len(key))})"
        page = driver.execute(f"{select} AND {after} {order}", (driver.project, *last))


def merge_items(items: Iterable[tuple[Suggestion, list[AuditEntry]]], target: Store) -> None:
    """Where both stores have an item, the one whose history goes on from the other's stands."""
    diverged = []
    for record, trail in items:
        identifier = record["suggestion_id"]
        held, known = target.get(identifier), target.trail(identifier)
        if any(_event(a) != _event(b) for a, b in zip(known, trail, strict=False)):
            diverged.append(identifier)
        elif held is None or len(trail) > len(known):
            _write(target, record, trail[len(known) :])
    if diverged:
        raise Refused(
            f"Both stores changed {first_few(diverged)}. Nothing was moved.",
            "Move to an empty store, or use `byway export` and `byway import`, "
            "which keep the newer of the two.",
        )


def _write(target: Store, record: Suggestion, entries: list[AuditEntry]) -> None:
    identifier = record["suggestion_id"]
    target.save(record)
    for entry in entries:
        target.append(identifier, entry, imported=True)
    stored = target.trail(identifier)
    if target.get(identifier) != record or stored[len(stored) - len(entries) :] != entries:
        raise _unfaithful(identifier)


def _event(entry: AuditEntry) -> tuple[Any, ...]:
    return entry["timestamp"], entry["action"], entry["actor"]


def _unfaithful(what: str) -> Refused:
    return Refused(
        f"The copy of {what} differs from the original. Nothing was moved.",
        "Run `byway doctor` on both stores.",
    )
