"""`byway restore`."""

from pathlib import Path

import click

from byway.cli.console import confirm, is_interactive
from byway.cli.context import emit, json_option, pass_desk
from byway.core.errors import Refused
from byway.core.text import printable
from byway.inbox.admin import backup
from byway.inbox.desk import Desk


@click.command()
@click.argument("source", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@json_option
@pass_desk
def command(desk: Desk, source: Path | None, yes: bool, as_json: bool) -> None:
    """Replace the store with a backup, by default the newest.

    What it replaces is kept beside the store as replaced-TIME.db, which can be restored in turn.
    In a new clone it brings back the inbox of an earlier one. FILE may also be a .byway folder,
    whose items are added as proposals.
    """
    if is_interactive() and not yes and not confirm("Replace the inbox with the backup?"):
        raise Refused("Not confirmed, so nothing was done.")
    used = backup.restore(desk, source).absolute()
    kept = desk.project.store_folder / "replaced-TIME.db"
    restored = f"Restored {used}\nTo go back, restore the newest {kept}"
    said = f"Added the items in {used}" if used.is_dir() else restored
    emit(as_json, {"path": str(used)}, printable(said))
