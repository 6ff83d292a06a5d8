"""The flags that narrow the inbox, shared by `list` and `review`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from byway.cli.context import invocation
from byway.inbox.review import filters
from byway.inbox.review.overview import Overview

Command = TypeVar("Command", bound=Callable[..., Any])

_FILTERS = {
    "priority": "P0 to P3.",
    "type": "Categories, such as security.",
    "agent": "Authors.",
    "file": "Files or folders that the items concern.",
}


def project_options(command: Command) -> Command:
    """They give `everything` and `projects`, which `chosen_projects` takes."""
    named = click.option(
        "--project", "projects", multiple=True, metavar="LIST", help="Only these projects."
    )
    every = click.option("--all", "everything", is_flag=True, help="All of your projects.")
    return every(named(command))


def chosen_projects(flags: dict[str, Any]) -> Overview:
    return invocation().overview(flags["everything"], filters.split_list(flags["projects"]))


def filter_options(command: Command) -> Command:
    search = click.option("--search", default="", metavar="WORDS", help="Words they hold.")
    changed = click.option("--changed", is_flag=True, help="Those on files in your diff.")
    command = changed(search(command))
    for flag, text in reversed(_FILTERS.items()):
        command = click.option(f"--{flag}", multiple=True, metavar="LIST", help=text)(command)
    return project_options(command)
