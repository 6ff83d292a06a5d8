"""Runs allow-listed commands unasked, in a process of their own so that filing does not wait."""

import contextlib
import shutil
import sys

from byway.actions.commands import split
from byway.core.actors import SYSTEM
from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.inbox import execution, ledger, queries, runs
from byway.inbox.desk import Desk
from byway.inbox.preview import preview
from byway.project import background
from byway.project.options.execution import AUTO, AUTO_COMMANDS


def allowed_arguments(desk: Desk, record: Suggestion) -> list[str] | None:
    """The arguments to run with no shell, if the item may run unasked."""
    action, settings = record["action"], desk.project.settings
    if not (
        settings.get_or_default(AUTO)
        and (record["status"], record["priority"]) == ("pending", "P3")
        and record["impact"].get("risk_level") == "low"
        and action.get("type") == "run-command"
        and action.get("auto_executable")
    ):
        return None
    arguments = split(action["command"])
    return arguments if arguments in map(split, settings.get_or_default(AUTO_COMMANDS)) else None


def start(desk: Desk, records: list[Suggestion]) -> None:
    if ids := [record["suggestion_id"] for record in records if allowed_arguments(desk, record)]:
        background.start(__name__, ids, desk.project.root)


def run(desk: Desk, identifier: str) -> None:
    def decide(current: Suggestion) -> None:
        ledger.move(desk, current, "accepted", "accept", reason="It is on the allow-list.")

    with runs.claim(desk, identifier, edits_files=False):
        shown = preview(desk, queries.find(desk, identifier))
        shown.command = allowed_arguments(desk, shown.record)
        if shown.command and not shown.problem:
            # Without a shell, Windows finds `npm.cmd` only by its full name.
            shown.command[0] = shutil.which(shown.command[0]) or shown.command[0]
            execution.carry_out(desk, shown, decide)


if __name__ == "__main__":
    with Desk.open() as opened:
        for filed in sys.argv[1:]:
            with contextlib.suppress(BywayError):
                run(opened.acting_as(SYSTEM), filed)
