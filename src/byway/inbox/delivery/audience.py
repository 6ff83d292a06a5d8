"""Who is there to act on an item, for the person who decides it."""

from contextlib import closing, suppress

from byway.core import items, runs
from byway.core.record import Suggestion
from byway.inbox.delivery import holders
from byway.inbox.desk import Desk
from byway.project.options.hooks import ABANDONED_AFTER
from byway.store.local import sessions
from byway.store.local.outbox import FILE_NAME, Failure, Outbox
from byway.store.query import column_text


def author_is_there(desk: Desk, record: Suggestion) -> bool | None:
    """Whether the session that filed the item goes on. None if no hook here has seen it."""
    session = column_text(record["metadata"].get("session_id", ""))
    if session and desk.has_checkout and (desk.project.home / FILE_NAME).exists():
        with suppress(Failure), closing(Outbox(desk.project.home)) as outbox:
            if agents := outbox.agents_of(session):
                minutes = desk.project.settings.get_or_default(ABANDONED_AFTER)
                return not sessions.has_ended(agents, desk.now(), minutes)
    return None


def build_offer(desk: Desk, record: Suggestion) -> str:
    """Who is to do work that the person has asked for, where a build is the other way to get it.

    Nothing for a revision that its author will hear of, or for what Byway carries out itself.
    """
    if not (desk.has_checkout and desk.project.in_git) or items.is_question(record):
        return ""
    if items.is_left_to_agent(record):
        holders.mark(desk, [marked := record.copy()])
        return f"It is with {marked['holder']}."
    if not items.awaits_revision(record):
        return ""
    if runs.build_of(record):
        return "A build made this version."
    there = author_is_there(desk, record)
    if there is None:
        return "Its author has no session here that Byway can reach."
    return "" if there else "Its author's session has ended."
