"""`byway add`."""

from typing import Any

import click

from byway.cli.adding import add
from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.drafting import field_options, print_filed
from byway.inbox.desk import Desk


@click.command()
@click.argument("source", metavar="[FILE|-]", required=False)
@field_options
@click.option("--key", help="A stable key: filing under it again updates this item.")
@click.option("--what-changed", help="New evidence, to refile something that was declined.")
@json_option
@pass_desk
def command(
    desk: Desk,
    /,
    source: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """File a suggestion, from flags or from JSON.

    The JSON is an object, an array or one object a line. A batch is filed whole or not at all.

    \b
      byway add --title "Drop the unused import" --description "os is never used." \\
        --file app.py --old $'import os\\n' --new ''
    """
    filed, is_batch = add(desk, source, flags)
    if as_json:
        emit_json(filed if is_batch else filed[0])
    else:
        print_filed(filed)
