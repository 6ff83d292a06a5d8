"""The watchdog's part of the hook. Anything slow to import waits until there is work for it."""

import os
import time

from byway.hosts.events import TOOL_RESULT_EVENTS, Event, Reply
from byway.project.locate import Location
from byway.watchdog import gauge, state, windows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_MEASURED_AT = ("UserPromptSubmit", "Stop", *TOOL_RESULT_EVENTS)
_BRIEFED = "briefed-"
_SEARCHERS = ("grep", "rg ")
_REARM_BELOW = 0.7  # of the first threshold, so a fill that hovers there warns only once


class Watchdog:
    """One event of one session."""

    def __init__(self, event: Event, location: Location, settings: "Mapping[str, Any]") -> None:
        self.event = event
        self.root, self.home = location.root, location.home
        self.settings = settings
        self.enabled = bool(event.session_id and settings["watchdog.enabled"])
        self.notes = state.of_session(self.home, event.session_id)

    def respond(self) -> Reply:
        event, reply = self.event, Reply()
        if self.enabled and self.settings["watchdog.pointers"] and _may_search(event):
            from byway.watchdog.pointers import point

            reply.context = point(event, self.root, self.home, self.notes)
        if event.subagent_id or not event.session_id:
            return reply
        if (event.name == "SessionStart" and event.source != "compact") or (
            event.name == "UserPromptSubmit" and self.notes.release("start-unheard")
        ):
            reply = self._start()
        if not self.enabled:
            return reply
        if event.name in ("SessionStart", *_MEASURED_AT):
            self._remember_log()
        if event.name in _MEASURED_AT:
            reply.notice = self._check_fill()
            self.notes.release(_BRIEFED)
        elif event.name == "PreCompact":
            reply.summary_brief = self._before_compaction()
        elif event.name == "SessionStart" and event.source == "compact":
            self._note_compaction()
            reply.context = self._brief()
        elif event.name == "SessionEnd":
            self._rearm("The session has ended.")
        return reply

    def status_segment(self) -> str:
        """Record the status line's figures, which are the host's own. Shown past a threshold."""
        if not self.enabled:
            return ""
        fill = gauge.from_status_line(self.event, self.notes)
        if not fill.is_known:
            self.notes.release("status")
            return ""
        self.notes.write("status", {"time": time.time(), **vars(fill)})
        if not fill.level(self.settings):
            return ""
        return f"context {fill.percent:.0f}%" if fill.percent else f"context {fill.tokens // 1000}k"

    def _start(self) -> Reply:
        state.prune(self.home)
        shared = state.of_project(self.home)
        shared.release("context-files")
        waiting = any(name.endswith(state.HANDOFF) for name in shared.names())
        if not waiting or self.event.source in ("resume", "fork"):
            return Reply()
        if not self.event.shows_context:
            self.notes.claim("start-unheard")
            return Reply()
        from byway.watchdog.handoff import pick_up

        return pick_up(self.home, self.root)

    def _remember_log(self) -> None:
        """So that `byway brief` finds the log wherever the host keeps it."""
        known = {"session": self.event.session_id, "path": self.event.transcript_path}
        if known["path"] and self.notes.read("log") != known:
            self.notes.write("log", known)

    def _check_fill(self) -> str:
        fill = gauge.measure(self.event, self.notes, state.of_project(self.home))
        if fill.is_known and not fill.level(self.settings, _REARM_BELOW):
            self._rearm("The context has shrunk.")
        level = fill.level(self.settings)
        claimed = [self.notes.claim(f"warned-{each}") for each in range(1, level + 1)]
        if not (claimed and claimed[-1]):
            return ""
        from byway.watchdog.card import warn

        said, is_full = fill.describe(self.settings), fill.is_nearly_full(self.settings)
        return warn(self.event, self.root, said, level, is_full)

    def _before_compaction(self) -> str:
        if self.event.text("trigger") == "auto" and not self.event.compaction_window:
            logged = gauge.last_fill(self.event, self.notes)
            project = state.of_project(self.home)
            windows.note_compaction(project, logged.model, logged.usual, logged.tokens)
        return self._brief() if self.event.takes_summary_brief else ""

    def _note_compaction(self) -> None:
        # The boundary is not in the log yet, so what is there now tells of the old context.
        path = self.event.transcript_path
        offset = os.path.getsize(path) if os.path.isfile(path) else 0
        self.notes.write("compaction", {"time": time.time(), "offset": offset})
        self.notes.release("pointed")
        self._rearm("The session was compacted.")

    def _brief(self) -> str:
        # With both `init` and the plugin, two hooks answer each event.
        name = self.event.name
        self.notes.release(_BRIEFED + ("SessionStart" if name == "PreCompact" else "PreCompact"))
        is_first = self.notes.claim(_BRIEFED + name + state.safe_name(self.event.turn_id))
        if not (is_first and self.settings["watchdog.brief"]):
            return ""
        from byway.watchdog.brief import for_hook

        return for_hook(self.event, self.root)

    def _rearm(self, reason: str) -> None:
        if self.notes.release("warned"):
            from byway.watchdog.card import close

            close(self.event, self.root, reason)


def _may_search(event: Event) -> bool:
    searches = bool(event.search()) or any(it in event.command for it in _SEARCHERS)
    return searches and event.name in TOOL_RESULT_EVENTS
