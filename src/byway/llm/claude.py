"""The `claude` CLI as a plain model: no tools, hooks, attachments, memory or transcript."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from byway.llm import process, replies
from byway.llm.model import ModelError, ModelUnavailable, Prompt, Reply, Usage, failure

LOGIN = "Run `claude auth login`, or set CLAUDE_CODE_OAUTH_TOKEN or ANTHROPIC_API_KEY."
ISOLATED = ("--safe-mode", "--strict-mcp-config", "--no-session-persistence")


def environment(executable: str, use_api_key: bool) -> dict[str, str]:
    """Given both, the client prefers an API key to a subscription and bills every token."""
    # Without this, `@path` in a prompt sends that file even when there are no tools.
    full = os.environ | {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
    if use_api_key or not full.get("ANTHROPIC_API_KEY"):
        return full
    keyless = {name: value for name, value in full.items() if name != "ANTHROPIC_API_KEY"}
    if keyless.get("CLAUDE_CODE_OAUTH_TOKEN") or _is_logged_in(executable, keyless):
        return keyless
    return full


def _is_logged_in(executable: str, environ: dict[str, str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="byway-") as empty:
        done = process.run([executable, "auth", "status"], Path(empty), 30, environ=environ)
    return _result(done.stdout).get("loggedIn") is True


class Claude:
    """Claude Code in print mode."""

    def __init__(self, executable: str, model: str, timeout: float, use_api_key: bool) -> None:
        self.name = f"claude ({model})" if model else "claude"
        self._timeout = timeout
        self._argv = [executable, "-p", "--output-format", "json", "--tools", "", *ISOLATED]
        self._argv += ["--model", model] if model else []
        # Left to itself the client retries a 401 in silence for minutes.
        self._environ = environment(executable, use_api_key) | {"CLAUDE_CODE_MAX_RETRIES": "0"}

    def ask(self, prompt: Prompt[Any]) -> Reply:
        with tempfile.TemporaryDirectory(prefix="byway-", ignore_cleanup_errors=True) as empty:
            system = Path(empty, "system.txt")
            system.write_text(prompt.system, encoding="utf-8")
            argv = [*self._argv, "--system-prompt-file", str(system)]
            argv += [
                "--json-schema",
                json.dumps(replies.for_decoding(prompt.schema, constrained=False)),
            ]
            # A prompt that starts with a slash would run as one of the client's commands.
            text = f"Task:\n{prompt.text}" if prompt.text.lstrip().startswith("/") else prompt.text
            done = process.run(argv, Path(empty), self._timeout, text, self._environ)
        result = _result(done.stdout)
        if not result:
            raise process.crashed(done)
        # A missed schema was paid for, so it goes back as a reply and fails its check.
        if result.get("is_error") and "structured_output" not in str(result.get("subtype")):
            raise self._error(result)
        return Reply(result.get("structured_output", result.get("result") or ""), _usage(result))

    def _error(self, result: dict[str, Any]) -> ModelError:
        message = str(result.get("result") or result.get("errors") or result.get("subtype"))
        status = result.get("api_error_status")
        if status is None and "logged in" in message.lower():
            return ModelUnavailable(f"{self.name} is not logged in.", LOGIN)
        if result.get("terminal_reason") == "prompt_too_long":
            status = 400
        return failure(self.name, status, message, LOGIN)


def _result(output: str) -> dict[str, Any]:
    try:
        value = json.loads(output)
    except ValueError:
        return {}
    if isinstance(value, list) and value:  # The user's `verbose` setting lists every event.
        value = value[-1]
    return value if isinstance(value, dict) else {}


def _usage(result: dict[str, Any]) -> Usage:
    counts = result.get("usage") or {}
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return Usage(
        sum(counts.get(name) or 0 for name in inputs),
        counts.get("output_tokens") or 0,
        result.get("total_cost_usd"),
    )
