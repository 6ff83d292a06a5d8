"""Codex's wiring. It is per user, because Codex asks for hook trust anew in each file."""

from functools import partial
from pathlib import Path

from byway.hosts.codex.config import add_server, remove_server
from byway.hosts.events import CODEX
from byway.hosts.folders import CODEX_RULES, codex_folder
from byway.hosts.install import hook_entries
from byway.hosts.install.target import Target, rewrite_json, skill_targets, whole_file
from byway.project.project import Project

# A hook cannot make Codex ask the person. A rule can.
RULES = """\
prefix_rule(
    pattern = ["byway", "--as", "user"],
    decision = "prompt",
    justification = "Byway will record this as your own decision",
)
"""


def targets(project: Project) -> list[Target]:
    folder = Path(codex_folder(project.environ))
    server = "the MCP server, permission to use it, and 10 s for servers to start"
    hooks = rewrite_json(partial(hook_entries.add, host=CODEX)), rewrite_json(hook_entries.remove)
    rule = "a rule that asks you before `byway --as user`"
    return [
        Target(folder / "config.toml", "MCP server", server, add_server, remove_server, True),
        Target(folder / "hooks.json", "hooks", "hooks", *hooks, shared=True),
        whole_file(folder / CODEX_RULES, "hooks", rule, RULES, "# {}"),
        *skill_targets(folder / "skills"),
    ]
