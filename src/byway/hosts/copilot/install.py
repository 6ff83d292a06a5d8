"""Copilot CLI's wiring. It is per user, because it skips the hooks of an untrusted project."""

import os
import shutil
from collections.abc import Iterator

from byway.core.checks import Check
from byway.hosts.install import entries, user_files
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import Target, skill_targets
from byway.hosts.settings_files import read_leniently

_EVENTS = (
    "SessionStart",
    "userPromptTransformed",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
)


class CopilotInstaller(Installer):
    def targets(self) -> list[Target]:
        hook = user_files.hook_for_each_shell(self.name)
        hooks = dict.fromkeys(_EVENTS, hook) | {"PreToolUse": hook | {"matcher": "Bash|byway-.+"}}
        server = {"type": "stdio", **entries.mcp_server(), "tools": ["*"]}
        return [
            user_files.server(self.folder / "mcp-config.json", "mcpServers", server),
            user_files.hooks(self.hooks_path, hooks),
            *skill_targets(self.folder / "skills"),
        ]

    def is_found(self) -> bool:
        """Editors make its folder too."""
        program = shutil.which(self.name, path=self.project.environ.get("PATH", os.defpath))
        return bool(program) or (self.folder / "session-state").exists() or self.hooks_path.exists()

    def hook_checks(self, is_whole: bool) -> Iterator[Check]:
        for name in ("settings.json", self.hooks_path):
            if read_leniently(self.folder, name).get("disableAllHooks") is True:
                remedy = f"Remove `disableAllHooks` from {self.folder / name}."
                yield Check("Copilot CLI hooks", False, "hooks are switched off", remedy)
