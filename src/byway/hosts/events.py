"""What a host sends to a hook, and what the hook may send back. Loaded on every tool call."""

from byway.hosts import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CLAUDE, CODEX = "claude", "codex"
TOOL_RESULT_EVENTS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
STOP_EVENTS = ("Stop", "SubagentStop")
CONTEXT_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    *TOOL_RESULT_EVENTS,
)
# Claude Code swaps text for a file path from 10,000 characters, and Codex from 10,000 bytes.
CONTEXT_LIMIT = 9000
_SHELLS = ("Bash", "PowerShell")


class Event:
    """One payload. A field that is missing or of the wrong type reads as empty."""

    def __init__(self, raw: "dict[str, Any]") -> None:
        self.raw = raw
        self.name = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        self.subagent_id = self.text("agent_id")
        self.subagent_type = self.text("agent_type")
        self.turn_id = self.text("prompt_id") or self.text("turn_id")
        self.cwd = self.text("cwd")
        self.transcript_path = self.text("transcript_path")
        self.source = self.text("source")
        self.tool_name = self.text("tool_name")
        self.tool_use_id = self.text("tool_use_id")
        tool_input = raw.get("tool_input")
        self.tool_input: dict[str, Any] = tool_input if isinstance(tool_input, dict) else {}
        command = self.tool_input.get("command")
        self.command = command if self.tool_name in _SHELLS and isinstance(command, str) else ""
        log_name = self.transcript_path.replace("\\", "/").rpartition("/")[2]
        # Outside a turn, Codex is known by its log's name, or by a null where it keeps none.
        codex_log = log_name.startswith("rollout") or raw.get("transcript_path", "") is None
        self.host = CODEX if "turn_id" in raw or codex_log else CLAUDE

    def text(self, field: str) -> str:
        value = self.raw.get(field)
        return value if isinstance(value, str) else ""


class Reply:
    """What a hook has to say, whichever the host.

    `context` is for the model and `notice` for the person. `deny` refuses a tool call and `ask`
    puts it to the person. `summary_brief` steers a compaction. `wake` starts a turn in an idle
    session, once the file named by `watch` has changed. Codex supports only the first three.
    """

    def __init__(
        self,
        context: str = "",
        notice: str = "",
        *,
        deny: str = "",
        ask: str = "",
        watch: str = "",
    ) -> None:
        self.context = context
        self.notice = notice
        self.deny = deny
        self.ask = ask
        self.watch = watch
        self.summary_brief = self.wake = ""

    def add(self, other: "Reply") -> None:
        for field, text in vars(other).items():
            if text:
                earlier = getattr(self, field)
                setattr(self, field, f"{earlier}\n{text}" if earlier else text)


def parse(data: bytes) -> Event | None:
    try:
        raw = quick_json.loads(data)
    except ValueError:
        return None
    return Event(raw) if isinstance(raw, dict) else None


def as_context(text: str) -> str:
    """Anyone's text as one line, which cannot close the markup that a host puts round it."""
    from byway.core.text import one_line

    return one_line(text).replace("</", "<\\/")


def render(event: Event, reply: Reply) -> str:
    """The hook's standard output. It holds only what this host accepts for this event."""
    if event.name == "PreCompact":
        return reply.summary_brief
    output: dict[str, Any] = {}
    if reply.notice:
        output["systemMessage"] = reply.notice
    if reply.context and event.name in STOP_EVENTS and event.host == CODEX:
        output |= {"decision": "block", "reason": reply.context[:CONTEXT_LIMIT]}
    if specific := _specific_output(event, reply):
        output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
    if not output:
        return ""
    import json

    return json.dumps(output)


def _specific_output(event: Event, reply: Reply) -> "dict[str, Any]":
    output: dict[str, Any] = {}
    # Context keeps Claude Code going at a stop. A block would too, but is sent to the model twice.
    at_claudes_stop = event.host == CLAUDE and event.name in STOP_EVENTS
    if reply.context and (event.name in CONTEXT_EVENTS or at_claudes_stop):
        output["additionalContext"] = reply.context[:CONTEXT_LIMIT]
    if event.name == "PreToolUse" and (reply.deny or reply.ask):
        output["permissionDecision"] = "deny" if reply.deny else "ask"
        output["permissionDecisionReason"] = reply.deny or reply.ask
    if reply.watch:
        output["watchPaths"] = [reply.watch]
    return output
