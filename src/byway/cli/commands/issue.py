"""`byway issue`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.cli.publishing import publish_if_approved
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.running.execute import Approval


@click.command()
@ids_argument
@click.option(
    "--notes", default="", help="A note for the agent and the audit trail. It stays here."
)
@click.option("-y", "--yes", is_flag=True, help="Send it without asking, unless it is private.")
@expect_option
@json_option
def command(
    references: tuple[str, ...],
    notes: str,
    yes: bool,
    expect: str | None,
    as_json: bool,
) -> None:
    """Turn items into GitHub issues, and close them here with the link.

    It shows what would leave this machine, and asks first. It needs GitHub's `gh`.
    """

    def send(desk: Desk, reference: str) -> Suggestion:
        return publish_if_approved(desk, [reference], "issue", Approval(yes, expect), notes=notes)[
            0
        ]

    for_each(references, send, as_json)
