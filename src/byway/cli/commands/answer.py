"""`byway answer`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, id_argument
from byway.inbox.review import respond


@click.command()
@id_argument
@click.argument("text", nargs=-1, required=True)
@expect_option
@json_option
def command(reference: str, text: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Answer a question, or amend an answer. TEXT may be an option's number."""
    for_each(
        [reference],
        lambda desk, found: respond.answer(
            desk, found, " ".join(text), expect=expect, numbered=True
        ),
        as_json,
    )
