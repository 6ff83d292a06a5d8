"""`byway done`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import for_each, ids_argument
from byway.inbox.desk import Desk
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option("--notes", default="", help="What was done.")
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], notes: str, as_json: bool) -> None:
    """Report that accepted work is finished."""
    for_each(references, lambda reference: respond.done(desk, reference, notes), as_json)
