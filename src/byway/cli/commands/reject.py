"""`byway reject`."""

import click

from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.review import respond


@click.command()
@ids_argument
@click.option(
    "-m",
    "--reason",
    "--notes",
    default="",
    help="Why. The agent is told, now and if it tries again.",
)
@expect_option
@json_option
def command(references: tuple[str, ...], reason: str, expect: str | None, as_json: bool) -> None:
    """Turn items down. The same one is not filed again."""
    for_each(
        references,
        lambda desk, reference: respond.reject(desk, reference, reason, expect=expect),
        as_json,
    )
