"""Which agents are still there to be told something."""

import os

from byway.hooks.visit import Visit
from byway.store.local.outbox import Outbox, place_name
from byway.store.local.sessions import ENDED, IDLE, WORKING, has_ended

_HEARTBEAT_SECONDS = 30
_FIRST_VISIT_SECONDS = 120


def arrive(visit: Visit, outbox: Outbox) -> None:
    """Record the event. It writes only when something changed, to keep an idle run short."""
    event, state = visit.event, _state_after(visit)
    wanted = (state, event.process)
    agent = (event.session_id, event.subagent_id)
    known = outbox.agent(*agent)
    worktree = place_name(visit.location.root)
    moved = not known or known[3] != worktree
    if not known or moved or known[:2] != wanted or visit.now - known[2] > _HEARTBEAT_SECONDS:
        outbox.save_agent(*agent, *wanted, visit.now)
    if moved:
        outbox.set_place(*agent, event.host, worktree)
    _end_lost_subagents(visit, outbox)


def _state_after(visit: Visit) -> str:
    event = visit.event
    if event.name in ("SessionEnd", "SubagentStop"):
        return ENDED
    rests = event.name == "Stop" or (event.name == "SessionStart" and event.source != "compact")
    return IDLE if rests and visit.settings["hooks.wake"] else WORKING


def _end_lost_subagents(visit: Visit, outbox: Outbox) -> None:
    """An interrupted subagent reports no stop, but its parent's stop lists those still running."""
    event = visit.event
    running = [] if event.name == "SessionEnd" else event.running_subagents
    if event.name not in ("Stop", "SessionEnd") or running is None:
        return
    for subagent, state, _, _ in outbox.agents_of(event.session_id):
        if subagent and state != ENDED and subagent not in running:
            outbox.set_state(event.session_id, subagent, ENDED)


def carry_on(visit: Visit, outbox: Outbox) -> None:
    """The agent was about to stop, and has been given something more."""
    outbox.set_state(visit.event.session_id, visit.event.subagent_id, WORKING)


def is_idle(visit: Visit, outbox: Outbox) -> bool:
    known = outbox.agent(visit.event.session_id, "")
    return known is not None and known[0] == IDLE


def subagent_is_gone(visit: Visit, outbox: Outbox, subagent: str) -> bool:
    known = outbox.agent(visit.event.session_id, subagent)
    return not known or known[0] == ENDED or _is_long_ago(visit, known[2])


def session_is_gone(visit: Visit, outbox: Outbox, session: str, last_filing: float) -> bool:
    rows = outbox.agents_of(session)
    if not rows:
        # It may have no hook, and never come for its messages. A filing is its only sign of life.
        is_next = visit.event.name == "SessionStart" and visit.event.source != "compact"
        just_filed = visit.now - last_filing < _FIRST_VISIT_SECONDS
        return (is_next and not just_filed) or _is_long_ago(visit, last_filing)
    return has_ended(rows, visit.now, visit.settings["hooks.abandoned_after_minutes"])


def may_return(outbox: Outbox, session: str) -> bool:
    """Whether only silence says that a session has ended. Its person may just be away."""
    known = outbox.agent(session, "")
    return known is not None and known[0] != ENDED and not (known[1] and os.name == "posix")


def _is_long_ago(visit: Visit, moment: float) -> bool:
    return bool(visit.now - moment > visit.settings["hooks.abandoned_after_minutes"] * 60)
