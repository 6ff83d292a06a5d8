"""`byway brief`."""

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.inbox.desk import Desk
from byway.watchdog import brief
from byway.watchdog.session_log import find_log

_NOTHING = "There is nothing to keep: no session of this worktree, and no recent decision."
session_option = click.option(
    "--session",
    default="",
    metavar="ID",
    help="A session's id, its start, or its log. [this one, else the worktree's latest]",
)


def session_brief(desk: Desk, session: str) -> brief.Brief:
    log = find_log(desk.project, session, desk.actor.session_id)
    return brief.build(desk, log.session_id, log.path)


@click.command()
@session_option
@json_option
@pass_desk
def command(desk: Desk, session: str, as_json: bool) -> None:
    """Say what to keep of a session and what to drop. No model is used."""
    found = session_brief(desk, session)
    text = found.text()
    emit(as_json, {"session_id": found.session_id or None, "text": text}, text or _NOTHING)
