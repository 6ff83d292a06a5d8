"""`byway add`."""

from typing import Any

import click

from byway.cli.adding import add
from byway.cli.context import json_option, pass_quick_desk
from byway.cli.field_options import field_options
from byway.inbox.desk import Desk


@click.command()
@click.argument("source", metavar="[FILE|-]", required=False)
@field_options
@click.option("--key", help="A stable key: filing under it again updates this item.")
@click.option("--what-changed", help="What is new, in a revision or in something once declined.")
@click.option("--revises", metavar="ID", help="Your open item, whose content this replaces.")
@json_option
@pass_quick_desk
def command(desk: Desk, /, source: str | None, as_json: bool, **flags: Any) -> None:
    """File an item, from flags or from JSON.

    The JSON is an object, an array or one object a line. A batch is filed whole or not at all.

    \b
      byway add --title "Drop the unused import" --description "os is never used." \\
        --file app.py --old $'import os\\n' --new ''
    """
    add(desk, source, flags, as_json=as_json)
