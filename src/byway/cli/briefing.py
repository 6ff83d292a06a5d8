"""What `byway brief` and `byway handoff` share."""

import click

from byway.inbox.desk import Desk
from byway.watchdog import brief
from byway.watchdog.session_log import find_log

session_option = click.option(
    "--session",
    default="",
    metavar="ID",
    help="A session's id, its start, or its log. [this one, else the worktree's latest]",
)


def session_brief(desk: Desk, session: str) -> brief.Brief:
    log = find_log(desk.project, session, desk.actor.session_id)
    return brief.build(desk, log.session_id, log.path)
