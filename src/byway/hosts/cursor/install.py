"""Cursor's wiring, in the user's own folder."""

from collections.abc import Iterator

from byway.hosts.cursor.hook import EVENTS
from byway.hosts.install import entries, user_files
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import Json, Target, skill_targets
from byway.hosts.settings_files import HOOK_PROGRAM


class CursorInstaller(Installer):
    def targets(self) -> list[Target]:
        command = entries.native_line(HOOK_PROGRAM, self.name)
        hook: Json = {"command": command, "timeout": entries.TIMEOUT_SECONDS}
        hooks = dict.fromkeys(EVENTS, hook) | {"preToolUse": hook | {"matcher": "Shell|MCP:.*"}}
        # A user's servers do not start in the workspace.
        server = {
            "type": "stdio",
            **entries.mcp_server(),
            "args": ["-C", "${workspaceFolder}", "mcp"],
        }
        return [
            user_files.server(self.folder / "mcp.json", "mcpServers", server),
            user_files.hooks(self.hooks_path, hooks),
            *skill_targets(self.folder / "skills"),
        ]

    def is_found(self) -> bool:
        """A project's `.cursor` folder may be a colleague's."""
        return self.folder.is_dir()

    def cautions(self) -> Iterator[str]:
        yield "Cursor's set-up follows its documentation, and has not been run in Cursor."
