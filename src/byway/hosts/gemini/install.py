"""Gemini CLI's wiring: an extension and a policy, so that none of the person's files is edited."""

from collections.abc import Iterator

from byway.core.checks import Check
from byway.hosts.gemini.hook import EVENTS, POLICY_FILE
from byway.hosts.install import entries
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import Json, Target, find, rewrite_json, skill_targets, whole_file
from byway.hosts.settings_files import HOOK_PROGRAM, read_leniently

POLICY = """\
[[rule]]
mcpName = "byway"
toolName = "*"
decision = "allow"
priority = 100

[[rule]]
toolName = "run_shell_command"
commandPrefix = "byway --as user"
decision = "ask_user"
priority = 999
"""


class GeminiInstaller(Installer):
    def targets(self) -> list[Target]:
        extension = self.hooks_path.parent.parent
        server = rewrite_json(_describe), rewrite_json(dict.clear)
        hooks = rewrite_json(_add_hooks), rewrite_json(entries.remove_hooks)
        policy = "permission to use the server, and a rule that asks you before `byway --as user`"
        manifest = extension / "gemini-extension.json"
        return [
            Target(manifest, "MCP server", "an extension with the MCP server", *server, True),
            Target(self.hooks_path, "hooks", "hooks", *hooks, shared=True),
            whole_file(self.folder / POLICY_FILE, "hooks", policy, POLICY, "# {}"),
            *skill_targets(extension / "skills"),
        ]

    def hook_checks(self, is_whole: bool) -> Iterator[Check]:
        for folder in (self.project.root / ".gemini", self.folder):
            enabled = find(read_leniently(folder, "settings.json"), "hooksConfig", "enabled")
            if enabled is False:
                remedy = f"Remove `hooksConfig.enabled` from {folder / 'settings.json'}."
                yield Check("Gemini CLI hooks", False, "hooks are switched off", remedy)
            if enabled is not None:
                return


def _describe(manifest: Json) -> None:
    manifest |= {"name": "byway", "version": "1", "mcpServers": {"byway": entries.mcp_server()}}


def _add_hooks(document: Json) -> None:
    command = entries.native_line(HOOK_PROGRAM)
    limit = 1000 * entries.TIMEOUT_SECONDS
    groups = {event: entries.group(command, name="byway", timeout=limit) for event in EVENTS}
    groups["BeforeTool"]["matcher"] = "^(run_shell_command|mcp_byway_.+)$"
    entries.add_hooks(document, groups)
