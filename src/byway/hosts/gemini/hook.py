"""Gemini CLI's hook payloads and replies. Loaded on every tool call."""

import os

from byway.hosts.events import CONTEXT_LIMIT, LARGE_WINDOW, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

POLICY_FILE = os.path.join("policies", "byway.toml")
EVENTS = {
    "SessionStart": "SessionStart",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "SessionEnd": "SessionEnd",
}


class GeminiEvent(Event):
    host = "gemini"
    shell_tools = ("run_shell_command",)
    byway_tools = ("mcp_byway_",)
    announces_calls = True
    compact_command = "/compress"
    fresh_session_command = "/clear"
    fill_markers = (b'"tokens"',)

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]", folder: str) -> None:
        super().__init__(raw, environ)
        self._policy = os.path.join(folder, POLICY_FILE)
        self.name = EVENTS.get(self.name, "")
        response = raw.get("tool_response")
        failed = isinstance(response, dict) and response.get("error")
        self.shows_context = not (failed or self.name == "PreToolUse" or self.source == "clear")

    def search(self) -> tuple[str, str] | None:
        return self.search_in("dir_path", grep="grep_search", glob="glob")

    def fill_in(self, row: "dict[str, Any]") -> tuple[int, int] | None:
        return int(row["tokens"]["input"]) + int(row["tokens"]["output"]), 0

    def model_in(self, row: "dict[str, Any]") -> tuple[str, int]:
        """Unless it is set otherwise, it compresses a chat at half of the model's window."""
        return str(row.get("model") or self.host), LARGE_WINDOW // 2

    def guard(self, claims_person: bool) -> Reply:
        """A hook's question hangs a run that nobody watches. A policy's is refused there."""
        return self.guard_by_rule(claims_person, os.path.isfile(self._policy), "Gemini CLI")

    def output(self, reply: Reply) -> "dict[str, Any]":
        output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
        context = reply.context[:CONTEXT_LIMIT]
        if reply.deny or (context and self.name == "Stop"):
            output |= {"decision": "deny", "reason": reply.deny or context}
        elif context:
            name = self.text("hook_event_name")
            output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        return output
