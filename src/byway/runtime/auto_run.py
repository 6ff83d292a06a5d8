"""The process that runs allow-listed commands: `python -m byway.runtime.auto_run ID...`."""

import contextlib
import shutil
import sys

from byway.core.actors import SYSTEM
from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing.allow_list import allowed_arguments
from byway.inbox.running import execute, recovery
from byway.inbox.running.preview import preview
from byway.runtime.desks import open_desk


def run(desk: Desk, identifier: str) -> None:
    def decide(current: Suggestion) -> None:
        ledger.move(desk, current, "accepted", "accept", reason="It is on the allow-list.")

    with recovery.claim(desk, identifier, edits_files=False):
        shown = preview(desk, lookup.find(desk, identifier))
        shown.command = allowed_arguments(desk, shown.record)
        if shown.command and not shown.problem:
            # Without a shell, Windows finds `npm.cmd` only by its full name.
            shown.command[0] = shutil.which(shown.command[0]) or shown.command[0]
            execute.carry_out(desk, shown, decide)


if __name__ == "__main__":
    with open_desk() as opened:
        for filed in sys.argv[1:]:
            with contextlib.suppress(BywayError):
                run(opened.acting_as(SYSTEM), filed)
