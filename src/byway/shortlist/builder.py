"""The agent that builds one item, and the check that its work must pass."""

import shutil
from collections.abc import Callable
from pathlib import Path

from byway.actions import commands
from byway.core.errors import Refused
from byway.core.secrets import redact
from byway.core.text import shorten
from byway.project import git, launch
from byway.project.files import write_atomic
from byway.project.options import models
from byway.project.options.execution import AGENT_COMMAND, MAX_OUTPUT, TIMEOUT, VERIFY
from byway.project.options.shortlist import BUILD_TIMEOUT
from byway.project.project import Project
from byway.shortlist import model_choice, prompts
from byway.shortlist.envelope import Source, fit
from byway.shortlist.work import Work

OnOutput = Callable[[str], None] | None

TASK_FILE = ".byway-task.md"
MAX_TASK = 16_000  # The prompt is an argument, and Windows allows 32,767 characters in all.


def agent_command(project: Project) -> list[str]:
    """The configured command, else a client that is installed. `{prompt}` is still to fill in."""
    if words := launch.configured(project, AGENT_COMMAND, "{prompt}"):
        return words
    preferred = project.settings.get(models.PROVIDER)
    for name in sorted(model_choice.CLIENTS, key=lambda name: name != preferred):
        if executable := shutil.which(name):
            return [executable, *model_choice.CLIENTS[name].BUILD_ARGUMENTS]
    raise Refused(
        "No coding agent is available to build with.",
        f"Install the {' or '.join(model_choice.CLIENTS)} CLI, or set {AGENT_COMMAND.name}.",
    )


def prompt(work: Work) -> str:
    anchor = f"Starts from: {work.anchor}\n" if work.anchor else ""
    files = f"Files: {', '.join(work.files)}\n" if work.files else ""
    task = Source("task", work.id, f"{work.title}\n{anchor}{files}\n{work.details}")
    return prompts.BUILD.format(task=fit(task, MAX_TASK)[0])


def run_agent(project: Project, work: Work, worktree: Path, on_output: OnOutput) -> str:
    """What went wrong, or ""."""
    words, text, task_file = agent_command(project), prompt(work), worktree / TASK_FILE
    if (shutil.which(words[0]) or "").lower().endswith((".cmd", ".bat")):
        # Windows passes a batch file's arguments through its shell, so the text goes in a file.
        task_file.unlink(missing_ok=True)
        write_atomic(task_file, text)
        text = f"Carry out the task in {TASK_FILE}"
    values = {"{prompt}": text, "{id}": work.id, "{agent}": ""}
    command = [values.get(word, word) for word in words]
    client = model_choice.CLIENTS.get(Path(command[0]).stem) if shutil.which(command[0]) else None
    environ = client.build_environment(project, command[0]) if client else git.environment()
    timeout = project.settings.get(BUILD_TIMEOUT)
    try:
        return _run(project, "The agent", command, worktree, timeout, on_output, environ)
    finally:
        task_file.unlink(missing_ok=True)


def verify(project: Project, worktree: Path, on_output: OnOutput) -> str:
    """What went wrong, or "". The command comes from local settings, never from the worktree."""
    command, timeout = project.settings.get(VERIFY), project.settings.get(TIMEOUT)
    name = f"The check `{command}`"
    return _run(project, name, command, worktree, timeout, on_output, git.environment())


def _run(
    project: Project,
    name: str,
    command: str | list[str],
    worktree: Path,
    timeout: float,
    on_output: OnOutput,
    environ: dict[str, str],
) -> str:
    limit = project.settings.get(MAX_OUTPUT)
    ran = commands.run(
        command, worktree, timeout=timeout, max_output=limit, env=environ, on_output=on_output
    )
    if ran.timed_out:
        return f"{name} timed out after {timeout:g} seconds."
    last_line = shorten(redact(ran.output.strip().rpartition("\n")[2]), 200)
    return (
        f"{name} exited with status {ran.exit_code}. {last_line}".strip() if ran.exit_code else ""
    )
