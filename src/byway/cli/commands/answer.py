"""`byway answer`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import expect_option, for_each, id_argument
from byway.inbox.desk import Desk
from byway.inbox.review import respond


@click.command()
@id_argument
@click.argument("text", nargs=-1, required=True)
@expect_option
@json_option
@pass_desk
def command(
    desk: Desk, reference: str, text: tuple[str, ...], expect: str | None, as_json: bool
) -> None:
    """Answer a question, or amend an answer. TEXT may be an option's number."""
    for_each(
        [reference],
        lambda found: respond.answer(desk, found, " ".join(text), expect=expect, numbered=True),
        as_json,
    )
