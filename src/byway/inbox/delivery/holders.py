"""Who has accepted work in hand, or will be given it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from byway.core import items
from byway.core.errors import BywayError
from byway.inbox.delivery import dispatch
from byway.inbox.desk import Desk
from byway.project.options.hooks import ABANDONED_AFTER
from byway.store.local import sessions
from byway.store.local.outbox import Failure, Outbox

if TYPE_CHECKING:
    from byway.core.record import Suggestion


def mark(desk: Desk, records: Sequence[Suggestion]) -> None:
    """Give each a `holder`, in words that follow "With". They are not stored."""
    for record in records:
        record["holder"] = _far_away(record)
    if not desk.has_checkout:
        return
    with suppress(BywayError, OSError, Failure), closing(Outbox(desk.project.home)) as outbox:
        dispatch.catch_up(desk, outbox, patience=0.5)
        for record in records:
            record["holder"] = _holder(desk, outbox, record)


def _far_away(record: Suggestion) -> str:
    metadata = record["metadata"]
    author = f"{items.author(record)}, in its own checkout" if "session_id" in metadata else ""
    return metadata.get("assigned_to") or author or "nobody"


def _holder(desk: Desk, outbox: Outbox, record: Suggestion) -> str:
    minutes = desk.project.settings.get_or_default(ABANDONED_AFTER)
    rows = outbox.rows(
        "SELECT session, delivered, inheritable, only_on, host, worktree FROM messages "
        "LEFT JOIN agents USING (session, subagent) WHERE item = ? AND version LIKE '% accepted%' "
        "ORDER BY inheritable, messages.rowid DESC",
        record["suggestion_id"],
    )
    for session, delivered, _, _, host, worktree in rows:
        agents = outbox.agents_of(session)
        if agents and not sessions.has_ended(agents, desk.now(), minutes):
            elsewhere = worktree and Path(worktree) != desk.project.root
            name = (host or "an agent") + (f" in {Path(worktree).name}" if elsewhere else "")
            return name if delivered else f"{name}, at its next step"
    for _, delivered, inheritable, only_on, _, _ in rows:
        if inheritable and not delivered:
            place = f" in {Path(only_on).name}" if Path(only_on).is_absolute() else f" on {only_on}"
            return f"the next agent{place if only_on else ''}"
    if any(row[1] for row in rows):
        return "nobody: its agent's session has ended"
    return _far_away(record) if desk.store.is_remote else "nobody"
