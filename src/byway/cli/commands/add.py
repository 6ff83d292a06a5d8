"""`byway add`."""

import sys
from typing import Any

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.drafting import field_options, fields_from, print_filed, read_input
from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.inbox import filing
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
    key: str | None,
    what_changed: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """File a suggestion, from flags or from JSON.

    The JSON is an object, an array or one object a line. A batch is filed whole or not at all.

    \b
      byway add --title "Drop the unused import" --description "os is never used." \\
        --file app.py --old $'import os\\n' --new ''
    """
    draft = fields_from(desk.project, flags)
    if key is not None:
        draft["snooze_key"] = key
    if what_changed is not None:
        draft["metadata"] = {"what_changed": what_changed}
    if draft and source:
        raise InvalidInput("Both JSON and flags were given.", "Describe the suggestion one way.")
    drafts, is_batch = ([draft], False) if draft else _read_drafts(source)
    filed = filing.file(desk, drafts)
    if as_json:
        emit_json(filed if is_batch else filed[0])
    else:
        print_filed(filed)


def _read_drafts(source: str | None) -> tuple[list[Any], bool]:
    values = []
    if source or not sys.stdin.isatty():
        name = "The input" if source in (None, "-") else str(source)
        values = jsontext.load_all(read_input(source or "-"), name)
    if not values:
        raise InvalidInput(
            "There is nothing to file.",
            "Give --title and --description, or JSON in a file or pipe.",
        )
    drafts = [
        draft for value in values for draft in (value if isinstance(value, list) else [value])
    ]
    return drafts, len(values) > 1 or isinstance(values[0], list)
