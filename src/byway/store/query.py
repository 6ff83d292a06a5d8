"""A filter on items, and the SQL condition that it stands for."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from byway.core import items
from byway.core.errors import InvalidInput
from byway.core.vocabulary import PRIORITIES, Category, Priority, Status

if TYPE_CHECKING:
    from byway.core.record import Suggestion

T = TypeVar("T")
PAGE = 500  # rows to a statement: SQLite takes 32,766 values, and PostgreSQL 65,535
LONGEST_WORD = 1000  # LIKE takes quadratic time, and SQLite refuses a long pattern


class Ahead(NamedTuple):
    """What leads its level: P0 items of these types, then the questions of these sessions."""

    types: tuple[Category, ...] = ()
    askers: tuple[str, ...] = ()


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
    ahead: Ahead = Ahead()


class Condition(NamedTuple):
    sql: str
    values: tuple[Any, ...]

    def also(self, sql: str, *values: Any) -> "Condition":
        return Condition(f"{self.sql} AND {sql}", (*self.values, *values))

    def among(self, column: str, values: tuple[str, ...]) -> "Condition":
        return self.also(f"{column} IN ({marks(len(values))})", *values) if values else self


def marks(count: int) -> str:
    return ",".join("?" * count)


def pages(values: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(values)
    while page := list(islice(rest, PAGE)):
        yield page


def column_text(text: str) -> str:
    """Text that any database can hold: PostgreSQL takes no NUL, and none takes a surrogate."""
    return (text if text.isascii() else text.encode("utf-8", "replace").decode()).replace("\0", " ")


def searchable(record: "Suggestion") -> str:
    """The text in which a search looks for its words."""
    action, response = record["action"], record.get("user_response", {})
    texts = [record["title"], record["description"], *items.files(record)]
    texts += [action.get("command", ""), action.get("question", ""), action.get("assumption", "")]
    texts += [response.get("notes", ""), response.get("answer", "")]
    texts.append(record.get("rationale", {}).get("why", ""))
    return column_text(" ".join(filter(None, texts)).casefold())


def narrowing(project: str, query: Query) -> Condition:
    """Everything in the query but status and priority."""
    condition = Condition("project = ?", (project,)).among("type", query.types)
    condition = condition.among("agent", tuple(column_text(a.casefold()) for a in query.agents))
    for word in column_text(query.text).casefold().split():
        if len(word) > LONGEST_WORD:
            raise InvalidInput(
                f"A word of the search is longer than {LONGEST_WORD:,} characters.", "Shorten it."
            )
        escaped = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        id_start = f"{items.ID_PREFIX}{escaped.removeprefix(items.ID_PREFIX)}%"
        sql = "(words LIKE ? ESCAPE '!' OR id LIKE ? ESCAPE '!')"
        condition = condition.also(sql, f"%{escaped}%", id_start)
    return condition


def on_path(project: str, path: str) -> Condition:
    """Rows of `item_files` for a file, or for anything in a folder."""
    path = column_text(path).rstrip("/")
    # "0" is the character after "/".
    return Condition(
        "project = ? AND path >= ? AND path < ? AND (path = ? OR path >= ?)",
        (project, path, path + "0", path, path + "/"),
    )
