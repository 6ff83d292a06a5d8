"""The flags that describe a suggestion, shared by `add` and `modify`, and a filing's reply."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from byway.cli.adding import FLAGS, describe, note_if_spooled
from byway.cli.context import colour

if TYPE_CHECKING:
    from byway.core.record import Filed

Command = TypeVar("Command", bound=Callable[..., Any])


def field_options(command: Command) -> Command:
    options = [click.option(f"--{flag}", help=text) for flag, (_, text) in FLAGS.items()]
    options += [
        click.option("--file", "files", multiple=True, metavar="PATH", help="A file it concerns."),
        click.option("--old", help="Text in the file to replace. Goes with --new."),
        click.option("--new", help="What to put in its place."),
        click.option("--patch", metavar="FILE", help="A unified diff to apply, or - for stdin."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def print_filed(filed: list[Filed]) -> None:
    if filed:
        click.echo(describe(filed, click.style), color=colour())
    note_if_spooled(filed)
