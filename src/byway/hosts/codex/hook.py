"""Codex's hook payloads and replies. Loaded on every tool call."""

import os

from byway.hosts.events import CONTEXT_LIMIT, STOP_EVENTS, Event, Reply, patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

RULES_FILE = os.path.join("rules", "byway.rules")
_SANDBOX_HINT = (
    "The sandbox cannot write to Byway's store. If that stopped this command, use Byway's "
    "`respond` tool, or run it again with escalated permissions."
)


class CodexEvent(Event):
    host = "codex"
    names_its_calls = True
    fresh_session_command = "/new"
    fill_markers = (b'"token_count"', b'"compacted"')

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]", folder: str) -> None:
        super().__init__(raw, environ)
        self._folder = folder

    def opened_files(self) -> list[str]:
        if self.tool_name != "apply_patch":
            return super().opened_files()
        return patched_files(str(self.tool_input.get("command", "")))

    def fill_in(self, row: "dict[str, Any]") -> tuple[int, int] | None:
        if row["type"] == "compacted":
            return 0, 0
        info = row["payload"]["info"]
        window = info.get("model_context_window") or 0
        return int(info["last_token_usage"]["total_tokens"]), int(window)

    def guard(self, claims_person: bool) -> Reply:
        """Codex ignores a hook's request to ask. Its own rule asks, so other forms are refused."""
        import contextlib

        from byway.hosts import calls

        if not claims_person:
            calls.finish(self)
            return Reply()
        has_rule = os.path.isfile(os.path.join(self._folder, RULES_FILE))
        reply = self.guard_by_rule(claims_person, has_rule, "Codex")
        if not reply.deny:
            with contextlib.suppress(OSError):
                calls.announce(self, prompted=False)
            self.if_unheard.append(lambda: calls.finish(self))
            reply.context = _SANDBOX_HINT
        return reply

    def output(self, reply: Reply) -> "dict[str, Any]":
        if not (reply.context and self.name in STOP_EVENTS):
            return super().output(reply)
        block = {"decision": "block", "reason": reply.context[:CONTEXT_LIMIT]}
        return super().output(Reply(notice=reply.notice)) | block
