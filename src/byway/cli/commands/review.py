"""`byway review`."""

from typing import Any

import click

from byway.cli.context import invocation
from byway.cli.filters import chosen_projects, filter_options
from byway.cli.listing import query_from, tell_of_expired
from byway.cli.review_loop import Walk
from byway.core.actors import require_reviewer


@click.command()
@filter_options
def command(**flags: Any) -> None:
    """Go through the pending items, one key a decision.

    Outside a project, it covers all of your projects.

    With input from a pipe, each line is a key or the text that a key asks for.
    """
    require_reviewer(invocation().starting_point().actor, "review")
    view = chosen_projects(flags)
    view.each(lambda member: tell_of_expired(member.desk))
    Walk(view, *query_from(flags)).run()
