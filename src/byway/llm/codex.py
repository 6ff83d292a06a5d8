"""The `codex` CLI as a plain model: read-only, in an empty folder, with its tools switched off."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from byway.llm import process, replies
from byway.llm.model import ModelError, ModelUnavailable, Prompt, Reply, Usage, failure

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
_STATUS = re.compile(r"status\W{1,3}([45]\d\d)\b")


class Codex:
    """`codex exec`, with the user's own provider and login."""

    def __init__(self, executable: str, model: str, timeout: float) -> None:
        self.name = f"codex ({model})" if model else "codex"
        self._timeout = timeout
        self._argv = [executable, "exec", "--json", "--ephemeral", "--skip-git-repo-check"]
        self._argv += ["--sandbox", "read-only", *_without_tools(executable)]
        self._argv += ["--model", model] if model else []

    def ask(self, prompt: Prompt[Any]) -> Reply:
        with tempfile.TemporaryDirectory(prefix="byway-", ignore_cleanup_errors=True) as empty:
            schema = Path(empty, "schema.json")
            shape = replies.for_decoding(prompt.schema, constrained=False)
            schema.write_text(json.dumps(shape), encoding="utf-8")
            argv = [*self._argv, "--output-schema", str(schema), "-"]
            text = f"{prompt.system}\n\n{prompt.text}"
            done = process.run(argv, Path(empty), self._timeout, text)
        message = ""
        for event in _events(done.stdout):
            match event:
                case {
                    "type": "item.completed",
                    "item": {"type": "agent_message", "text": str(said)},
                }:
                    message = said
                case {"type": "turn.failed", "error": {"message": str(problem)}}:
                    raise self._error(problem)
                case {"type": "turn.completed"}:
                    counts = event.get("usage") or {}
                    used = Usage(counts.get("input_tokens", 0), counts.get("output_tokens", 0))
                    return Reply(message, used)
        raise process.crashed(done)

    def _error(self, message: str) -> ModelError:
        if "environment variable" in message.lower():
            return ModelUnavailable(f"{self.name} failed: {message}", LOGIN)
        status = _STATUS.search(message)
        return failure(self.name, int(status[1]) if status else None, message, LOGIN)


def _without_tools(executable: str) -> list[str]:
    """Codex has no single switch, and refuses the name of a feature that it does not know."""
    with tempfile.TemporaryDirectory(prefix="byway-") as empty:
        features = process.run([executable, "features", "list"], Path(empty), 30).stdout.split()
        flags = [f"--disable={name}" for name in UNWANTED_FEATURES if name in features]
        listing = process.run([executable, *flags, "mcp", "list", "--json"], Path(empty), 30)
    try:
        servers = [server["name"] for server in json.loads(listing.stdout)]
    except (ValueError, TypeError, KeyError):
        raise process.crashed(listing) from None
    flags += [f"--config=mcp_servers.{name}.enabled=false" for name in servers]
    return [*flags, "--config=web_search=disabled"]


def _events(output: str) -> Iterator[Any]:
    for line in output.split("\n"):
        try:
            yield json.loads(line)
        except ValueError:
            continue
