"""What commands share: the desk and `--json`."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

import click

from byway.cli.invocation import Invocation
from byway.cli.invocation import emit_json as emit_json
from byway.inbox.desk import Desk
from byway.project.project import Project

P = ParamSpec("P")
R = TypeVar("R")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def emit(as_json: bool, value: object, *lines: str) -> None:
    """A command's result: `value` for a program, or else `lines` for a person."""
    if as_json:
        emit_json(value)
    else:
        click.echo("\n".join(lines))


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def pass_desk(command: Callable[Concatenate[Desk, P], R]) -> Callable[P, R]:
    """A command that takes one id, as `reference`, gets the desk of that item's project."""

    @functools.wraps(command)
    def with_desk(*args: P.args, **kwargs: P.kwargs) -> R:
        item, run = kwargs.get("reference"), invocation()
        return command(run.desk_of(item) if isinstance(item, str) else run.desk(), *args, **kwargs)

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
