"""`byway withdraw`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import for_each, ids_argument
from byway.inbox.desk import Desk
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option("-m", "--reason", "--notes", default="", help="Why, for the audit trail.")
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Take back suggestions that you filed."""
    for_each(references, lambda reference: respond.withdraw(desk, reference, reason), as_json)
