"""The flags that describe a suggestion, shared by `add` and `modify`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from byway.cli.adding import FLAGS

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
