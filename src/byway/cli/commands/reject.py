"""`byway reject`."""

import click

from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.inbox.desk import Desk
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
@pass_desk
def command(
    desk: Desk, references: tuple[str, ...], reason: str, expect: str | None, as_json: bool
) -> None:
    """Turn suggestions down. The same one is not filed again."""
    for_each(
        references,
        lambda reference: respond.reject(desk, reference, reason, expect=expect),
        as_json,
    )
