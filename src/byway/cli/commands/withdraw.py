"""`byway withdraw`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import for_each, ids_argument
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option("-m", "--reason", "--notes", default="", help="Why, for the audit trail.")
@json_option
def command(references: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Take back items that you filed."""
    for_each(references, lambda desk, reference: respond.withdraw(desk, reference, reason), as_json)
