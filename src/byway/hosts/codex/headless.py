"""The `codex` CLI as a builder, or as a model with no files and no tools of its own."""

import json
import re
from dataclasses import replace
from typing import Any

from byway.llm import process, replies, tool_server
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
# A read-only sandbox still has apply_patch, whose errors tell whether any file holds a given line.
_NO_FILES = {"CODEX_EXEC_SERVER_URL": "none"}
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
        flags, self._servers = _without_tools(executable)
        self._argv += ["--sandbox", "read-only", *flags]
        self._argv += ["--model", model] if model else []

    def ask(self, prompt: Prompt[Any]) -> Reply:
        shape = json.dumps(replies.for_decoding(prompt.schema, constrained=False))
        with process.empty_folder() as empty, tool_server.serving(prompt.reading) as tools:
            schema = empty / "schema.json"
            schema.write_text(shape, encoding="utf-8")
            # One table, since a dotted path cannot spell a name that has a dot in it.
            servers = ",".join([*self._servers, *([_lent(tools)] if prompt.reading else [])])
            argv = [*self._argv, f"--config=mcp_servers={{{servers}}}"]
            argv += ["--output-schema", str(schema), "-"]
            text = f"{prompt.system} {tools.instructions}\n\n{prompt.text}"
            environ = tools.environment(git.environment() | _NO_FILES)
            done = process.run(argv, empty, self._timeout, text, environ, tools.check)
        message = ""
        for event in map(replies.json_or_none, done.stdout.split("\n")):
            match event:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": said}}:
                    message = said
                case {"type": "turn.failed", "error": {"message": str(problem)}}:
                    raise self._error(problem)
                case {"type": "turn.completed"}:
                    usage = Usage.read(event.get("usage"), ["input_tokens"], "output_tokens")
                    return Reply(message, replace(usage, reads=tools.uses))
        raise process.crashed(done)

    def _error(self, message: str) -> ModelError:
        if "environment variable" in message.lower():
            return ModelUnavailable(f"{self.name} failed: {message}", LOGIN)
        stated = _STATUS.search(message)
        # For a request that the server refused, Codex gives only the body or its own words.
        implied = 400 if message.startswith("{") or "context window" in message else None
        return failure(self.name, int(stated[1]) if stated else implied, message, LOGIN)


def _lent(tools: tool_server.ToolServer) -> str:
    return (
        f'{tool_server.NAME}={{url="{tools.url}",bearer_token_env_var="{tool_server.KEY_VARIABLE}",'
        'required=true,default_tools_approval_mode="approve",omit_tools_from=["deferred"]}'
    )


def _without_tools(executable: str) -> tuple[list[str], list[str]]:
    """Flags, and entries that turn off the user's MCP servers.

    Codex has no single switch, and refuses a feature or setting that it does not know.
    """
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
    flags += ["--config=web_search=disabled", "--config=notify=[]"]
    return flags, [f"{name}={{enabled=false}}" for name in names]
