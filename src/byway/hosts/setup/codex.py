"""Codex's wiring. It is per user, because Codex asks for hook trust anew in each file."""

from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from byway.hosts.folders import CODEX_RULES, codex_folder
from byway.hosts.payload import CODEX
from byway.hosts.setup import hook_entries
from byway.hosts.setup.programs import command_line, mcp_server
from byway.hosts.setup.target import Json, Target, rewrite_json, skill_targets, whole_file
from byway.project.project import Project

# A hook cannot make Codex ask the person. A rule can.
RULES = """\
prefix_rule(
    pattern = ["byway", "--as", "user"],
    decision = "prompt",
    justification = "Byway will record this as your own decision",
)
"""
# A person's own choice for any of these is kept.
SERVER_DEFAULTS = {
    "default_tools_approval_mode": "approve",
    "omit_tools_from": ["deferred"],
    "env_vars": ["BYWAY_STORE", "XDG_CONFIG_HOME"],
}


def targets(project: Project) -> list[Target]:
    folder = Path(codex_folder(project.environ))
    server = "the MCP server, with permission to use it"
    hooks = rewrite_json(_add_hooks), rewrite_json(hook_entries.remove)
    rule = "a rule that asks you before `byway --as user`"
    return [
        Target(folder / "config.toml", "MCP server", server, _add_server, _remove_server, True),
        Target(folder / "hooks.json", "hooks", "hooks", *hooks, shared=True),
        whole_file(folder / CODEX_RULES, "hooks", rule, RULES, "# {}"),
        *skill_targets(folder / "skills"),
    ]


def _add_hooks(document: Json) -> None:
    hook_entries.add(document, hook_entries.groups(CODEX, command_line(hook_entries.PROGRAM)))


def _add_server(text: str) -> str:
    document = _parse(text)
    servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, MutableMapping):
        raise ValueError("mcp_servers must be a table")
    empty = tomlkit.inline_table() if isinstance(servers, InlineTable) else tomlkit.table()
    if "byway" not in servers:
        empty.update(mcp_server() | SERVER_DEFAULTS)
        servers["byway"] = empty
    elif not isinstance(servers["byway"], MutableMapping):
        raise ValueError("mcp_servers.byway must be a table")
    else:
        server = servers["byway"]
        for key, value in {**SERVER_DEFAULTS, **server, **mcp_server()}.items():
            if server.get(key) != value:
                server[key] = value
    return _checked(document)


def _remove_server(text: str) -> str:
    document = _parse(text)
    servers = document.get("mcp_servers")
    if not isinstance(servers, MutableMapping) or "byway" not in servers:
        return text
    del servers["byway"]
    if not servers:
        document.pop("mcp_servers", None)
    remaining = _checked(document).rstrip("\n")
    return remaining and remaining + "\n"


def _parse(text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def _checked(document: Any) -> str:
    """Codex will not start on a broken file, so the new text has to read back as intended."""
    text: str = tomlkit.dumps(document)
    if _parse(text).unwrap() != document.unwrap():
        raise ValueError("its layout cannot be edited safely")
    return text
