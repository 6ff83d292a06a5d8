"""Claude Code's hook payloads and replies. Loaded on every tool call."""

import os

from byway.hosts.events import LARGE_WINDOW, SMALL_WINDOW, Event, Reply, read_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# In other modes Claude Code may settle a question without the person.
_MODES_THAT_ASK = ("default", "acceptEdits", "plan")
_COUNTS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
_LEAST_COMPACTION_WINDOW = 100_000
_LARGE_OPUS_4_6_SINCE = [2, 1, 75]  # the version of Claude Code


class ClaudeEvent(Event):
    """At a stop, context keeps it going. A block would too, but is sent to the model twice."""

    host = "claude"
    byway_tools = ("mcp__byway__", "mcp__plugin_byway_byway__")
    fresh_session_command = "/clear"
    announces_calls = names_its_calls = can_wake = takes_summary_brief = True
    fill_markers = (b'"assistant"', b'"compact_boundary"')

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> None:
        super().__init__(raw, environ)
        self.turn_id = self.text("prompt_id")
        self.question_reaches_person = self.text("permission_mode") in _MODES_THAT_ASK
        self.attended = environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        self.project_folder = environ.get("CLAUDE_PROJECT_DIR", "")
        process = environ.get("CLAUDE_PID", "")
        self.process = int(process) if process.isdecimal() and len(process) < 10 else 0
        # As Claude Code reads it: only the leading digits count, so `500k` is the least allowed.
        chosen = environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "").strip()[:12]
        if digits := chosen.removesuffix(chosen.lstrip("0123456789")):
            self.compaction_window = max(int(digits), _LEAST_COMPACTION_WINDOW)
        if isinstance(tasks := raw.get("background_tasks"), list):
            self.running_subagents = [task.get("id") for task in tasks if isinstance(task, dict)]

    def search(self) -> tuple[str, str] | None:
        return self.search_in("path", grep="Grep", glob="Glob")

    def fill_in(self, row: "dict[str, Any]") -> tuple[int, int] | None:
        if row.get("isSidechain"):
            return None
        if row.get("subtype") == "compact_boundary":
            return int((row.get("compactMetadata") or {}).get("postTokens") or 0), 0
        if row["type"] != "assistant" or row["message"].get("model") == "<synthetic>":
            return None
        tokens = sum(int(row["message"]["usage"].get(name) or 0) for name in _COUNTS)
        return (tokens, 0) if tokens else None

    def model_in(self, row: "dict[str, Any]") -> tuple[str, int]:
        """Only `requestedModel` keeps the `[1m]` that asks for the large window."""
        model = str(row.get("message", {}).get("model") or "")
        if self.environ.get("CLAUDE_CODE_DISABLE_1M_CONTEXT", "").lower() in ("1", "true"):
            return f"{model}[200k]", SMALL_WINDOW
        asked = row.get("requestedModel") or self.environ.get("ANTHROPIC_MODEL")
        if "[1m]" in f"{model} {asked}".lower():
            return f"{model}[1m]", LARGE_WINDOW
        generation = _numbers(model.partition("claude-")[2], "-")[:2]
        if "opus" in model and generation == [4, 6]:
            is_large = _numbers(str(row.get("version")), ".") >= _LARGE_OPUS_4_6_SINCE
        else:
            is_large = generation > [4, 6]
        return model, LARGE_WINDOW if is_large else 0

    def render(self, reply: Reply) -> str:
        return reply.summary_brief if self.name == "PreCompact" else super().render(reply)


def in_server(arguments: "dict[str, Any]", environ: "Mapping[str, str]") -> ClaudeEvent:
    """Objects come as JSON text, and a server's environment says less than a hook's."""
    texts = {name: str(arguments.get(name)) for name in ("tool_input", "context_window")}
    objects = {name: read_object(text.encode("utf-8", "replace")) for name, text in texts.items()}
    event = ClaudeEvent(arguments | objects, environ)
    event.attended = not environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    event.process = os.getppid()
    return event


def _numbers(text: str, separator: str) -> list[int]:
    """The parts of a version, without the date that may follow it."""
    return [int(part) for part in text.split(separator) if part.isdecimal() and len(part) < 6]
