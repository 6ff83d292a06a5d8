"""`byway done`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option("--notes", default="", help="What was done.")
@expect_option
@json_option
def command(references: tuple[str, ...], notes: str, expect: str | None, as_json: bool) -> None:
    """Report that accepted work is finished."""
    for_each(
        references,
        lambda desk, reference: respond.done(desk, reference, notes, expect=expect),
        as_json,
    )
