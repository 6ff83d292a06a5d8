"""VS Code's own agent."""

import os
import sys

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer


class VSCode(Host):
    mcp_client = "Visual Studio Code"
    announces_calls = hook_is_named = True

    def __init__(self) -> None:
        super().__init__("vscode", "VS Code", ("COPILOT_AGENT",))

    def folder(self, environ: "Mapping[str, str]") -> str:
        """That of the default profile."""
        from byway.project.user_folders import user_home

        variable, usual = {
            "darwin": ("", "Library/Application Support"),
            "win32": ("APPDATA", "AppData/Roaming"),
        }.get(sys.platform, ("XDG_CONFIG_HOME", ".config"))
        parent = environ.get(variable) or os.path.join(user_home(environ), usual)
        return os.path.join(parent, "Code", "User")

    def hooks_path(self, environ: "Mapping[str, str]") -> str:
        from byway.project.user_folders import user_home

        return os.path.join(user_home(environ), ".copilot", "hooks", "byway-vscode.json")

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        if environ.get("COPILOT_CLI"):  # Copilot CLI runs the same file of hooks.
            return None
        from byway.hosts.vscode.hook import VSCodeEvent

        return VSCodeEvent(raw, environ)

    def installer(self) -> "type[Installer]":
        from byway.hosts.vscode.install import VSCodeInstaller

        return VSCodeInstaller
