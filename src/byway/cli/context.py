"""What commands share: the desk, `--json`, and how errors and notices are printed."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import click

from byway.core import jsontext
from byway.core.errors import BywayError, InvalidInput
from byway.core.text import printable, printable_json
from byway.inbox import event_log
from byway.inbox.desk import Desk
from byway.project.project import Project
from byway.store import notices

P = ParamSpec("P")
R = TypeVar("R")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


class Session:
    """One run of the command line. The desk opens when a command first asks for it."""

    def __init__(self) -> None:
        self._actor: str | None = None
        self._desk: Desk | None = None
        self._came_from: str | None = None

    def start(self, folder: str, actor: str | None) -> None:
        self._actor = actor
        if folder == ".":
            return
        if not os.path.isdir(folder):
            raise InvalidInput(f"There is no folder {folder}.", "Give -C a folder in the project.")
        # As with git, other paths on the command line are then relative to that folder.
        self._came_from = os.getcwd()
        os.chdir(folder)

    @property
    def desk(self) -> Desk:
        if self._desk is None:
            self._desk = Desk.open(".", self._actor)
        return self._desk

    def log_error(self, event: str, **details: Any) -> Path | None:
        return event_log.error(self._desk.project, event, **details) if self._desk else None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._desk:
            with self._desk:
                _show_notices(self._desk)
        if self._came_from:
            os.chdir(self._came_from)


def _show_notices(desk: Desk) -> None:
    folder = desk.project.store_folder
    waiting = notices.read(folder)
    for notice in waiting:
        warn(notice)
    if waiting and desk.actor.is_person:
        notices.clear(folder)
    for problem in sorted(desk.project.settings.passed_over):
        warn(f"{problem} Defaults were used.")


def session() -> Session:
    return click.get_current_context().ensure_object(Session)


def pass_desk(command: Callable[Concatenate[Desk, P], R]) -> Callable[P, R]:
    @functools.wraps(command)
    def with_desk(*args: P.args, **kwargs: P.kwargs) -> R:
        return command(session().desk, *args, **kwargs)

    return with_desk


def pass_project(command: Callable[Concatenate[Project, P], R]) -> Callable[P, R]:
    """For commands that do not use the inbox. It writes nothing."""

    @functools.wraps(command)
    def with_project(*args: P.args, **kwargs: P.kwargs) -> R:
        return command(Project.find("."), *args, **kwargs)

    return with_project


def emit_json(value: Any) -> None:
    indent = 2 if sys.stdout.isatty() else None
    click.echo(printable_json(jsontext.dumps(value, indent)))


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
