"""OpenCode."""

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


class OpenCode(Host):
    mcp_client = "opencode"
    announces_calls = hook_is_named = True
    hooks_file = os.path.join("plugins", "byway.js")
    logs = ("opencode*.db",)
    log_database = ".db"
    instruction_file = "AGENTS.md"
    other_instructions = ("AGENTS.md",)
    fallback_instructions = "CLAUDE.md"
    skills_folder = ".opencode/skills"
    other_skill_folders = (
        ".opencode/command",
        ".opencode/commands",
        ".opencode/agent",
        ".opencode/agents",
    )
    logs_invocations = True

    def __init__(self) -> None:
        # The session's variable comes from Byway's plugin.
        super().__init__("opencode", "OpenCode", ("OPENCODE",), "BYWAY_OPENCODE_SESSION")

    def folder(self, environ: "Mapping[str, str]") -> str:
        return _xdg_folder(environ, "XDG_CONFIG_HOME", ".config")

    def log_folder(self, environ: "Mapping[str, str]") -> str:
        return _xdg_folder(environ, "XDG_DATA_HOME", ".local", "share")

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        from byway.hosts.opencode.hook import OpenCodeEvent

        return OpenCodeEvent(raw, environ, os.path.join(self.log_folder(environ), "opencode.db"))

    def acp(self, environ: "Mapping[str, str]") -> "Acp":
        """Its own modes never ask, so it gets one more. A project's settings could undo that."""
        import contextlib
        import json

        rules = {"*": "deny", **dict.fromkeys(("read", "glob", "grep"), "allow"), "edit": "ask"}
        given: dict[str, object] = {}
        with contextlib.suppress(ValueError, TypeError):
            given = dict(json.loads(environ.get("OPENCODE_CONFIG_CONTENT", "")))
        settings = given | {"agent": {"byway": {"mode": "primary", "permission": rules}}}
        added = {"OPENCODE_CONFIG_CONTENT": json.dumps(settings)}
        return ["acp"], "byway", added | {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}

    def installer(self) -> "type[Installer]":
        from byway.hosts.opencode.install import OpenCodeInstaller

        return OpenCodeInstaller

    def log_reader(self) -> "type[Reader]":
        from byway.hosts.opencode.transcript import OpenCodeReader

        return OpenCodeReader


def _xdg_folder(environ: "Mapping[str, str]", variable: str, *in_home: str) -> str:
    """It uses these on macOS and Windows too."""
    from byway.project.user_folders import user_home

    return os.path.join(
        environ.get(variable) or os.path.join(user_home(environ), *in_home), "opencode"
    )
