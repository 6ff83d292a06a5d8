"""OpenCode's wiring: one plugin, which also adds the server, so that no settings file is edited."""

import json
from pathlib import Path

from byway.hosts.install.entries import program
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import Target, skill_targets, whole_file
from byway.hosts.settings_files import HOOK_PROGRAM


class OpenCodeInstaller(Installer):
    def targets(self) -> list[Target]:
        plugin = Path(__file__).with_name("plugin.js").read_text("utf-8")
        for name in ("byway", HOOK_PROGRAM):
            plugin = plugin.replace(f'= "{name}"\n', f"= {json.dumps(program(name))}\n", 1)
        summary = "a plugin with the MCP server, hooks, and a rule that asks before `--as user`"
        return [
            whole_file(self.hooks_path, "hooks", summary, plugin, "// {}"),
            *skill_targets(self.folder / "skills"),
        ]
