"""`byway revise`."""

import click

from byway.building.do import again_if_built
from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, id_argument
from byway.inbox.review import revise


@click.command()
@id_argument
@click.argument("text", nargs=-1, required=True)
@expect_option
@json_option
def command(reference: str, text: tuple[str, ...], expect: str | None, as_json: bool) -> None:
    """Send an item back to its author, saying what to change.

    It stays open, and the next version takes its place. `byway reopen` takes the request back.
    A change that `byway do` made is built again, in the background.
    """
    for_each(
        [reference],
        lambda desk, found: again_if_built(
            desk, revise.request(desk, found, " ".join(text), expect=expect)
        ),
        as_json,
    )
