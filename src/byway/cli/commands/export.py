"""`byway export`."""

import os

import click

from byway.cli.context import emit, emit_json, json_option, pass_desk
from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.core.text import plural, printable_json
from byway.inbox.admin import export
from byway.inbox.desk import Desk


@click.command()
@click.argument("target", metavar="[PATH]", default="-")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["jsonl", "folder"], case_sensitive=False),
    help="folder writes a file an item, with index.json. [folder if PATH is one, else jsonl]",
)
@json_option
@pass_desk
def command(desk: Desk, target: str, layout: str | None, as_json: bool) -> None:
    """Write every item with its history to PATH, or to stdout."""
    if not target:
        raise InvalidInput("The path is empty.", "Name a file or a folder, or - for stdout.")
    if target != "-":
        if layout == "jsonl" and os.path.isdir(target):
            raise InvalidInput(f"{target} is a folder.", "Name a file for JSON Lines.")
        count = export.to_path(desk, f"{target}/" if layout == "folder" else target)
        said = f"Exported {plural(count, 'item')} to {target}."
        emit(as_json, {"exported": count, "path": os.path.abspath(target)}, said)
    elif layout == "folder":
        raise InvalidInput("A folder cannot go to stdout.", "Name it: byway export PATH/")
    elif as_json:
        emit_json(list(export.entries(desk)))
    else:
        for entry in export.entries(desk):
            click.echo(printable_json(jsontext.dumps(entry)))
