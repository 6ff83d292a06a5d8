"""The `codex` CLI as a builder, or as a plain model: in an empty folder, with no tools."""

import json
import re
from typing import Any

from byway.llm import process, replies
from byway.llm.model import ModelError, ModelUnavailable, Prompt, Reply, Usage, failure
from byway.project import git
from byway.project.options import models
from byway.project.project import Project

INSTALL_COMMAND = "npm install -g @openai/codex"
# Only its sandbox: the task's text was written by a model.
BUILD_ARGUMENTS = ["exec", "--json", "--ephemeral", "--sandbox", "workspace-write", "{prompt}"]
LOGIN = "Run `codex login`, or set the key that its provider in config.toml names."
UNWANTED_FEATURES = (
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
)
# Some models get subagents whatever the features say, and their calls would escape the cap.
_NO_SUBAGENTS = "--config=agents.enabled=false"
_STATUS = re.compile(r"status\W{1,3}([45]\d\d)\b")


def model(project: Project, executable: str) -> "Codex":
    return Codex(
        executable, project.settings.get(models.NAME), project.settings.get(models.TIMEOUT)
    )


def build_environment(project: Project, executable: str) -> dict[str, str]:
    return git.environment()


def build_progress(event: object) -> tuple[str, bool]:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
            return said, True
        case {"type": "item.started", "item": {"command": command}}:
            return f"$ {command}", False
        case {"type": "item.completed", "item": {"changes": [*changes]}}:
            return "\n".join(f"Edit {change.get('path')}" for change in changes), False
        case {"type": "error", "message": str(fault)} | {"error": {"message": str(fault)}}:
            return fault, False
    return "", False


class Codex:
    """`codex exec`, with the user's own provider and login."""

    def __init__(self, executable: str, model: str, timeout: float) -> None:
        self.name = f"codex ({model})" if model else "codex"
        self._timeout = timeout
        self._argv = [executable, "exec", "--json", "--ephemeral", "--skip-git-repo-check"]
        self._argv += ["--sandbox", "read-only", *_without_tools(executable)]
        self._argv += ["--model", model] if model else []

    def ask(self, prompt: Prompt[Any]) -> Reply:
        shape = json.dumps(replies.for_decoding(prompt.schema, constrained=False))
        with process.empty_folder() as empty:
            schema = empty / "schema.json"
            schema.write_text(shape, encoding="utf-8")
            argv = [*self._argv, "--output-schema", str(schema), "-"]
            done = process.run(argv, empty, self._timeout, f"{prompt.system}\n\n{prompt.text}")
        message = ""
        for event in map(replies.json_or_none, done.stdout.split("\n")):
            match event:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": said}}:
                    message = said
                case {"type": "turn.failed", "error": {"message": str(problem)}}:
                    raise self._error(problem)
                case {"type": "turn.completed"}:
                    usage = Usage.read(event.get("usage"), ["input_tokens"], "output_tokens")
                    return Reply(message, usage)
        raise process.crashed(done)

    def _error(self, message: str) -> ModelError:
        if "environment variable" in message.lower():
            return ModelUnavailable(f"{self.name} failed: {message}", LOGIN)
        stated = _STATUS.search(message)
        # For a request that the server refused, Codex gives only the body or its own words.
        implied = 400 if message.startswith("{") or "context window" in message else None
        return failure(self.name, int(stated[1]) if stated else implied, message, LOGIN)


def _without_tools(executable: str) -> list[str]:
    """Codex has no single switch, and refuses a feature or setting that it does not know."""
    with process.empty_folder() as empty:
        features = process.run([executable, "features", "list"], empty, 30).stdout.split()
        flags = [f"--disable={name}" for name in UNWANTED_FEATURES if name in features]
        for optional in ([_NO_SUBAGENTS], []):
            listing = process.run(
                [executable, *flags, *optional, "mcp", "list", "--json"], empty, 30
            )
            if listing.returncode == 0:
                flags += optional
                break
    try:
        names = [json.dumps(one["name"], ensure_ascii=False) for one in json.loads(listing.stdout)]
    except (ValueError, TypeError, KeyError):
        raise process.crashed(listing) from None
    # One table, since a dotted path cannot spell a name that has a dot in it.
    servers = ",".join(f"{name}={{enabled=false}}" for name in names)
    settings = (f"mcp_servers={{{servers}}}", "web_search=disabled", "notify=[]")
    return [*flags, *(f"--config={setting}" for setting in settings)]
