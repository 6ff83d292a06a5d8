"""`byway undo`."""

import click

from byway.cli.context import invocation, json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.publishing.undo import latest_first, undo


@click.command()
@ids_argument
@expect_option
@json_option
def command(references: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Take applied edits back, keeping unrelated later changes.

    A commit or a branch goes too, if it was not pushed and has nothing on top.
    """
    ordered = latest_first(invocation().desk_of, references)
    for_each(ordered, lambda desk, reference: undo(desk, reference, expect=expect), as_json)
