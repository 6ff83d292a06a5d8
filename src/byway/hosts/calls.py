"""Notes from the hook about a tool call that is about to reach Byway.

A host may tell neither an MCP server nor a shell command which subagent called it, or whether the
person was asked. The hook is told, and passes it on here, out of reach of the model's arguments.
"""

import json
import os
import time

from byway.project.user_folders import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from byway.hosts.events import Event

_KEPT_SECONDS = 24 * 3600


class Agent:
    """Who is calling Byway. `prompted` says that the host put this very call to the person."""

    def __init__(
        self,
        session_id: str,
        subagent_id: str = "",
        subagent_type: str = "",
        cwd: str = "",
        command: str = "",
        prompted: bool = False,
    ) -> None:
        self.session_id = session_id
        self.subagent_id = subagent_id
        self.subagent_type = subagent_type
        self.cwd = cwd
        self.command = command
        self.prompted = prompted


def folder(environ: "Mapping[str, str]") -> str:
    return os.path.join(state_folder(environ), "calls")


def announce(event: "Event", prompted: bool) -> None:
    environ = event.environ
    os.makedirs(folder(environ), mode=0o700, exist_ok=True)
    names = event.session_id, event.subagent_id, event.subagent_type
    call = Agent(*names, event.cwd, event.command, prompted)
    with open(_path(event), "w", encoding="ascii") as file:
        json.dump(vars(call), file)
    for entry in os.scandir(folder(environ)):  # A refused call is never reported as finished.
        _remove(entry.path, older_than=_KEPT_SECONDS)


def finish(event: "Event") -> None:
    _remove(_path(event))


def tool_call(environ: "Mapping[str, str]", tool_use_id: str) -> Agent | None:
    return _read(os.path.join(folder(environ), _name("tool", tool_use_id)))


def call_with(environ: "Mapping[str, str]", host: str, arguments: "dict[str, Any]") -> Agent | None:
    """For a host that gives its server no id: the latest call with these arguments."""
    return _read(os.path.join(folder(environ), _name("tool", host, _digest(arguments))))


def shell_call(environ: "Mapping[str, str]", caller: str, words: "Sequence[str]") -> Agent | None:
    """The one announced command of a session, or of a host, that could have given these words."""
    try:
        paths = [entry.path for entry in os.scandir(folder(environ))]
    except OSError:
        return None
    prefix = os.path.join(folder(environ), _name("shell", caller, ""))
    matches = [call for path in paths if path.startswith(prefix) and (call := _read(path))]
    # Quoting can change how any other word is spelled, so those only settle a tie.
    plain = [word for word in words if word.replace("-", "").isalnum()]
    for needed in (plain, words):
        matches = [call for call in matches if all(word in call.command for word in needed)]
        if len(matches) == 1:
            return matches[0]
    return None


def _path(event: "Event") -> str:
    parts: tuple[str, ...]
    if event.names_its_calls:
        shell = ("shell", event.session_id, event.subagent_id)
        parts = shell if event.command else ("tool", event.tool_use_id)
    elif event.command:
        parts = ("shell", event.host, _digest(event.command))
    else:
        parts = ("tool", event.host, _digest(event.tool_input))
    return os.path.join(folder(event.environ), _name(*parts))


def _digest(value: object) -> str:
    import zlib

    return str(zlib.crc32(json.dumps(value, sort_keys=True).encode()))


def _name(*parts: str) -> str:
    return "_".join("".join(filter(str.isalnum, part[:80])) for part in parts)


def _read(path: str) -> Agent | None:
    try:
        with open(path, "rb") as file:
            return Agent(**json.load(file))
    except (OSError, TypeError, ValueError):
        return None


def _remove(path: str, older_than: float = 0) -> None:
    try:
        if not older_than or time.time() - os.path.getmtime(path) > older_than:
            os.unlink(path)
    except OSError:
        return  # Another hook was first.
