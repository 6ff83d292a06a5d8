"""Who is there to act on an item, for the person who decides it."""

from byway.core import items, runs
from byway.core.record import Suggestion
from byway.inbox.delivery import holders
from byway.inbox.delivery.liveness import goes_on
from byway.inbox.desk import Desk
from byway.store.query import column_text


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
    session = column_text(record["metadata"].get("session_id", ""))
    there = goes_on(desk, [session]).get(session) if session else None
    if there is None:
        return "Its author has no session here that Byway can reach."
    return "" if there else "Its author's session has ended."
