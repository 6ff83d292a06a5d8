"""Byway's hook and server entries, in the shape that most hosts share."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from byway.core.errors import NotFound
from byway.hosts.events import HOOK_TOOL
from byway.hosts.install.target import Json, child, discard, find
from byway.hosts.settings_files import HOOK_PROGRAM, SERVER

TIMEOUT_SECONDS = 10
_WARM_TIMEOUT_SECONDS = 4  # A server that hangs costs this on each call. A sync may take 3.
_WARM_FIELDS = (
    "hook_event_name",
    "session_id",
    "cwd",
    "transcript_path",
    "tool_name",
    "tool_input",
)
_PLAIN = re.compile(r"[\w/:.+~-]+")  # means the same in every shell
_POWERSHELL_QUOTES = "['\u2018-\u201b]"  # It takes typographic ones for its own.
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


def group(command: str, **extra: Any) -> Json:
    return {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS} | extra]}


def warm_group(host: str, fields: Iterable[str], **extra: Any) -> Json:
    """Calls the running MCP server with the usual fields of a tool event, and `fields`."""
    given = {"host": host} | {name: f"${{{name}}}" for name in (*_WARM_FIELDS, *fields)}
    handler = {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL, "input": given}
    return {"hooks": [handler | {"timeout": _WARM_TIMEOUT_SECONDS} | extra]}


def usual_groups(command: str) -> dict[str, Json]:
    """One group for each event."""
    wanted = {event: group(command) for event in EVENTS}
    wanted["SessionEnd"] = group(command, timeout=3)  # A host may warn about anything longer.
    # Other tools start no process until they finish.
    wanted["PreToolUse"]["matcher"] = "^(Bash|PowerShell|mcp__(plugin_byway_)?byway__.+)$"
    return wanted


def add_hooks(document: Json, groups: Mapping[str, Json | list[Json]]) -> None:
    table = child(document, "hooks", {})
    for event, given in groups.items():
        listed, wanted = child(table, event, []), given if isinstance(given, list) else [given]
        if [entry for entry in listed if _own_handlers(entry)] != wanted:
            # A host may trust hooks by position, so other people's must keep theirs.
            alone = (n for n, entry in enumerate(listed) if _without_own([entry]) == [])
            position = next(alone, len(listed))
            others = _without_own(listed)
            table[event] = [*others[:position], *wanted, *others[position:]]


def remove_hooks(document: Json) -> None:
    table = document.get("hooks")
    for event, listed in list(table.items()) if isinstance(table, dict) else ():
        if isinstance(listed, list) and any(map(_own_handlers, listed)):
            listed[:] = _without_own(listed)
            if not listed:
                discard(document, "hooks", event)


def _own_handlers(group: Any) -> list[Json]:
    handlers = find(group, "hooks")
    listed = handlers if isinstance(handlers, list) else []
    return [handler for handler in listed if is_own(handler)]


def is_own(handler: Any) -> bool:
    is_warm = (find(handler, "server"), find(handler, "tool")) == (SERVER, HOOK_TOOL)
    return is_warm or runs(handler, HOOK_PROGRAM)


def _without_own(listed: list[Any]) -> list[Any]:
    kept = []
    for group in listed:
        own = _own_handlers(group)
        if not own:
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if handler not in own]:
            kept.append(group | {"hooks": others})
    return kept


def program(name: str) -> str:
    """By full path, since a host's PATH may lack it."""
    beside = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    found = shutil.which(name, path=os.pathsep.join(beside)) or shutil.which(name)
    if found is None:
        raise NotFound(
            f"Cannot find the program {name}.", "Install Byway with pip, pipx or `uv tool install`."
        )
    return Path(found).absolute().as_posix()


def command_line(name: str, *arguments: str) -> str:
    """For a POSIX shell, which on Windows is Git Bash."""
    path = program(name)
    return " ".join([path if _PLAIN.fullmatch(path) else shlex.quote(path), *arguments])


def powershell_line(name: str, *arguments: str) -> str:
    """PowerShell only prints a quoted path, unless `&` comes first."""
    path = program(name)
    quoted = re.sub(_POWERSHELL_QUOTES, r"\g<0>\g<0>", path)
    return " ".join([path if _PLAIN.fullmatch(path) else f"& '{quoted}'", *arguments])


def native_line(name: str, *arguments: str) -> str:
    """For a host that runs hooks through PowerShell on Windows."""
    return (powershell_line if sys.platform == "win32" else command_line)(name, *arguments)


def runs(entry: object, name: str, *arguments: str) -> bool:
    """Whether a host's command entry runs just this, from whichever folder Byway was in."""
    command = entry.get("command") if isinstance(entry, dict) else None
    if not isinstance(command, str):
        return False
    try:
        path, *rest = shlex.split(command.removeprefix("& "))
    except ValueError:  # An earlier `init` on Windows left an apostrophe in the path unquoted.
        path, *rest = command.split() or [""]
    is_program = re.fullmatch(rf"(.*/)?{re.escape(name)}(\.exe)?", path, re.IGNORECASE)
    return bool(is_program) and tuple(rest) == arguments


def mcp_server() -> dict[str, object]:
    return {"command": program("byway"), "args": ["mcp"]}
