"""What commands share: the desk, `--json`, and how errors and notices are printed."""

import functools
import os
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

import click

from byway.cli.invocation import Invocation
from byway.cli.invocation import emit_json as emit_json
from byway.core.errors import BywayError
from byway.core.text import printable
from byway.inbox.desk import Desk
from byway.project.project import Project

P = ParamSpec("P")
R = TypeVar("R")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def pass_desk(command: Callable[Concatenate[Desk, P], R]) -> Callable[P, R]:
    @functools.wraps(command)
    def with_desk(*args: P.args, **kwargs: P.kwargs) -> R:
        return command(invocation().desk(), *args, **kwargs)

    return with_desk


def pass_quick_desk(command: Callable[Concatenate[Desk, P], R]) -> Callable[P, R]:
    """For commands that an agent waits on. Slow upkeep is left for another."""

    @functools.wraps(command)
    def with_desk(*args: P.args, **kwargs: P.kwargs) -> R:
        return command(invocation().desk(quick=True), *args, **kwargs)

    return with_desk


def pass_project(command: Callable[Concatenate[Project, P], R]) -> Callable[P, R]:
    """For commands that do not use the inbox. It writes nothing."""

    @functools.wraps(command)
    def with_project(*args: P.args, **kwargs: P.kwargs) -> R:
        return command(Project.find("."), *args, **kwargs)

    return with_project


def warn(message: str) -> None:
    click.echo(
        f"{click.style('Note:', fg='yellow')} {printable(message)}", err=True, color=colour()
    )


def report_error(error: BywayError) -> None:
    label = click.style("Error:", fg="red", bold=True)
    click.echo(f"{label} {printable(str(error))}", err=True, color=colour())


def colour() -> bool | None:
    """For `click.echo`: None leaves it to whether the stream is a terminal."""
    return False if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" else None
