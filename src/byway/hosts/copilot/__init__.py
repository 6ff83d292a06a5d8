"""GitHub Copilot CLI."""

import os

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from byway.hosts.base import Acp
    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer
    from byway.hosts.transcript import Reader

_SESSION = "COPILOT_AGENT_SESSION_ID"


class Copilot(Host):
    mcp_client = "copilot-cli"
    announces_calls = hook_is_named = True
    borrows_hooks = True
    hooks_file = os.path.join("hooks", "byway.json")
    logs = ("session-state/*/events.jsonl",)
    instruction_file = "AGENTS.md"
    own_instructions = (".github/copilot-instructions.md",)
    other_instructions = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
    skills_folder = ".agents/skills"
    shares_instructions = False
    other_skill_folders = (".github/skills", ".github/agents", ".github/prompts")
    rules_folder = ".github/instructions"

    def __init__(self) -> None:
        super().__init__("copilot", "Copilot CLI", ("COPILOT_CLI", _SESSION), _SESSION)

    def folder(self, environ: "Mapping[str, str]") -> str:
        return environ.get("COPILOT_HOME") or super().folder(environ)

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        if not environ.get("COPILOT_CLI"):  # VS Code runs the same file of hooks.
            return None
        from byway.hosts.copilot.hook import CopilotEvent

        return CopilotEvent(raw, environ, self.folder(environ))

    def acp(self, environ: "Mapping[str, str]") -> "Acp":
        mode = "https://agentclientprotocol.com/protocol/session-modes#agent"
        return ["--acp"], mode, {"COPILOT_ALLOW_ALL": "false"}

    def installer(self) -> "type[Installer]":
        from byway.hosts.copilot.install import CopilotInstaller

        return CopilotInstaller

    def log_reader(self) -> "type[Reader]":
        from byway.hosts.copilot.transcript import CopilotReader

        return CopilotReader

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        return header.get("applyTo") == "**"
