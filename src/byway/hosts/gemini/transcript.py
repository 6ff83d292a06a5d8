"""Read Gemini CLI's chats."""

import contextlib
import re
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from byway.core.text import decode
from byway.hosts.events import read_object
from byway.hosts.jsonl import decode_row
from byway.hosts.transcript import Count, Listener, Place, Reader, Result, Tool, use_tool


class _Tokens(Struct, gc=False):
    input: Count = 0  # with `cached`
    output: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0


class _Response(Struct, gc=False):
    response: dict[str, Any] = {}


class _Part(Struct, gc=False, rename="camel"):
    text: str = ""
    thought: Any = False
    function_response: _Response | None = None


class _ToolCall(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: dict[str, Any] = {}
    status: str = ""
    result: str | _Part | list[_Part | str] | None = None


class _Row(Struct, gc=False, rename="camel"):
    id: str = ""
    session_id: str = ""
    type: str = ""
    timestamp: str = ""
    content: str | _Part | list[_Part | str] | None = None
    tokens: _Tokens | None = None
    tool_calls: list[_ToolCall] = []


_ROW = msgspec.json.Decoder(_Row, strict=False)
_TOOLS = {
    "run_shell_command": Tool("shell", "command", "dir_path"),
    "read_file": Tool("read", "file_path"),
    "write_file": Tool("edit", "file_path"),
    "replace": Tool("edit", "file_path"),
    "grep_search": Tool("search", "pattern", "dir_path"),
    "glob": Tool("list", "pattern", "dir_path"),
    "list_directory": Tool("list", "", "dir_path"),
    "activate_skill": Tool("invoke", "name"),
}
_FROM_THE_HOST = ("<session_context>", "Byway inbox update", "System: ")
_HOOK_CONTEXT = re.compile(r"\s*<hook_context>.*?</hook_context>\s*", re.DOTALL)
_WRAPPING = re.compile(r"</?untrusted_context>\n?|^Output: |^Process Group PGID: .*", re.MULTILINE)
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


class GeminiReader(Reader):
    """A reply's row is written again, under the same id, each time one of its calls moves on."""

    def __init__(self, place: Place, listener: Listener) -> None:
        super().__init__(place, listener)
        self._finished: set[str] = set()

    @staticmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        return row if "projectHash" in row and isinstance(row.get("sessionId"), str) else None

    @classmethod
    def opening(cls, path: str) -> Place | None:
        """The project's folder is in a file above the chats. A subagent's lie one level deeper."""
        header = next((read_object(line) for line, _ in islice(cls.rows(path), 1)), {})
        if cls.envelope(header) is None:
            return None
        place, chats = Place(timestamp=str(header.get("startTime") or "")), Path(path).parent
        if header.get("kind") == "subagent":
            place.session, place.agent, chats = chats.name, header["sessionId"], chats.parent
        else:
            place.session = header["sessionId"]
        with contextlib.suppress(OSError):
            place.cwd = decode((chats.parent / ".project_root").read_bytes()).strip()
        return place

    def feed(self, line: bytes) -> None:
        row = decode_row(_ROW, line)
        if row is None:
            raise ValueError("not a row that can be read")
        self._place.timestamp = row.timestamp or self._place.timestamp
        if row.type == "user":
            self._said(
                row.id, _HOOK_CONTEXT.sub("", "\n".join(it.text for it in _parts(row.content)))
            )
        elif row.type == "gemini":
            texts = (it.text for it in _parts(row.content) if not it.thought)
            self._listener.said("" if row.tool_calls else "".join(texts))
        if used := row.tokens:
            fresh = max(used.input - used.cached, 0) + used.tool
            self._listener.usage(row.id, (fresh, used.output + used.thoughts, 0, used.cached))
        for call in row.tool_calls:
            call_id = f"{row.id}/{call.id}"
            if call.status in ("success", "error") and call_id not in self._finished:
                self._finished.add(call_id)
                self._use(call_id, call)

    def _said(self, row_id: str, text: str) -> None:
        if "<state_snapshot>" in text:
            self._listener.compacted()
        elif text.strip() and not (self._place.agent or text.startswith(_FROM_THE_HOST)):
            self._listener.prompt(row_id, text)

    def _use(self, call_id: str, call: _ToolCall) -> None:
        if call.name == "write_todos":
            self._note_tasks(call.args.get("todos"), "description")
        lines = call.args.get("start_line"), call.args.get("end_line")
        use_tool(self._listener, call_id, _TOOLS.get(call.name), call.args, lines)
        responses = (it.function_response for it in _parts(call.result))
        texts = (value for it in responses if it for value in it.response.values())
        text = _WRAPPING.sub("", _HOOK_CONTEXT.sub("", "\n".join(map(str, texts))))
        exited_badly = call.name == "run_shell_command" and bool(_EXIT_CODE.search(text))
        failed = call.status == "error" or exited_badly
        self._listener.result(call_id, Result(failed, len(text), lambda: text))


def _parts(content: str | _Part | list[_Part | str] | None) -> list[_Part]:
    listed = content if isinstance(content, list) else [content or ""]
    return [_Part(part) if isinstance(part, str) else part for part in listed]
