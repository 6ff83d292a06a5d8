"""Targets in a user's own files, in the shapes that Copilot CLI, VS Code and Cursor share."""

import re
from pathlib import Path

from byway.hosts.install import entries
from byway.hosts.install.target import Json, Target, child, discard, find, rewrite_json
from byway.hosts.settings_files import HOOK_PROGRAM

_OWN_COMMAND = re.compile(rf"/{HOOK_PROGRAM}(?:\.exe)?['\"]? \w+", re.IGNORECASE)


def server(path: Path, table: str, entry: Json) -> Target:
    """What the person has added to Byway's entry, such as variables, stays."""

    def add(document: Json) -> None:
        child(child(document, table, {}), "byway", {}).update(entry)

    def remove(document: Json) -> None:
        if find(document, table, "byway") is not None:
            discard(document, table, "byway")

    rewrites = rewrite_json(add), rewrite_json(remove)
    return Target(path, "MCP server", "the MCP server", *rewrites, shared=True)


def hooks(path: Path, wanted: dict[str, Json]) -> Target:
    """A file that lists each event's hooks directly, without groups."""

    def add(document: Json) -> None:
        document.setdefault("version", 1)
        for event, hook in wanted.items():
            listed = child(child(document, "hooks", {}), event, [])
            if list(filter(_is_own, listed)) != [hook]:
                listed[:] = [*(other for other in listed if not _is_own(other)), hook]

    def remove(document: Json) -> None:
        table = document.get("hooks")
        for event, listed in list(table.items()) if isinstance(table, dict) else ():
            if isinstance(listed, list) and any(map(_is_own, listed)):
                listed[:] = [other for other in listed if not _is_own(other)]
                if not listed:
                    discard(document, "hooks", event)
                if document == {"version": 1}:
                    document.clear()

    return Target(path, "hooks", "hooks", rewrite_json(add), rewrite_json(remove), shared=True)


def hook_for_each_shell(host: str) -> Json:
    """It succeeds even once Byway is gone, because a hook that fails would refuse the tool call."""
    return {
        "type": "command",
        "bash": f"{entries.command_line(HOOK_PROGRAM, host)} || true",
        "powershell": f"{entries.powershell_line(HOOK_PROGRAM, host)}; exit 0",
        "timeoutSec": entries.TIMEOUT_SECONDS,
    }


def _is_own(hook: object) -> bool:
    return any(_OWN_COMMAND.search(str(find(hook, key))) for key in ("command", "bash"))
