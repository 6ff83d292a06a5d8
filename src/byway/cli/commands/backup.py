"""`byway backup`."""

from pathlib import Path

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.inbox.admin import backup
from byway.inbox.desk import Desk


@click.command()
@click.argument("target", metavar="[FILE]", required=False, type=click.Path(path_type=Path))
@json_option
@pass_desk
def command(desk: Desk, target: Path | None, as_json: bool) -> None:
    """Copy the store, to FILE or among the backups that are kept for seven days."""
    saved = backup.back_up(desk, target).absolute()
    emit(as_json, {"path": str(saved)}, f"Backed up to {saved}")
