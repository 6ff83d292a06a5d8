"""Read Copilot CLI's events."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from byway.hosts.jsonl import decode_row
from byway.hosts.transcript import Count, Reader, Result, Tool, use_tool


class _Usage(Struct, gc=False, rename="camel"):
    input_tokens: Count = 0  # with both kinds of cached token
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class _Metrics(Struct, gc=False):
    usage: _Usage | None = None


class _Context(Struct, gc=False):
    cwd: str = ""
    branch: str | None = None


class _Outcome(Struct, gc=False, rename="camel"):
    content: str = ""
    message: str = ""
    exit_code: int | None = None


class _Data(_Context, rename="camel"):
    session_id: str = ""
    context: _Context | None = None
    content: str = ""
    source: str | None = None
    usage: _Usage | None = None
    model_metrics: dict[str, _Metrics] = {}
    tool_call_id: str = ""
    parent_tool_call_id: str | None = None
    tool_name: str = ""
    arguments: dict[str, Any] | str | None = None
    success: bool = True
    result: _Outcome | None = None
    error: _Outcome | str | None = None
    shell_execution: _Outcome | None = None


class _Row(Struct, gc=False, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    agent_id: str | None = None
    data: _Data | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)
_NEEDED_ROW = re.compile(rb'^\s*[^{\s]|"session\.usage_record"')
_TOOLS = {
    "bash": Tool("shell", "command"),
    "powershell": Tool("shell", "command"),
    "view": Tool("read", "path"),
    "create": Tool("edit", "path"),
    "edit": Tool("edit", "path"),
    "apply_patch": Tool("edit", "input", is_patch=True),
    "grep": Tool("search", "pattern", "path"),
    "rg": Tool("search", "pattern", "path"),
    "glob": Tool("list", "pattern", "path"),
    "skill": Tool("invoke", "skill"),
}
_EXIT_LINE = re.compile(r"\n?<[^<>\n]{0,40}with exit code (-?\d{1,10})>")
_FROM_THE_HOST = ("<system_", "<skill-context", "Byway inbox update")


class CopilotReader(Reader):
    """Subagents' events are in their session's log."""

    @staticmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        data = row.get("data")
        if row.get("type") != "session.start" or not isinstance(data, dict):
            return None
        context = data["context"] if isinstance(data.get("context"), dict) else {}
        return context | {"commit": context.get("headCommit")}

    @classmethod
    def session_of(cls, path: str) -> str:
        log = Path(path)
        return log.parent.name if log.name == "events.jsonl" else log.stem

    def feed(self, line: bytes) -> None:
        row = decode_row(_ROW, line)
        if row is None and _NEEDED_ROW.search(line):  # rows of other types may have any shape
            raise ValueError("not a row that can be read")
        if row is None or (data := row.data) is None:
            return
        place = self._place
        place.timestamp = row.timestamp or place.timestamp
        place.agent = row.agent_id or data.parent_tool_call_id or ""
        match row.type:
            case "session.start" | "session.resume" | "session.context_changed":
                context = data.context or data
                place.session = place.session or data.session_id
                place.cwd, place.branch = context.cwd or place.cwd, context.branch or place.branch
            case "session.usage_record" if used := data.usage:
                place.response = row.id
                self._count(row.id, used)
            case "session.shutdown" if not place.response:
                # Older versions log only totals, which are not the size of any one context.
                place.agent = "totals"
                for model, metrics in data.model_metrics.items():
                    self._count(f"{row.id}/{model}", metrics.usage or _Usage())
            case "session.compaction_complete" if data.success and not place.agent:
                self._listener.compacted()
            case "user.message" if not place.agent and _is_typed(data):
                self._listener.prompt(row.id, data.content)
            case "assistant.message":
                self._listener.said(data.content)
            case "tool.execution_start":
                self._use(data)
            case "tool.execution_complete":
                self._finish(data)

    def _count(self, response_id: str, used: _Usage) -> None:
        written, read = used.cache_write_tokens, used.cache_read_tokens
        fresh = max(used.input_tokens - written - read, 0)
        self._listener.usage(response_id, (fresh, used.output_tokens, written, read))

    def _use(self, data: _Data) -> None:
        given = data.arguments if isinstance(data.arguments, dict) else {"input": data.arguments}
        if isinstance(paths := given.get("paths"), str | list) and paths:
            given = given | {"path": paths if isinstance(paths, str) else paths[0]}
        tool, lines = _TOOLS.get(data.tool_name), given.get("view_range")
        use_tool(self._listener, f"{self._place.session}/{data.tool_call_id}", tool, given, lines)

    def _finish(self, data: _Data) -> None:
        error = data.error.message if isinstance(data.error, _Outcome) else data.error
        said = error or (data.result.content if data.result else "")
        if data.shell_execution:
            exit_code = data.shell_execution.exit_code
        else:  # Older versions give it only in the text.
            exit_code = int(stated[1]) if (stated := _EXIT_LINE.search(said[-100:])) else 0
        failed = not data.success or bool(exit_code)
        result = Result(failed, len(said), lambda: _EXIT_LINE.sub("", said))
        self._listener.result(f"{self._place.session}/{data.tool_call_id}", result)


def _is_typed(message: _Data) -> bool:
    return message.source in (None, "user") and not message.content.startswith(_FROM_THE_HOST)
