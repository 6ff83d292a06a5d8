"""`byway cleanup`."""

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.core.text import plural
from byway.inbox.admin.cleanup import clean_up
from byway.inbox.desk import Desk


@click.command()
@click.option(
    "--max-age-hours",
    type=float,
    help="Expire every undecided item this old, except a deferral that is not yet due.",
)
@json_option
@pass_desk
def command(desk: Desk, max_age_hours: float | None, as_json: bool) -> None:
    """Back up, expire old items, and score the rest by today's weights."""
    cleaned = clean_up(desk, max_age_hours)
    lines = [f"Expired {plural(cleaned['expired'], 'item')}, rescored {cleaned['rescored']}."]
    if cleaned["expired"]:
        lines += [
            "`byway list --status expired` shows them, and `byway reopen ID` brings one back."
        ]
    emit(as_json, cleaned, *lines)
