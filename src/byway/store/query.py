"""A filter on items, and the SQL condition that it stands for."""

from typing import Any, NamedTuple

from byway.core.vocabulary import PRIORITIES, Category, Priority, Status


class Query(NamedTuple):
    """An empty filter matches everything. A file may also be a folder. `limit` 0 is no limit."""

    statuses: tuple[Status, ...] = ("pending",)
    priorities: tuple[Priority, ...] = PRIORITIES
    types: tuple[Category, ...] = ()
    agents: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    text: str = ""
    limit: int = 20
    offset: int = 0


class Condition(NamedTuple):
    sql: str
    values: tuple[Any, ...]

    def also(self, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} AND {sql}", (*self.values, *values))

    def among(self, column: str, values: tuple[str, ...]) -> "Condition":
        return self.also(f"{column} IN ({marks(len(values))})", *values) if values else self


def marks(count: int) -> str:
    return ",".join("?" * count)


def column_text(text: str) -> str:
    """Text that any database can hold: PostgreSQL takes no NUL, and none takes a surrogate."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


def narrowing(project: str, query: Query) -> Condition:
    """Everything in the query but status and priority."""
    condition = Condition("project = ?", (project,)).among("type", query.types)
    condition = condition.among("agent", tuple(column_text(a.casefold()) for a in query.agents))
    for word in column_text(query.text).casefold().split():
        escaped = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        condition = condition.also("words LIKE ? ESCAPE '!'", f"%{escaped}%")
    return condition


def on_path(project: str, path: str) -> Condition:
    """Rows of `item_files` for a file, or for anything in a folder."""
    path = column_text(path).rstrip("/")
    # "0" is the character after "/".
    return Condition(
        "project = ? AND path >= ? AND path < ? AND (path = ? OR path >= ?)",
        (project, path, path + "0", path, path + "/"),
    )
