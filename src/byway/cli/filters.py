"""The flags that narrow the inbox, shared by `list` and `review`."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from byway.inbox.desk import Desk
from byway.inbox.review import filters
from byway.store.query import Query

Command = TypeVar("Command", bound=Callable[..., Any])

_FILTERS = {
    "priority": "P0 to P3.",
    "type": "Categories, such as security.",
    "agent": "Authors.",
    "file": "Files or folders that the items concern.",
}


def filter_options(command: Command) -> Command:
    search = click.option("--search", default="", metavar="WORDS", help="Words they hold.")
    changed = click.option("--changed", is_flag=True, help="Those on files in your diff.")
    command = changed(search(command))
    for flag, text in reversed(_FILTERS.items()):
        command = click.option(f"--{flag}", multiple=True, metavar="LIST", help=text)(command)
    return command


def query_from(desk: Desk, flags: dict[str, Any], **rest: Any) -> Query:
    query = filters.build_query(
        priority=flags["priority"],
        type=flags["type"],
        agent=flags["agent"],
        files=_paths(desk, flags["file"]),
        text=flags["search"],
        **rest,
    )
    return filters.within_diff(desk.project, query) if flags["changed"] else query


def _paths(desk: Desk, typed: tuple[str, ...]) -> list[str]:
    """Each path as seen from the root, and from here."""
    names = [*typed, *filters.split_list(typed)]
    return filters.paths_from(desk.project, [*names, *map(os.path.abspath, names)]) if typed else []
