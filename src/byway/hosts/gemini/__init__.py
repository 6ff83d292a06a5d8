"""Gemini CLI."""

from byway.hosts.base import Host


class Gemini(Host):
    mcp_client = "gemini-cli-mcp-client"
    added_arguments = ("wait_for_previous",)
    instruction_file = "GEMINI.md"
    own_instructions = (instruction_file,)

    def __init__(self) -> None:
        super().__init__("gemini", "Gemini CLI", ("GEMINI_CLI",))
