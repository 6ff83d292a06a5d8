"""The `claude` CLI as a builder, or as a model with no hooks, memory, log or tools of its own."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from byway.hosts.claude.settings import USER_SETTINGS
from byway.hosts.install.target import find
from byway.hosts.settings_files import read_leniently
from byway.llm import process, replies, tool_server
from byway.llm.model import ModelError, ModelUnavailable, Prompt, Reply, Usage, failure
from byway.project import git
from byway.project.options import models
from byway.project.project import Project
from byway.project.user_folders import user_home

INSTALL_COMMAND = "npm install -g @anthropic-ai/claude-code"
LOGIN = "Run `claude auth login`, or set CLAUDE_CODE_OAUTH_TOKEN or ANTHROPIC_API_KEY."
# Even in safe mode, a project's settings could name a command (apiKeyHelper) or another server.
ISOLATED = (
    *("--safe-mode", "--setting-sources", "user"),
    *("--strict-mcp-config", "--no-session-persistence"),
)
# Safe mode would turn off Byway's own MCP server too, so a model that reads has each switch set.
_READING = (
    *(flag for flag in ISOLATED if flag != "--safe-mode"),
    *("--disable-slash-commands", "--permission-mode", "dontAsk"),
    *("--allowedTools", f"mcp__{tool_server.NAME}"),
)
_NO_MEMORY = {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
# No shell: the task's text was written by a model.
BUILD_ARGUMENTS = [
    *("-p", "{prompt}", "--permission-mode", "acceptEdits"),
    *("--output-format", "stream-json", "--verbose"),
    *("--tools", "Read,Edit,Write,Glob,Grep", *ISOLATED),
]
_INPUTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]


def model(project: Project, executable: str) -> "Claude":
    get = project.settings.get
    return Claude(executable, get(models.NAME), get(models.TIMEOUT), get(models.USE_API_KEY))


def build_environment(project: Project, executable: str) -> dict[str, str]:
    retries = {"CLAUDE_CODE_MAX_RETRIES": str(project.settings.get(models.RETRIES))}
    return retries | environment(executable, project.settings.get(models.USE_API_KEY))


def build_progress(event: object) -> tuple[str, bool]:
    match event:
        case {"type": "assistant", "message": {"content": [*_, {"text": str(said)}]}}:
            return said, True
        case {"type": "assistant", "message": {"content": [*_, {"name": name, "input": dict(to)}]}}:
            return f"{name} {to.get('file_path') or to.get('pattern', '')}", False
        case {"type": "result", "errors": [*errors]}:
            return " ".join(map(str, errors)), False
    return "", False


def environment(executable: str, use_api_key: bool) -> dict[str, str]:
    """Given both, the client prefers an API key to a subscription and bills every token."""
    # Without this, `@path` in a prompt sends that file even when there are no tools.
    full = git.environment() | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    if use_api_key or not full.get("ANTHROPIC_API_KEY") or _uses_gateway(full):
        return full
    keyless = {name: value for name, value in full.items() if name != "ANTHROPIC_API_KEY"}
    if keyless.get("CLAUDE_CODE_OAUTH_TOKEN") or _is_logged_in(executable, keyless):
        return keyless
    return full


def _uses_gateway(environ: dict[str, str]) -> bool:
    """The key is then the gateway's. Without it, the client would send the login there."""
    folder = environ.get("CLAUDE_CONFIG_DIR") or Path(user_home(environ), ".claude")
    in_settings = find(read_leniently(folder, USER_SETTINGS), "env", "ANTHROPIC_BASE_URL")
    urls = (environ.get("ANTHROPIC_BASE_URL"), in_settings)
    return any(url and str(url).rstrip("/") != "https://api.anthropic.com" for url in urls)


def _is_logged_in(executable: str, environ: dict[str, str]) -> bool:
    with process.empty_folder() as empty:
        done = process.run([executable, "auth", "status"], empty, 30, environ=environ)
    return _result(done.stdout).get("loggedIn") is True


class Claude:
    """Claude Code in print mode."""

    def __init__(self, executable: str, model: str, timeout: float, use_api_key: bool) -> None:
        self.name = f"claude ({model})" if model else "claude"
        self._timeout = timeout
        self._argv = [executable, "-p", "--output-format", "json", "--tools", ""]
        self._argv += ["--model", model] if model else []
        # Left to itself the client retries a 401 in silence for minutes.
        self._environ = environment(executable, use_api_key) | {"CLAUDE_CODE_MAX_RETRIES": "0"}

    def ask(self, prompt: Prompt[Any]) -> Reply:
        schema = json.dumps(replies.for_decoding(prompt.schema, constrained=False))
        with process.empty_folder() as empty, tool_server.serving(prompt.reading) as tools:
            system = empty / "system.txt"
            system.write_text(f"{prompt.system} {tools.instructions}", encoding="utf-8")
            argv = [*self._argv, "--system-prompt-file", str(system), "--json-schema", schema]
            argv += _reading_flags(tools, empty) if prompt.reading else ISOLATED
            environ = tools.environment(self._environ | _NO_MEMORY)
            done = process.run(argv, empty, self._timeout, prompt.text, environ, tools.check)
        result = _result(done.stdout)
        if not result:
            raise process.crashed(done)
        # A missed schema was paid for, so it goes back as a reply and fails its check.
        if result.get("is_error") and "structured_output" not in str(result.get("subtype")):
            raise self._error(result)
        counts = {**(result.get("usage") or {}), "cost": result.get("total_cost_usd")}
        content = result.get("structured_output") or result.get("result") or ""
        return Reply(
            content, replace(Usage.read(counts, _INPUTS, "output_tokens"), reads=tools.uses)
        )

    def _error(self, result: dict[str, Any]) -> ModelError:
        message = str(result.get("result") or result.get("errors") or result.get("subtype"))
        status = result.get("api_error_status")
        if status is None and "logged in" in message.lower():
            return ModelUnavailable(f"{self.name} is not logged in.", LOGIN)
        if result.get("terminal_reason") == "prompt_too_long":
            status = 400
        return failure(self.name, status, message, LOGIN)


def _reading_flags(tools: tool_server.ToolServer, folder: Path) -> list[str]:
    headers = {"Authorization": f"Bearer ${{{tool_server.KEY_VARIABLE}}}"}
    server = {"type": "http", "url": tools.url, "headers": headers, "alwaysLoad": True}
    files = {
        "--mcp-config": {"mcpServers": {tool_server.NAME: server}},
        "--settings": {"disableAllHooks": True, "outputStyle": "default"},
    }
    flags = list(_READING)
    for flag, content in files.items():
        path = folder / f"{flag.lstrip('-')}.json"
        path.write_text(json.dumps(content), encoding="utf-8")
        flags += [flag, str(path)]
    return flags


def _result(output: str) -> dict[str, Any]:
    value = replies.json_or_none(output)
    if isinstance(value, list) and value:  # The user's `verbose` setting lists every event.
        value = value[-1]
    return value if isinstance(value, dict) else {}
