"""Cursor's hook payloads and replies, as documented. Loaded on every tool call."""

from byway.hosts.events import CONTEXT_LIMIT, TOOL_NAMES, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

EVENTS = {
    "sessionStart": "SessionStart",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}


class CursorEvent(Event):
    host = "cursor"
    shell_tools = ("Shell",)
    byway_tools = tuple(f"MCP:{name}" for name in TOOL_NAMES)
    announces_calls = True
    shows_notice = False

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> None:
        super().__init__(raw, environ)
        self.name = EVENTS.get(self.name, "")
        self.session_id = self.text("conversation_id") or self.session_id
        self.project_folder = environ.get("CURSOR_PROJECT_DIR", "")
        self.cwd = self.cwd or self.project_folder
        interrupted = self.name == "Stop" and self.text("status") != "completed"
        self.shows_context = not interrupted and self.name != "PreToolUse"

    def guard(self, claims_person: bool) -> Reply:
        """It accepts a hook's request to ask before a tool, but does not act on it."""
        return self.guard_by_rule(claims_person, False, "Cursor")

    def output(self, reply: Reply) -> "dict[str, Any]":
        if reply.deny:
            return {"permission": "deny", "agent_message": reply.deny, "user_message": reply.deny}
        field = "followup_message" if self.name == "Stop" else "additional_context"
        return {field: reply.context[:CONTEXT_LIMIT]} if reply.context else {}
