"""`byway migrate`."""

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.cli.messages import warn
from byway.core.text import plural, printable
from byway.inbox.admin import migrate
from byway.inbox.desk import Desk


@click.command()
@click.option(
    "--to",
    "location",
    required=True,
    metavar="URL",
    help="A postgresql:// URL, a folder, or `local` for the project's own store.",
)
@click.option(
    "--join", is_flag=True, help="Enter the inbox of the repository that this one is a fork of."
)
@json_option
@pass_desk
def command(desk: Desk, location: str, join: bool, as_json: bool) -> None:
    """Move this project's inbox to another store, with its history, and verify the copy.

    This checkout uses the new store from then on. The old one is kept.
    """
    moved = migrate.migrate(desk, location, join=join)
    verb = "Merged" if moved["merged"] else "Moved"
    what = f"{plural(moved['items'], 'item')} and {plural(moved['audit_entries'], 'change')}"
    lines = [printable(f"{verb} {what} into {moved['target']}, and verified them.")]
    if moved["private"]:
        lines.append(f"Private, and kept on this machine: {moved['private']:,}.")
    emit(as_json, moved, *lines, "Restart any agent session that is running in this checkout.")
    if desk.project.environ.get("BYWAY_STORE", "").strip():
        warn("BYWAY_STORE still names the old store. Change it, or unset it.")
