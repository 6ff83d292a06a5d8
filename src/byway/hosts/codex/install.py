"""Codex's wiring. It is per user, because Codex asks for hook trust anew in each file."""

import shutil
from collections.abc import Iterator

from byway.core.checks import Check
from byway.core.text import plural
from byway.hosts.codex import trust
from byway.hosts.codex.config import add_server, remove_server
from byway.hosts.codex.hook import RULES_FILE
from byway.hosts.install import hook_entries
from byway.hosts.install.installer import Installer
from byway.hosts.install.programs import command_line
from byway.hosts.install.target import Json, Target, rewrite_json, skill_targets, whole_file
from byway.hosts.settings_files import HOOK_PROGRAM

# A hook cannot make Codex ask the person. A rule can.
RULES = """\
prefix_rule(
    pattern = ["byway", "--as", "user"],
    decision = "prompt",
    justification = "Byway will record this as your own decision",
)
"""


class CodexInstaller(Installer):
    def targets(self) -> list[Target]:
        folder = self.folder
        server = "the MCP server, permission to use it, and 10 s for servers to start"
        hooks = rewrite_json(_add_hooks), rewrite_json(hook_entries.remove)
        rule = "a rule that asks you before `byway --as user`"
        return [
            Target(folder / "config.toml", "MCP server", server, add_server, remove_server, True),
            Target(folder / "hooks.json", "hooks", "hooks", *hooks, shared=True),
            whole_file(folder / RULES_FILE, "hooks", rule, RULES, "# {}"),
            *skill_targets(folder / "skills"),
        ]

    def next_steps(self) -> Iterator[str]:
        yield "Codex skips hooks until you trust them: type /hooks there."

    def hook_checks(self, is_whole: bool) -> Iterator[Check]:
        if not is_whole:
            return
        name, hooks = "Codex hook trust", trust.own_hooks(self.folder, self.project.environ)
        if not hooks:
            yield Check(name, False, "hooks are switched off", "Remove `features.hooks = false`.")
        elif skipped := sum(not hook.runs for hook in hooks):
            detail = f"Codex skips {skipped} of {plural(len(hooks), 'hook')} as untrusted or off"
            remedy = "Type /hooks in Codex, and trust and enable Byway's hooks."
            yield Check(name, not self._is_used(), f"{detail}, so answers may not reach it", remedy)
        else:
            yield Check(name, True, f"all {len(hooks)} hooks are trusted")

    def _is_used(self) -> bool:
        """Its editor extension and its app put no program on the PATH, but leave sessions."""
        program = shutil.which("codex", path=self.project.environ.get("PATH"))
        return bool(program) or (self.folder / "sessions").is_dir()


def _add_hooks(document: Json) -> None:
    hook_entries.add(document, hook_entries.usual_groups(command_line(HOOK_PROGRAM)))
