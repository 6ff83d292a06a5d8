"""VS Code's wiring, for the default profile. It reads skills from other hosts' folders."""

from collections.abc import Iterator

from byway.hosts.install import entries, user_files
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import Target
from byway.hosts.vscode import servers

_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")


class VSCodeInstaller(Installer):
    def targets(self) -> list[Target]:
        server = {"type": "stdio", **entries.mcp_server(), "cwd": "${workspaceFolder}"}
        hooks = dict.fromkeys(_EVENTS, user_files.hook_for_each_shell(self.name))
        return [
            servers.target(self.folder / "mcp.json", server),
            user_files.hooks(self.hooks_path, hooks),
        ]

    def is_found(self) -> bool:
        """Only if its agent has been used."""
        chat = self.folder / "globalStorage" / "github.copilot-chat"
        return chat.is_dir() or self.hooks_path.is_file()

    def cautions(self) -> Iterator[str]:
        yield "VS Code's set-up follows its documentation, and has not been run in VS Code."
