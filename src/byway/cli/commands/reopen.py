"""`byway reopen`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import for_each, ids_argument
from byway.inbox.desk import Desk
from byway.inbox.review import respond


@click.command()
@ids_argument
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], as_json: bool) -> None:
    """Make closed or deferred suggestions pending again."""
    for_each(references, lambda reference: respond.reopen(desk, reference), as_json)
