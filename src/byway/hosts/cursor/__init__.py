"""Cursor."""

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer


class Cursor(Host):
    mcp_client = "cursor-vscode"
    announces_calls = hook_is_named = True
    hooks_file = "hooks.json"
    own_instructions = (".cursorrules",)
    shares_instructions = False
    other_skill_folders = (".cursor/skills", ".cursor/commands", ".cursor/agents")
    rules_folder = ".cursor/rules"

    def __init__(self) -> None:
        super().__init__("cursor", "Cursor", ("CURSOR_AGENT",), "CURSOR_CONVERSATION_ID")

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        from byway.hosts.cursor.hook import CursorEvent

        return CursorEvent(raw, environ)

    def installer(self) -> "type[Installer]":
        from byway.hosts.cursor.install import CursorInstaller

        return CursorInstaller

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        return header.get("alwaysApply") is True
