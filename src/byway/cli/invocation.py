"""One run of the command line, and where its errors become messages. It loads without click."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from byway.core import jsontext
from byway.core.errors import BywayError, InvalidInput, NotFound, from_system
from byway.core.items import ID_PREFIX
from byway.core.text import printable_json
from byway.inbox import event_log, lookup
from byway.inbox.desk import Desk
from byway.project import register
from byway.runtime import reach, upkeep
from byway.runtime.desks import open_desk
from byway.store.local import notices

if TYPE_CHECKING:
    from byway.core.record import ProjectLabel
    from byway.inbox.review.overview import Overview
    from byway.runtime.projects import Projects


def prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Programs that read a pipe expect UTF-8, whatever the locale says.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def emit_json(value: Any) -> None:
    print(printable_json(jsontext.dumps(value, 2 if sys.stdout.isatty() else None)), flush=True)


class Invocation:
    """One run of the command line. The desk opens when a command first asks for it."""

    def __init__(self) -> None:
        self._actor: str | None = None
        self._start: Desk | None = None
        self._desk: Desk | None = None
        self._elsewhere: dict[str, Desk] = {}
        self._labels: dict[Desk, ProjectLabel] = {}
        self._open = contextlib.ExitStack()

    def start(self, folder: str, actor: str | None) -> None:
        self._actor = actor
        if folder == ".":
            return
        if not os.path.isdir(folder):
            raise InvalidInput(f"There is no folder {folder}.", "Give -C a folder in the project.")
        # As with git, other paths on the command line are then relative to that folder.
        self._open.enter_context(contextlib.chdir(folder))

    def starting_point(self) -> Desk:
        """Where the command runs and who runs it. Its store has not been asked anything."""
        if self._start is None:
            self._start = self._open.enter_context(open_desk(".", self._actor))
        return self._start

    def desk(self, *, quick: bool = False) -> Desk:
        if self._desk is None:
            self._desk = self.starting_point()
            self._open.callback(_show_notices, self._desk)
            self._open.enter_context(upkeep.around(self._desk, quick=quick))
        return self._desk

    def projects(self, names: Sequence[str] = ()) -> Projects:
        from byway.runtime.pool import DeskPool
        from byway.runtime.projects import Projects

        pool = self._open.enter_context(contextlib.closing(DeskPool()))
        return Projects(self.starting_point().project, pool, names)

    def covers_several(self, everything: bool, names: Sequence[str]) -> bool:
        start = self.starting_point()
        if everything or names:
            reach.require_sees_all(start.actor)
            upkeep.make_known(start)
            return True
        return reach.means_all(start.project, start.actor)

    def overview(self, everything: bool, names: Sequence[str]) -> Overview:
        """The projects named, or all of them, or just this one."""
        from byway.inbox.review.overview import Overview

        if not self.covers_several(everything, names):
            return Overview.of(self.desk())
        view = self._open.enter_context(self.projects(names).overview(self.starting_point().actor))
        self._open.callback(_show_troubles, view)
        return view

    def desk_of(self, reference: str) -> Desk:
        """The desk of the project that holds an item. This project is looked in first."""
        start = self.starting_point()
        # With BYWAY_STORE set, a folder that is no project may not even have a store to ask.
        passing = register.is_outside(start.project) and reach.may_reach(start.project, start.actor)
        if not passing and reach.settles(self.desk(), reference):
            return self.desk()
        projects = self.projects()
        if (entry := projects.other_holder(start, reference)) is None:
            return self.desk()
        if entry.id not in self._elsewhere:
            desk = self._open.enter_context(projects.desk(entry, start.actor))
            self._open.callback(_show_notices, desk, f"{entry.name}: ")
            self._elsewhere[entry.id] = self._open.enter_context(upkeep.around(desk))
            self._labels[desk] = {"name": entry.name, "root": str(desk.project.root)}
        return self._elsewhere[entry.id]

    def desk_if_id(self, word: str, *, quick: bool = False) -> Desk:
        """For a word that may also be a key or an atom's text, which belong to this project."""
        self.desk(quick=quick)
        if word.lower().startswith(ID_PREFIX) or register.is_outside(self.desk().project):
            with contextlib.suppress(NotFound):
                return self.desk_of(word)
        return self.desk()

    def label_of(self, desk: Desk) -> ProjectLabel | None:
        """The project that `desk_of` went to, if it is not this one."""
        return self._labels.get(desk)

    def report(self, error: Exception) -> int:
        """Print any error as a cause and a remedy, and return the exit status."""
        from byway.cli.messages import report_error

        known = error if isinstance(error, BywayError) else _explained(self._start, error)
        report_error(known)
        return known.exit_code

    def __enter__(self) -> Invocation:
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()


def _show_troubles(view: Overview) -> None:
    view.each(lambda member: _show_notices(member.desk, f"{member.name}: "))
    for trouble in view.troubles:
        note(str(trouble))


def _show_notices(desk: Desk, prefix: str = "") -> None:
    folder = desk.project.store_folder
    waiting = lookup.store_notices(desk)
    for notice in waiting:
        note(prefix + notice)
    if waiting and desk.actor.is_person:
        notices.clear(folder)
    for problem in sorted(desk.project.settings.passed_over):
        note(f"{prefix}{problem} It was passed over.")


def note(message: str) -> None:
    from byway.cli.messages import warn

    warn(message)


def _explained(desk: Desk | None, error: Exception) -> BywayError:
    import traceback

    trace = traceback.format_exc()
    log = event_log.error(desk.project, "crash", traceback=trace) if desk else None
    if isinstance(error, OSError) and error.strerror:
        return from_system(error)
    details = f"The details are in {log}." if log else trace
    return BywayError(f"Byway hit a fault of its own: {error!r}.", details)
