"""Byway's entries in a `hooks` table, which has the same shape in both hosts."""

from typing import Any

from byway.hosts.connection import HOOK_PROGRAM
from byway.hosts.events import CLAUDE
from byway.hosts.install.programs import command_line, runs
from byway.hosts.install.target import Json, child, discard, find

TIMEOUT_SECONDS = 10
EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "PreCompact",
    "SessionEnd",
)


def groups(host: str, command: str) -> dict[str, Json]:
    """One group for each event."""

    def group(**extra: Any) -> Json:
        handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        return {"hooks": [handler | extra]}

    wanted = {event: group() for event in EVENTS}
    wanted["SessionEnd"] = group(timeout=3)  # Codex warns about anything longer.
    # Other tools start no process until they finish.
    wanted["PreToolUse"]["matcher"] = "^(Bash|PowerShell|mcp__(plugin_byway_)?byway__.+)$"
    if host == CLAUDE:
        wanted["PostToolUseFailure"] = group()
        wanted["FileChanged"] = group(asyncRewake=True)
    return wanted


def add(document: Json, host: str) -> None:
    table = child(document, "hooks", {})
    for event, group in groups(host, command_line(HOOK_PROGRAM)).items():
        listed = child(table, event, [])
        if [entry for entry in listed if _own_handlers(entry)] != [group]:
            # Codex trusts hooks by position, so other people's must keep theirs.
            alone = (n for n, entry in enumerate(listed) if _without_own([entry]) == [])
            position = next(alone, len(listed))
            others = _without_own(listed)
            table[event] = [*others[:position], group, *others[position:]]


def remove(document: Json) -> None:
    table = document.get("hooks")
    for event, listed in list(table.items()) if isinstance(table, dict) else ():
        if isinstance(listed, list) and any(map(_own_handlers, listed)):
            listed[:] = _without_own(listed)
            if not listed:
                discard(document, "hooks", event)


def _own_handlers(group: Any) -> list[Json]:
    handlers = find(group, "hooks")
    listed = handlers if isinstance(handlers, list) else []
    return [handler for handler in listed if runs(handler, HOOK_PROGRAM)]


def _without_own(listed: list[Any]) -> list[Any]:
    kept = []
    for group in listed:
        own = _own_handlers(group)
        if not own:
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if handler not in own]:
            kept.append(group | {"hooks": others})
    return kept
