"""`byway review`."""

from typing import Any

import click

from byway.cli.context import pass_desk
from byway.cli.expired import tell_of_expired
from byway.cli.filters import filter_options, query_from
from byway.cli.review_loop import Walk
from byway.core.actors import require_reviewer
from byway.inbox.desk import Desk


@click.command()
@filter_options
@pass_desk
def command(desk: Desk, /, **flags: Any) -> None:
    """Go through the pending suggestions, one key a decision.

    With input from a pipe, each line is a key or the text that a key asks for.
    """
    require_reviewer(desk.actor, "review")
    tell_of_expired(desk)
    Walk(desk, query_from(desk, flags)).run()
