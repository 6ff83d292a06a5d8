"""The hosts. Nothing else imports a host's folder: adding one takes its folder and a line here."""

from byway.hosts.base import Host
from byway.hosts.claude import ClaudeCode
from byway.hosts.codex import Codex
from byway.hosts.copilot import Copilot
from byway.hosts.cursor import Cursor
from byway.hosts.gemini import Gemini
from byway.hosts.opencode import OpenCode
from byway.hosts.vscode import VSCode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer
    from byway.project.project import Project

HOSTS = (
    ClaudeCode(),
    Codex(),
    Gemini(),
    Copilot(),
    OpenCode(),
    Cursor(),
    VSCode(),
    Host("qwen", "Qwen Code", ("QWEN_CODE", "QWEN_CODE_SESSION_ID"), "QWEN_CODE_SESSION_ID"),
    Host("pi", "pi", ("PI_CODING_AGENT",), "PI_SESSION_ID"),
    Host("agent", "Another agent", ("AI_AGENT",)),  # Last, because several of the others set it.
)
BY_NAME = {host.name: host for host in HOSTS}
WITH_LOGS = [host for host in HOSTS if host.logs]


def read_event(raw: "dict[str, Any]", environ: "Mapping[str, str]", meant_for: str = "") -> "Event":
    """A hook that is `meant_for` one host does nothing when another runs it."""
    from byway.hosts.events import Event

    if host := BY_NAME.get(meant_for):
        return host.event(raw, environ) or Event({}, environ)
    # Later hosts copy the payloads of earlier ones and add to them, so they are asked first.
    events = (host.event(raw, environ) for host in reversed(HOSTS) if not host.hook_is_named)
    return next(filter(None, events), None) or Event(raw, environ)


def installers(project: "Project", names: "Sequence[str]" = ()) -> "list[Installer]":
    """For the named hosts, or else for all that can be set up."""
    environ = project.environ
    every = {
        host.name: installer(
            host.name, host.title, host.folder(environ), host.hooks_path(environ), project
        )
        for host in HOSTS
        if (installer := host.installer())
    }
    borrowers = [one for one in every.values() if BY_NAME[one.name].borrows_hooks]
    is_borrowed = any(one.name in names or one.is_found() for one in borrowers)
    for one in every.values():
        one.is_borrowed = is_borrowed
    return [every[name] for name in dict.fromkeys(names or every)]


def is_connected(project: "Project") -> bool:
    return any(host.is_connected(project) for host in HOSTS)
