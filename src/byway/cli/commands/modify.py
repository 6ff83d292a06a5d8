"""`byway modify`."""

import os
from typing import Any

import click

from byway.cli import editor
from byway.cli.adding import fields_from, read_input
from byway.cli.console import is_interactive
from byway.cli.context import invocation, json_option
from byway.cli.field_options import field_options
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.review import modify


@click.command()
@ids_argument
@field_options
@click.option("--priority", metavar="LEVEL", help="P0 to P3.")
@click.option("--assign", metavar="AGENT", help="Who should take it up.")
@click.option("--from", "source", metavar="FILE", help="JSON fields to merge in, or - for stdin.")
@expect_option
@json_option
def command(
    references: tuple[str, ...],
    priority: str | None,
    assign: str | None,
    source: str | None,
    expect: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Change items. With no flags, open each in $EDITOR."""
    changes = jsontext.loads(read_input(source), source) if source else {}
    if not isinstance(changes, dict):
        raise InvalidInput(f"{source} is not a JSON object.", "Give the fields to change.")
    if priority is not None:
        changes["priority"] = priority

    def change(desk: Desk, reference: str) -> Suggestion:
        merged = dict(changes)
        for name, value in fields_from(desk.project, flags).items():
            section = merged.get(name)
            both = isinstance(section, dict) and isinstance(value, dict)
            merged[name] = section | value if both else value
        return modify.modify(desk, reference, merged, assign, expect=expect)

    flagged = fields_from(invocation().starting_point().project, flags)
    if changes or flagged or source or assign is not None:
        for_each(references, change, as_json)
    elif is_interactive() or os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        for_each(references, lambda desk, found: editor.edit(desk, found, expect), as_json)
    else:
        raise InvalidInput("No change was given.", "Give a flag such as --title, or set $EDITOR.")
