"""The agent that builds an item, and the check that its work must pass."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from byway.actions import commands
from byway.actions.committing import scratch
from byway.core.errors import Refused
from byway.core.secrets import redact
from byway.core.text import shorten
from byway.hosts.table import BY_NAME, HOSTS
from byway.llm.replies import json_or_none
from byway.project import git, launch
from byway.project.files import write_atomic
from byway.project.options import models
from byway.project.options.execution import (
    ACP_COMMAND,
    ACP_MODE,
    AGENT_COMMAND,
    MAX_OUTPUT,
    TIMEOUT,
    VERIFY,
)
from byway.project.options.shortlist import BUILD_TIMEOUT
from byway.project.project import Project
from byway.shortlist.model_choice import CLIENTS

Listener = Callable[[str], None]
#: What an event of the agent's adds to the progress, and whether those are its own words.
Reader = Callable[[object], tuple[str, bool]]

NAME = "builder"
TASK_FILE = ".byway-task.md"
_LONGEST_SUMMARY = 2000


class Agent(NamedTuple):
    """`command` has `{prompt}` still to fill in. With a `reader`, it prints a JSON event a line."""

    name: str
    command: list[str]
    reader: Reader | None = None
    environ: Mapping[str, str] = MappingProxyType({})


class Report(NamedTuple):
    summary: str
    fault: str


def choose(project: Project) -> Agent:
    """A configured command, else a client that is installed."""
    if words := launch.configured(project, ACP_COMMAND):
        return _by_protocol(project, words)
    if words := launch.configured(project, AGENT_COMMAND, "{prompt}"):
        return Agent(Path(words[0]).stem, words)
    preferred = project.settings.get(models.PROVIDER)
    for name in sorted(CLIENTS, key=lambda name: name != preferred):
        if executable := shutil.which(name):
            client = CLIENTS[name]
            return Agent(name, [executable, *client.BUILD_ARGUMENTS], client.build_progress)
    speakers = {host.name: way[0] for host in HOSTS if (way := host.acp(project.environ))}
    for name, arguments in speakers.items():
        if shutil.which(name):
            return _by_protocol(project, [name, *arguments])
    raise Refused(
        "No coding agent is available to build with.",
        f"Install one of {', '.join([*CLIENTS, *speakers])}, "
        f"or set {ACP_COMMAND.name} or {AGENT_COMMAND.name}.",
    )


def _by_protocol(project: Project, words: list[str]) -> Agent:
    # The host may be started through another program, as in `npx @google/gemini-cli@latest`.
    names = [re.split("[-@.]", Path(word).name)[0] for word in words]
    ways = (BY_NAME[name].acp(project.environ) for name in names if name in BY_NAME)
    _, mode, environ = next(filter(None, ways), ([], "", {}))
    mode = project.settings.get(ACP_MODE).strip() or mode
    own = [sys.executable, "-P", "-m", "byway.building.acp", mode, "{prompt}"]
    return Agent(Path(words[0]).stem, [*own, *words], _protocol_event, environ)


def _protocol_event(event: object) -> tuple[str, bool]:
    match event:
        case {"said": str(text)}:
            return text, True
        case {"did": str(text)}:
            return text, False
    return "", False


def run(
    project: Project, agent: Agent, task: str, identifier: str, worktree: Path, hear: Listener
) -> Report:
    program, task_file = shutil.which(agent.command[0]) or "", worktree / TASK_FILE
    if program.lower().endswith((".cmd", ".bat")):
        # Windows passes a batch file's arguments through its shell, so the text goes in a file.
        task_file.unlink(missing_ok=True)
        write_atomic(task_file, task)
        task = f"Carry out the task in {TASK_FILE}"
    values = {"{prompt}": task, "{id}": identifier, "{agent}": ""}
    client = CLIENTS.get(Path(program).stem)
    environ = client.build_environment(project, program) if client else git.environment()
    events = _Events(agent.reader, worktree, hear) if agent.reader else None
    timeout = project.settings.get(BUILD_TIMEOUT)
    try:
        ran = commands.run(
            [values.get(word, word) for word in agent.command],
            worktree,
            timeout=timeout,
            max_output=project.settings.get(MAX_OUTPUT),
            # Byway would take the shell of an agent that it does not know for the person's.
            env={**environ, **agent.environ, "BYWAY_ACTOR": NAME},
            on_output=events.take if events else hear,
        )
    finally:
        task_file.unlink(missing_ok=True)
    if events is None:
        return Report(_ending(ran.output), _fault("The agent", ran, timeout))
    events.take("\n")
    summary = shorten(redact(events.said.strip()), _LONGEST_SUMMARY)
    return Report(summary, _fault("The agent", ran._replace(output=events.last), timeout))


def verify(project: Project, worktree: Path, hear: Listener) -> str:
    """What went wrong, or "". The command comes from local settings, never from the worktree."""
    command = project.settings.get(VERIFY).strip()
    hear(f"$ {command}\n")
    environ = scratch.environment(worktree)
    return fault_of(project, f"The check `{command}`", command, worktree, environ, hear)


def fault_of(
    project: Project,
    name: str,
    command: str | list[str],
    worktree: Path,
    environ: dict[str, str],
    hear: Listener,
) -> str:
    timeout, limit = project.settings.get(TIMEOUT), project.settings.get(MAX_OUTPUT)
    ran = commands.run(
        command, worktree, timeout=timeout, max_output=limit, env=environ, on_output=hear
    )
    return _fault(name, ran, timeout)


def _fault(name: str, ran: commands.CommandResult, timeout: float) -> str:
    if ran.timed_out:
        return f"{name} timed out after {timeout:g} seconds."
    last_line = shorten(redact(ran.output.strip().rpartition("\n")[2]), 200)
    return (
        f"{name} exited with status {ran.exit_code}. {last_line}".strip() if ran.exit_code else ""
    )


def _ending(output: str) -> str:
    text = redact(output).strip()
    ending = text[-_LONGEST_SUMMARY:]
    return text if ending == text else ending.partition("\n")[2] or ending


class _Events:
    """Turns an agent's events into lines for a person, and keeps its last words."""

    def __init__(self, reader: Reader, worktree: Path, hear: Listener) -> None:
        self._reader = reader
        self._inside = f"{worktree}{os.sep}"
        self._hear = hear
        self._partial = self.said = self.last = ""

    def take(self, text: str) -> None:
        *lines, self._partial = (self._partial + text).split("\n")
        heard = ""
        for line in lines:
            event = json_or_none(line)
            told, is_said = self._reader(event) if isinstance(event, dict) else (line, False)
            if (told := told.replace(self._inside, "")).strip():
                heard += f"{told.rstrip()}\n"
                self.last, self.said = told, told if is_said else self.said
        self._hear(heard)
