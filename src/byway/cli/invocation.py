"""One run of the command line, and where its errors become messages. It loads without click."""

import contextlib
import io
import os
import sys
from typing import Any

from byway.core import jsontext
from byway.core.errors import BywayError, InvalidInput, from_system
from byway.core.text import printable_json
from byway.inbox import event_log, lookup
from byway.inbox.desk import Desk
from byway.runtime import upkeep
from byway.runtime.desks import open_desk
from byway.store.local import notices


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
        self._desk: Desk | None = None
        self._open = contextlib.ExitStack()

    def start(self, folder: str, actor: str | None) -> None:
        self._actor = actor
        if folder == ".":
            return
        if not os.path.isdir(folder):
            raise InvalidInput(f"There is no folder {folder}.", "Give -C a folder in the project.")
        # As with git, other paths on the command line are then relative to that folder.
        self._open.enter_context(contextlib.chdir(folder))

    def desk(self, *, quick: bool = False) -> Desk:
        if self._desk is None:
            self._desk = self._open.enter_context(open_desk(".", self._actor))
            self._open.callback(_show_notices, self._desk)
            self._open.enter_context(upkeep.around(self._desk, quick=quick))
        return self._desk

    def report(self, error: Exception) -> int:
        """Print any error as a cause and a remedy, and return the exit status."""
        from byway.cli.messages import report_error

        known = error if isinstance(error, BywayError) else _explained(self._desk, error)
        report_error(known)
        return known.exit_code

    def __enter__(self) -> "Invocation":
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()


def _show_notices(desk: Desk) -> None:
    folder = desk.project.store_folder
    waiting = lookup.store_notices(desk)
    for notice in waiting:
        note(notice)
    if waiting and desk.actor.is_person:
        notices.clear(folder)
    for problem in sorted(desk.project.settings.passed_over):
        note(f"{problem} It was passed over.")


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
