"""`byway undo`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.deciding import for_each, ids_argument
from byway.inbox import execution
from byway.inbox.desk import Desk


@click.command()
@ids_argument
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], as_json: bool) -> None:
    """Take applied edits back, keeping unrelated later changes."""
    for_each(references, lambda reference: execution.undo(desk, reference), as_json)
