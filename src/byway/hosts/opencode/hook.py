"""What `plugin.js` sends to the hook from inside OpenCode. Loaded on every tool call."""

import os

from byway.hosts.events import CONTEXT_LIMIT, TOOL_NAMES, Event, Reply, patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class OpenCodeEvent(Event):
    host = "opencode"
    shell_tools = ("bash",)
    byway_tools = tuple(f"byway_{name}" for name in TOOL_NAMES)
    announces_calls = can_wake = takes_summary_brief = True
    fresh_session_command = "/new"

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]", database: str) -> None:
        super().__init__(raw, environ)
        self.transcript_path = os.path.join(database, self.session_id)
        self.attended = self.shows_notice = raw.get("attended") is True
        self.shows_context = raw.get("reaches_model") is True
        self.process = _count(raw.get("process"))
        self.stated_fill = _count(raw.get("tokens")), _count(raw.get("window"))

    def opened_files(self) -> list[str]:
        return self.files_in("filePath") or patched_files(str(self.tool_input.get("patchText")))

    def search(self) -> tuple[str, str] | None:
        return self.search_in("path", grep="grep", glob="glob")

    def guard(self, claims_person: bool) -> Reply:
        """A plugin cannot ask the person, so it adds a rule that does."""
        return self.guard_by_rule(claims_person, self.raw.get("has_rule") is True, "OpenCode")

    def output(self, reply: Reply) -> "dict[str, Any]":
        fields = vars(reply) | {"context": reply.context[:CONTEXT_LIMIT]}
        return {name: text for name, text in fields.items() if text}


def _count(value: object) -> int:
    return value if isinstance(value, int) and 0 < value < 2**31 else 0
