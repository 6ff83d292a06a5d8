"""Gemini CLI."""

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


class Gemini(Host):
    mcp_client = "gemini-cli-mcp-client"
    added_arguments = ("wait_for_previous",)
    announces_calls = True
    hooks_file = os.path.join("extensions", "byway", "hooks", "hooks.json")
    logs = ("tmp/*/chats",)
    instruction_file = "GEMINI.md"
    own_instructions = (instruction_file,)
    skills_folder = ".gemini/skills"
    logs_invocations = True

    def __init__(self) -> None:
        super().__init__("gemini", "Gemini CLI", ("GEMINI_CLI",))

    def folder(self, environ: "Mapping[str, str]") -> str:
        home = environ.get("GEMINI_CLI_HOME")
        return os.path.join(home, ".gemini") if home else super().folder(environ)

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        if "timestamp" not in raw or raw.get("session_id", "") != environ.get("GEMINI_SESSION_ID"):
            return None
        from byway.hosts.gemini.hook import GeminiEvent

        return GeminiEvent(raw, environ, self.folder(environ))

    def acp(self, environ: "Mapping[str, str]") -> "Acp":
        return ["--acp"], "default", {}

    def installer(self) -> "type[Installer]":
        from byway.hosts.gemini.install import GeminiInstaller

        return GeminiInstaller

    def log_reader(self) -> "type[Reader]":
        from byway.hosts.gemini.transcript import GeminiReader

        return GeminiReader
