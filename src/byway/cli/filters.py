"""The flags that narrow the inbox, shared by `list` and `review`."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from byway.inbox import queries
from byway.inbox.desk import Desk
from byway.store.query import Query

Command = TypeVar("Command", bound=Callable[..., Any])

_FILTERS = {
    "priority": "P0 to P3.",
    "type": "Categories, such as security.",
    "agent": "Authors.",
    "file": "Files or folders that the items concern.",
}


def filter_options(command: Command) -> Command:
    command = click.option("--search", default="", metavar="WORDS", help="Words they hold.")(
        command
    )
    command = click.option("--changed", is_flag=True, help="Those on files in your diff.")(command)
    for flag, text in reversed(_FILTERS.items()):
        command = click.option(f"--{flag}", multiple=True, metavar="LIST", help=text)(command)
    return command


def query_from(desk: Desk, flags: dict[str, Any], **rest: Any) -> Query:
    query = queries.build_query(
        priority=flags["priority"],
        type=flags["type"],
        agent=flags["agent"],
        files=_paths(desk, flags["file"]),
        text=flags["search"],
        **rest,
    )
    return _within_diff(desk, query) if flags["changed"] else query


def _within_diff(desk: Desk, query: Query) -> Query:
    from byway.inbox.changes import changed_files

    chosen = tuple(f"{path.rstrip('/')}/" for path in query.files) or ""
    files = tuple(path for path in changed_files(desk.project) if f"{path}/".startswith(chosen))
    # With no files the query would match everything.
    return query._replace(files=files) if files else query._replace(priorities=())


def _paths(desk: Desk, typed: tuple[str, ...]) -> list[str]:
    """Each path as seen from here and from the root. A name may itself hold a comma."""
    if not typed:
        return []
    from byway.inbox.intake import relative_path

    names = [*typed, *queries.split_list(typed)]
    spellings = [spelled for name in names for spelled in (name, os.path.abspath(name))]
    return list(dict.fromkeys(relative_path(desk.project, spelled) for spelled in spellings))
