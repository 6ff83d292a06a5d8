"""`byway handoff`."""

import click

from byway.cli.commands.brief import session_brief, session_option
from byway.cli.context import emit, json_option, pass_desk
from byway.core.errors import NotFound
from byway.core.text import printable
from byway.inbox.desk import Desk
from byway.watchdog import handoff
from byway.watchdog.brief import FOR_A_NEW_SESSION


@click.command()
@session_option
@click.option("--note", default="", metavar="TEXT", help="Your own words for the next session.")
@click.option("--cancel", is_flag=True, help="Remove the hand-off that is waiting.")
@json_option
@pass_desk
def command(desk: Desk, session: str, note: str, cancel: bool, as_json: bool) -> None:
    """Leave a brief that the next new session in this worktree picks up, once."""
    if cancel:
        handoff.cancel(desk.project)
        emit(as_json, {"cancelled": True}, "The hand-off is cancelled.")
        return
    brief = session_brief(desk, session).with_note(note)
    text = brief.text(FOR_A_NEW_SESSION)
    if not text:
        raise NotFound(
            "There is nothing to hand over: no session of this worktree, and no recent decision.",
            "Name a session or its log with --session, or say it yourself with --note.",
        )
    path = handoff.leave(desk.project, text)
    emit(
        as_json,
        {"session_id": brief.session_id or None, "text": text, "path": str(path)},
        f"{text}\n\nSaved as {printable(str(path))}.",
        "Start a new session here (/clear in Claude Code, /new in Codex) to pick it up.",
    )
