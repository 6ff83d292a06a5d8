"""GitHub Copilot CLI."""

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_SESSION = "COPILOT_AGENT_SESSION_ID"


class Copilot(Host):
    mcp_client = "copilot-cli"
    instruction_file = "AGENTS.md"
    own_instructions = (".github/copilot-instructions.md",)
    shares_instructions = False
    rules_folder = ".github/instructions"

    def __init__(self) -> None:
        super().__init__("copilot", "Copilot CLI", ("COPILOT_CLI", _SESSION), _SESSION)

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        return header.get("applyTo") == "**"
