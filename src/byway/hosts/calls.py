"""Notes from Claude Code's hook about a tool call that is about to reach Byway.

Neither an MCP server nor a shell command is told which subagent called it, or whether the person
was asked. The hook is, and passes it on here, where no argument of the model's can interfere.
"""

import json
import os
import time

from byway.project.user_folders import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from byway.hosts.events import Event

_KEPT_SECONDS = 24 * 3600


class Call:
    def __init__(self, fields: "Mapping[str, object]") -> None:
        self.session_id = str(fields.get("session_id", ""))
        self.subagent_id = str(fields.get("subagent_id", ""))
        self.subagent_type = str(fields.get("subagent_type", ""))
        self.cwd = str(fields.get("cwd", ""))
        self.command = str(fields.get("command", ""))
        self.prompted = fields.get("prompted") is True


def folder(environ: "Mapping[str, str]") -> str:
    return os.path.join(state_folder(environ), "calls")


def announce(environ: "Mapping[str, str]", event: "Event", prompted: bool = False) -> None:
    os.makedirs(folder(environ), mode=0o700, exist_ok=True)
    call = Call({**vars(event), "prompted": prompted})
    with open(_path(environ, event), "w", encoding="ascii") as file:
        json.dump(vars(call), file)
    for entry in os.scandir(folder(environ)):  # A refused call is never reported as finished.
        _remove(entry.path, older_than=_KEPT_SECONDS)


def finish(environ: "Mapping[str, str]", event: "Event") -> None:
    _remove(_path(environ, event))


def tool_call(environ: "Mapping[str, str]", tool_use_id: str) -> Call | None:
    return _read(os.path.join(folder(environ), _name("tool", tool_use_id)))


def shell_call(environ: "Mapping[str, str]", session: str, words: "Sequence[str]") -> Call | None:
    """The one announced command of this session that could have given these arguments."""
    try:
        paths = [entry.path for entry in os.scandir(folder(environ))]
    except OSError:
        return None
    prefix = os.path.join(folder(environ), _name("shell", session, ""))
    announced = (_read(path) for path in paths if path.startswith(prefix))
    # Quoting can change how any other word is spelled.
    plain = [word for word in words if word.replace("-", "").isalnum()]
    matches = [call for call in announced if call and all(word in call.command for word in plain)]
    return matches[0] if len(matches) == 1 else None


def _path(environ: "Mapping[str, str]", event: "Event") -> str:
    shell = ("shell", event.session_id, event.subagent_id)
    parts = shell if event.command else ("tool", event.tool_use_id)
    return os.path.join(folder(environ), _name(*parts))


def _name(*parts: str) -> str:
    return "_".join("".join(filter(str.isalnum, part[:80])) for part in parts)


def _read(path: str) -> Call | None:
    try:
        with open(path, "rb") as file:
            return Call(dict(json.load(file)))
    except (OSError, TypeError, ValueError):
        return None


def _remove(path: str, older_than: float = 0) -> None:
    try:
        if not older_than or time.time() - os.path.getmtime(path) > older_than:
            os.unlink(path)
    except OSError:
        return  # Another hook was first.
