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
    for flag, text in reversed(_FILTERS.items()):
        command = click.option(f"--{flag}", multiple=True, metavar="LIST", help=text)(command)
    return command


def query_from(desk: Desk, flags: dict[str, Any], **rest: Any) -> Query:
    return queries.build_query(
        priority=flags["priority"],
        type=flags["type"],
        agent=flags["agent"],
        files=_paths(desk, flags["file"]),
        text=flags["search"],
        **rest,
    )


def _paths(desk: Desk, typed: tuple[str, ...]) -> list[str]:
    """Each path as seen from here and from the root. A name may itself hold a comma."""
    if not typed:
        return []
    from byway.inbox.intake import relative_path

    names = [*typed, *queries.split_list(typed)]
    spellings = [spelled for name in names for spelled in (name, os.path.abspath(name))]
    return list(dict.fromkeys(relative_path(desk.project, spelled) for spelled in spellings))
