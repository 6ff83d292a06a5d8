"""Copilot CLI's hook payloads and replies. Loaded on every tool call."""

import os

from byway.hosts.events import CONTEXT_LIMIT, STOP_EVENTS, TOOL_NAMES, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class CopilotEvent(Event):
    host = "copilot"
    byway_tools = tuple(f"byway-{name}" for name in TOOL_NAMES)
    announces_calls = question_reaches_person = True
    fresh_session_command = "/clear"
    fill_markers = (b'"session.usage_record"', b'"session.compaction_complete"')

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]", folder: str) -> None:
        super().__init__(raw, environ)
        # Of several UserPromptSubmit hooks only one is heard, so the prompt is added to instead.
        if "transformedPrompt" in raw:
            self.name, self.session_id = "UserPromptSubmit", self.text("sessionId")
        if self.subagent_id and self.subagent_id == self.session_id:
            self.session_id = self.text("parent_agent_id")
            self.subagent_type = self.subagent_type or "agent"
            self.name = "SubagentStop" if self.name == "Stop" else self.name
        usual_log = os.path.join(folder, "session-state", self.session_id, "events.jsonl")
        self.transcript_path = self.transcript_path or usual_log
        self.shows_context = self.name != "PreToolUse"

    def opened_files(self) -> list[str]:
        return self.files_in("path") if self.tool_name in ("Read", "Write", "Edit") else []

    def search(self) -> tuple[str, str] | None:
        return self.search_in("paths", grep="Grep", glob="Glob")

    def fill_in(self, row: "dict[str, Any]") -> tuple[int, int] | None:
        if row.get("agentId"):
            return None
        if row["type"] == "session.compaction_complete":
            return 0, 0
        used = row["data"]["usage"]
        tokens = int(used["inputTokens"]) + int(used["outputTokens"])
        return tokens, int(used.get("maxPromptTokens") or 0)

    def render(self, reply: Reply) -> str:
        """It never shows `systemMessage`, but does show a line of progress."""
        if not reply.notice:
            return super().render(reply)
        import json

        return (
            f"{json.dumps({'type': 'progress', 'message': reply.notice})}\n{super().render(reply)}"
        )

    def output(self, reply: Reply) -> "dict[str, Any]":
        if reply.ask:
            return {"permissionDecision": "ask", "permissionDecisionReason": reply.ask}
        if self.name == "PreToolUse" and self.tool_name in self.byway_tools:
            return {"permissionDecision": "allow"}  # It has no setting that allows a server.
        if not (context := reply.context[:CONTEXT_LIMIT]):
            return {}
        if self.name in STOP_EVENTS:
            return {"decision": "block", "reason": context}
        if "transformedPrompt" in self.raw:
            return {"modifiedTransformedPrompt": f"{self.text('transformedPrompt')}\n\n{context}"}
        return {"additionalContext": context}
