"""`byway reopen`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.review import respond


@click.command()
@ids_argument
@expect_option
@json_option
def command(references: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Make closed or snoozed items pending again.

    This also takes back an answer, or an acceptance that has run nothing.
    """
    for_each(
        references, lambda desk, reference: respond.reopen(desk, reference, expect=expect), as_json
    )
