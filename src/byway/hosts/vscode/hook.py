"""VS Code's hook payloads and replies, as documented. Loaded on every tool call."""

from byway.hosts.events import CONTEXT_LIMIT, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class VSCodeEvent(Event):
    host = "vscode"
    shell_tools = ("run_in_terminal",)
    byway_tools = ("mcp_byway_",)
    announces_calls = True

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> None:
        super().__init__(raw, environ)
        self.shows_context = self.name in ("SessionStart", "PostToolUse", "Stop")

    def opened_files(self) -> list[str]:
        return self.files_in("filePath")

    def output(self, reply: Reply) -> "dict[str, Any]":
        if not (reply.context and self.name == "Stop"):
            return super().output(reply)
        block = {
            "hookEventName": "Stop",
            "decision": "block",
            "reason": reply.context[:CONTEXT_LIMIT],
        }
        return super().output(Reply(notice=reply.notice)) | {"hookSpecificOutput": block}
