"""`byway defer`."""

import contextlib
import time

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.cli.messages import warn
from byway.core.clock import parse_when
from byway.core.errors import InvalidInput
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option("--until", metavar="WHEN", help="A date, or a span such as 4h, 3d or 2w. [1d]")
@click.option("--notes", "--reason", default="", help="A note for the audit trail.")
@expect_option
@json_option
def command(
    references: tuple[str, ...],
    until: str | None,
    notes: str,
    expect: str | None,
    as_json: bool,
) -> None:
    """Snooze items until later. Also `byway snooze`.

    The time may also come last: byway snooze ID 3d
    """
    for words in (2, 1):
        if until is None and len(references) > words:
            with contextlib.suppress(InvalidInput):
                parse_when(spoken := " ".join(references[-words:]), time.time())
                references, until = references[:-words], spoken

    def defer(desk: Desk, reference: str) -> Suggestion:
        record = respond.defer(desk, reference, until, notes, expect=expect)
        if mutes.next_snooze_mutes(desk, record):
            warn(f"{record['suggestion_id']}: {mutes.LAST_SNOOZE}")
        return record

    for_each(references, defer, as_json)
