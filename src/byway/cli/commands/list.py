"""`byway list`."""

from typing import Any

import click

from byway.cli.context import invocation, json_option
from byway.cli.filters import filter_options
from byway.cli.listing import LIMIT, show_list


@click.command()
@click.option("--status", multiple=True, metavar="LIST", help="Statuses, open or all. [pending]")
@filter_options
@click.option("--limit", default=LIMIT, show_default=True, help="0 is no limit.")
@click.option("--offset", default=0, help="How many to skip.")
@json_option
def command(**flags: Any) -> None:
    """Show the inbox, best first. Filters take comma lists.

    Outside a project, it shows all of your projects.
    """
    show_list(invocation(), flags)
