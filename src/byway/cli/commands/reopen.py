"""`byway reopen`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.deciding import for_each, ids_argument
from byway.inbox import review
from byway.inbox.desk import Desk


@click.command()
@ids_argument
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], as_json: bool) -> None:
    """Make closed or deferred suggestions pending again."""
    for_each(references, lambda reference: review.reopen(desk, reference), as_json)
