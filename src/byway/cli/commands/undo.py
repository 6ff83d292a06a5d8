"""`byway undo`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.running import execute


@click.command()
@ids_argument
@expect_option
@json_option
def command(references: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Take applied edits back, keeping unrelated later changes."""
    for_each(
        references, lambda desk, reference: execute.undo(desk, reference, expect=expect), as_json
    )
