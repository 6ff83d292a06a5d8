"""Which agents are still there to be told something."""

import os

from byway.hosts.payload import CLAUDE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from byway.hooks.visit import Visit
    from byway.hosts.outbox import Outbox

WORKING, IDLE, ENDED = "working", "idle", "ended"
_HEARTBEAT_SECONDS = 30
# After this long, a live process with the session's number may well be another one.
_LONGEST_SILENCE = 7 * 24 * 3600
_OWN_ROW = "session = ? AND subagent = ?"


def arrive(visit: "Visit", outbox: "Outbox") -> None:
    """Record the event. It writes only when something changed, to keep an idle run short."""
    event, state = visit.event, _state_after(visit)
    process = visit.environ.get("CLAUDE_PID", "") if event.host == CLAUDE else ""
    wanted = (state, int(process) if process.isdecimal() and len(process) < 10 else 0)
    agent = (event.session_id, event.subagent_id)
    rows = outbox.rows(f"SELECT state, process, seen FROM agents WHERE {_OWN_ROW}", *agent)
    if not rows or rows[0][:2] != wanted or visit.now - rows[0][2] > _HEARTBEAT_SECONDS:
        outbox.rows(
            "INSERT INTO agents (session, subagent, state, process, seen) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET state = ?3, process = ?4, seen = ?5",
            *agent,
            *wanted,
            visit.now,
        )
    _end_lost_subagents(visit, outbox)


def _state_after(visit: "Visit") -> str:
    event = visit.event
    if event.name in ("SessionEnd", "SubagentStop"):
        return ENDED
    rests = event.name == "Stop" or (event.name == "SessionStart" and event.source != "compact")
    return IDLE if rests and visit.settings["hooks.wake"] else WORKING


def _end_lost_subagents(visit: "Visit", outbox: "Outbox") -> None:
    """An interrupted subagent reports no stop, but its parent's stop lists those still running."""
    event = visit.event
    tasks = [] if event.name == "SessionEnd" else event.raw.get("background_tasks")
    if event.name not in ("Stop", "SessionEnd") or not isinstance(tasks, list):
        return
    running = [task.get("id") for task in tasks if isinstance(task, dict)]
    sql = "SELECT subagent FROM agents WHERE session = ? AND subagent != '' AND state != ?"
    for (subagent,) in outbox.rows(sql, event.session_id, ENDED):
        if subagent not in running:
            _set_state(outbox, ENDED, event.session_id, subagent)


def carry_on(visit: "Visit", outbox: "Outbox") -> None:
    """The agent was about to stop, and has been given something more."""
    _set_state(outbox, WORKING, visit.event.session_id, visit.event.subagent_id)


def _set_state(outbox: "Outbox", state: str, session: str, subagent: str) -> None:
    outbox.rows(f"UPDATE agents SET state = ? WHERE {_OWN_ROW}", state, session, subagent)


def is_idle(visit: "Visit", outbox: "Outbox") -> bool:
    sql = f"SELECT state FROM agents WHERE {_OWN_ROW}"
    return outbox.rows(sql, visit.event.session_id, "") == [(IDLE,)]


def subagent_is_gone(visit: "Visit", outbox: "Outbox", subagent: str) -> bool:
    sql = f"SELECT state, seen FROM agents WHERE {_OWN_ROW}"
    rows = outbox.rows(sql, visit.event.session_id, subagent)
    return not rows or rows[0][0] == ENDED or _is_long_ago(visit, rows[0][1])


def session_is_gone(visit: "Visit", outbox: "Outbox", session: str, waiting_since: float) -> bool:
    sql = "SELECT subagent, state, process, seen FROM agents WHERE session = ?"
    rows = outbox.rows(sql, session)
    if not rows:
        # It ran without the hook, so it may never come for its messages.
        return visit.event.name == "SessionStart" or _is_long_ago(visit, waiting_since)
    if any(row[:2] == ("", ENDED) for row in rows):
        return True
    _, _, process, seen = max(rows, key=lambda row: row[3])
    if process and os.name == "posix":  # On Windows, signal 0 is Ctrl-C.
        return not _is_running(process) or visit.now - seen > _LONGEST_SILENCE
    return _is_long_ago(visit, seen)


def _is_long_ago(visit: "Visit", moment: float) -> bool:
    return bool(visit.now - moment > visit.settings["hooks.abandoned_after_minutes"] * 60)


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
