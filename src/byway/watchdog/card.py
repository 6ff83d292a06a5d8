"""Tell the person that a context is filling up, and file the card that offers the ways out."""

import contextlib
from collections.abc import Iterator

from byway.core.actors import SYSTEM
from byway.core.errors import BywayError
from byway.core.record import Draft
from byway.hosts.events import Event
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import findings
from byway.project.launch import own_command
from byway.runtime import upkeep
from byway.runtime.desks import open_desk
from byway.watchdog.state import safe_name

SOURCE = "watchdog"
_PATIENCE = 0.5  # the agent waits for the hook
_OPEN = ("pending", "deferred", "failed")


def warn(event: Event, root: str, fill: str, level: int, is_full: bool) -> str:
    """The notice for the person. It is given even if the card cannot be filed."""
    state = "is close to full, at" if is_full else "has reached"
    notice = (
        f"Byway: this session's context {state} {fill}. At a good moment, "
        f"{event.compact_command} "
        f"(a brief of what to keep is ready), or `byway handoff` and {event.fresh_session_command}."
    )
    with _desk(root) as desk:
        synced = findings.sync(desk, SOURCE, [_draft(event, fill, level)], lambda record: False)
        if synced.filed[0]["outcome"] != "suppressed":
            notice += f" Options: `byway show {synced.filed[0]['suggestion_id']}`."
    return notice


def close(event: Event, root: str, reason: str) -> None:
    with _desk(root) as desk, desk.transaction():
        for record in desk.store.with_key(_key(event)):
            if record["status"] in _OPEN:
                ledger.resolve(desk, record, reason)


@contextlib.contextmanager
def _desk(root: str) -> Iterator[Desk]:
    desk = open_desk(root)
    hurried = desk.store.hurried()
    with desk, hurried, desk.store.impatient(_PATIENCE), contextlib.suppress(BywayError):
        upkeep.run(desk)
        yield desk.acting_as(SYSTEM)


def _key(event: Event) -> str:
    return f"CONTEXT_FILL:{safe_name(event.session_id)}"


def _draft(event: Event, fill: str, level: int) -> Draft:
    session = safe_name(event.session_id)
    fresh = event.fresh_session_command
    ways = [
        f"Compact: type {event.compact_command} in the session. "
        "Byway's brief says what to keep and what to drop.",
        f"Hand off: accept this card, then type {fresh}. The new session gets the brief.",
        "Reload: `byway brief` lists the context files that cover this work. Have the agent read "
        "those again instead of carrying its searches along.",
    ]
    return {
        "title": f"Session {session[:8]} has used {fill}",
        "description": "\n".join(["Early details slip as a context fills. You can:", *ways]),
        "type": "next-step",
        "snooze_key": _key(event),
        "context": {"trigger": "time-based"},
        "action": {
            "type": "run-command",
            "command": own_command("handoff", f"--session={session}"),
        },
        "impact": {"confidence": 0.5 if level > 1 else 0.4, "risk_level": "low"},
        "effort": {"complexity": "simple"},
        "rationale": {
            "evidence": [f"{event.host} session {session}"],
            "alternatives": [{"description": way} for way in ways],
        },
        "metadata": {"agent": SOURCE, "kind": "CONTEXT_FILL", "private": True},
    }
