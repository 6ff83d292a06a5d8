"""The watchdog's part of the hook. Anything slow to import waits until there is work for it."""

import os
import time

from byway.hosts.payload import TOOL_RESULT_EVENTS, Event, Reply
from byway.project.locate import locate
from byway.watchdog import gauge, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_MEASURED_AT = ("UserPromptSubmit", "Stop", *TOOL_RESULT_EVENTS)
_SEARCHERS = ("grep", "rg ")
_REARM_BELOW = 0.7  # of the first threshold, so a fill that hovers there warns only once


def respond(event: Event, home: str, settings: "Mapping[str, Any]") -> Reply | None:
    if not event.session_id:
        return None
    notes = state.of_session(home, event.session_id)
    if event.name == "SessionStart":
        return _start(event, home, notes, settings)
    if not settings["watchdog.enabled"]:
        return None
    reply = Reply()
    if event.name in TOOL_RESULT_EVENTS and settings["watchdog.pointers"] and _may_search(event):
        from byway.watchdog.pointers import point

        reply.context = point(event, _root(event, home), home, notes)
    if event.subagent_id:
        return reply
    if event.name in _MEASURED_AT:
        _remember_log(event, notes)
        reply.notice = _check_fill(event, home, notes, settings)
    elif event.name == "PreCompact" and event.host == "claude" and settings["watchdog.brief"]:
        from byway.watchdog import brief

        reply.summary_brief = brief.for_hook(event, _root(event, home), brief.BEFORE_COMPACTION)
    elif event.name == "SessionEnd" and notes.release("warned"):
        _close_card(event, home, "The session has ended.")
    return reply


def status_segment(event: Event, home: str, settings: "Mapping[str, Any]") -> str:
    """Record the status line's figures, which are the host's own. Shown past a threshold."""
    if not settings["watchdog.enabled"] or not event.session_id:
        return ""
    fill, notes = gauge.from_status_line(event), state.of_session(home, event.session_id)
    if not (fill.tokens or fill.percent):
        notes.release("status")
        return ""
    notes.write("status", {"time": time.time(), "tokens": fill.tokens, "percent": fill.percent})
    if not fill.level(settings):
        return ""
    return f"context {fill.percent:.0f}%" if fill.percent else f"context {fill.tokens // 1000}k"


def _root(event: Event, home: str) -> str:
    """The agent may have gone into another project, whose inbox is none of this one's business."""
    location = locate(event.cwd if os.path.isdir(event.cwd) else ".", os.environ)
    if location.home != home:
        location = locate(os.environ.get("CLAUDE_PROJECT_DIR", "."), os.environ)
    return location.root


def _may_search(event: Event) -> bool:
    return event.tool_name in ("Grep", "Glob") or any(it in event.command for it in _SEARCHERS)


def _remember_log(event: Event, notes: state.Notes) -> None:
    """So that `byway brief` finds the log wherever the host keeps it."""
    known = {"session": event.session_id, "path": event.transcript_path}
    if event.transcript_path and notes.read("log") != known:
        notes.write("log", known)


def _check_fill(event: Event, home: str, notes: state.Notes, settings: "Mapping[str, Any]") -> str:
    fill = gauge.measure(event, notes)
    level = fill.level(settings)
    emptied = (fill.tokens or fill.percent) and not fill.level(settings, _REARM_BELOW)
    if emptied and notes.release("warned"):
        _close_card(event, home, "The context has shrunk.")
    claimed = [notes.claim(f"warned-{each}") for each in range(1, level + 1)]
    if not (claimed and claimed[-1]):
        return ""
    from byway.watchdog.card import warn

    return warn(event, _root(event, home), fill.describe(settings), level)


def _start(
    event: Event, home: str, notes: state.Notes, settings: "Mapping[str, Any]"
) -> Reply | None:
    if event.subagent_id:
        return None
    if settings["watchdog.enabled"]:
        _remember_log(event, notes)
    if event.source == "compact":
        return (
            _after_compaction(event, home, notes, settings)
            if settings["watchdog.enabled"]
            else None
        )
    state.prune(home)
    state.of_project(home).release("context-files")
    waiting = any(name.endswith(state.HANDOFF) for name in state.of_project(home).names())
    if not waiting or event.source in ("resume", "fork"):
        return None
    from byway.watchdog.handoff import pick_up

    text = pick_up(home, _root(event, home))
    return Reply(text, "Byway gave this session the hand-off brief.") if text else None


def _after_compaction(
    event: Event, home: str, notes: state.Notes, settings: "Mapping[str, Any]"
) -> Reply:
    # The boundary is not in the log yet, so what is there now tells of the old context.
    path = event.transcript_path
    offset = os.path.getsize(path) if os.path.isfile(path) else 0
    notes.write("compaction", {"time": time.time(), "offset": offset})
    notes.release("pointed")
    if notes.release("warned"):
        _close_card(event, home, "The session was compacted.")
    if not settings["watchdog.brief"]:
        return Reply()
    from byway.watchdog import brief

    return Reply(brief.for_hook(event, _root(event, home), brief.AFTER_COMPACTION))


def _close_card(event: Event, home: str, reason: str) -> None:
    from byway.watchdog.card import close

    close(event, _root(event, home), reason)
