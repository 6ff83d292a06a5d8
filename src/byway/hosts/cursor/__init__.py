"""Cursor."""

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


class Cursor(Host):
    mcp_client = "cursor-vscode"
    own_instructions = (".cursorrules",)
    shares_instructions = False
    rules_folder = ".cursor/rules"

    def __init__(self) -> None:
        super().__init__("cursor", "Cursor", ("CURSOR_AGENT",), "CURSOR_CONVERSATION_ID")

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        return header.get("alwaysApply") is True
