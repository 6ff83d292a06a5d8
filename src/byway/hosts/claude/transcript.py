"""Read Claude Code's transcripts, from 1.0 on."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from byway.hosts.jsonl import decode_row
from byway.hosts.transcript import Call, Count, Listener, Place, Reader, Result, TaskState


class _Todo(Struct, gc=False):
    content: str = ""
    status: str = ""


class _Input(Struct, gc=False):
    """The arguments of the built-in tools. An MCP tool's may have other types, and are skipped."""

    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    offset: Count | None = None
    limit: Count | None = None
    pattern: str = ""
    path: str | None = None
    skill: str = ""
    subagent_type: str = ""
    todos: tuple[_Todo, ...] = ()
    subject: str = ""
    task_id: str | int = field(name="taskId", default="")
    status: str = ""


class _Part(Struct, gc=False):
    text: str = ""


class _Block(Struct, gc=False):
    type: str = ""
    text: Raw = Raw(b'""')
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"{}")
    tool_use_id: str = ""
    content: Raw = Raw(b'""')
    is_error: bool | None = False


class _Usage(Struct, gc=False):
    input_tokens: Count | None = 0
    output_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[_Block] | None = None
    usage: _Usage | None = None


class _Origin(Struct, gc=False):
    kind: str = ""


class _Row(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = False
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    origin: _Origin | None = None
    message: _Message | None = None
    data: "_Progress | None" = None


class _Progress(Struct, rename="camel", gc=False):
    """Some versions copy a subagent's rows into its parent's log."""

    agent_id: str | None = None
    message: _Row | str | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)  # which takes "12" and 12.0 for 12
_INPUT = msgspec.json.Decoder(_Input, strict=False)
_CONTENT: "msgspec.json.Decoder[str | list[_Part]]" = msgspec.json.Decoder(str | list[_Part])

_NEEDED_ROW = re.compile(rb'^\s*[^{\s]|"type": *"(?:assistant|user)"')
_SLASH_COMMAND = re.compile(r"<command-name>/?([\w:.-]+)</command-name>")
_NEW_TASK = re.compile(r"Task #(\w+) created successfully: (.*)")
_FROM_THE_HOST = re.compile(
    r"\s*(?:<[a-z][\w-]*[-_][\w-]+[ >]|\[Request interrupted|Caveat: |Base directory for this skill"
    r"|This session is being continued|Operation stopped by hook|Stop hook feedback|Warmup$)"
)
_TOOLS = frozenset(
    "Bash PowerShell Read Edit MultiEdit Write NotebookEdit Grep Glob LS Skill SlashCommand "
    "Task Agent TodoWrite TaskUpdate".split()
)
_DEFAULT_READ_LINES = 2000


class ClaudeReader(Reader):
    """Rows are chosen by type: several other types also have a `message`."""

    def __init__(self, place: Place, listener: Listener) -> None:
        super().__init__(place, listener)
        self._creating: set[str] = set()
        self._counted: tuple[str | None, _Usage] | None = None

    @staticmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        """Other hosts copy its types of row, but not the `content` of a message or `userType`."""
        message = row.get("message")
        is_said = isinstance(message, dict) and not message.keys().isdisjoint(("content", "usage"))
        is_own = "userType" in row or (is_said and row.get("type") in ("user", "assistant"))
        return {"cwd": row.get("cwd"), "branch": row.get("gitBranch")} if is_own else None

    @classmethod
    def session_of(cls, path: str) -> str:
        name = Path(path).stem
        return "" if name.startswith("agent-") else name

    def feed(self, line: bytes) -> None:
        row = decode_row(_ROW, line)
        if row is None:
            if _NEEDED_ROW.search(line):  # rows of other types may have any shape
                raise ValueError("not a row that can be read")
        elif row.type in ("assistant", "user"):
            self._converse(row, row, (row.agent_id or "sidechain") if row.is_sidechain else "")
        elif row.type == "progress":
            if row.data and isinstance(row.data.message, _Row):
                self._converse(row, row.data.message, row.data.agent_id or "sidechain")
        elif row.subtype == "compact_boundary" and not row.is_sidechain:
            self._listener.compacted()

    def _converse(self, outer: _Row, row: _Row, agent: str) -> None:
        place, message = self._place, row.message
        place.agent = agent
        place.session = outer.session_id or place.session
        place.cwd = outer.cwd or place.cwd
        place.branch = outer.git_branch or place.branch
        place.timestamp = outer.timestamp or place.timestamp
        if message is None:
            return
        # Each block of a response has a row, which mostly repeats the usage of the one before.
        if message.usage and (not message.id or (message.id, message.usage) != self._counted):
            self._count(row, message, message.usage)
        if self.counts_only:
            return
        is_typed = row.type == "user" and not (agent or row.is_meta or row.is_compact_summary)
        is_reply = row.type == "assistant" and message.model != "<synthetic>"
        if isinstance(message.content, str):
            if is_typed:
                self._said(row, message.content)
            return
        for block in message.content or ():
            if block.type == "tool_use":
                self._use(block)
            elif block.type == "tool_result":
                self._returned(block)
                is_typed = False  # text beside a result is the host's
            elif is_typed and block.type == "text":
                self._said(row, _text(block.text))
            elif is_reply and block.type == "text":
                self._listener.said(_text(block.text))

    def _count(self, row: _Row, message: _Message, used: _Usage) -> None:
        if row.type == "assistant" and message.model != "<synthetic>":
            self._counted = message.id, used
            usage = (
                used.input_tokens or 0,
                used.output_tokens or 0,
                used.cache_creation_input_tokens or 0,
                used.cache_read_input_tokens or 0,
            )
            self._listener.usage(message.id or self._id_of(row), usage)

    def _said(self, row: _Row, text: str) -> None:
        self._listener.turn_ended()  # a slash command or a notification starts a turn too
        if command := _SLASH_COMMAND.search(text, 0, 600):
            self._listener.call(self._id_of(row), Call("invoke", [command[1]]))
            self._listener.result(self._id_of(row), Result(False, 0, str))
        elif (row.origin is None or row.origin.kind == "human") and not _FROM_THE_HOST.match(text):
            self._listener.prompt(self._id_of(row), text)

    def _id_of(self, row: _Row) -> str:
        return row.uuid or f"{self._place.session}/{self._place.timestamp}"

    def _use(self, block: _Block) -> None:
        if block.name == "TaskCreate":
            self._creating.add(block.id)  # its number comes with the result
        if block.name not in _TOOLS or (given := decode_row(_INPUT, block.input)) is None:
            return
        if block.name == "TodoWrite":
            self._listener.task_list([(todo.content, _state(todo.status)) for todo in given.todos])
        elif block.name == "TaskUpdate":
            if given.status:
                self._listener.task(str(given.task_id), given.subject, _state(given.status))
        else:
            self._listener.call(block.id, _call(block.name, given))

    def _returned(self, block: _Block) -> None:
        text = partial(_text, block.content)
        if block.tool_use_id in self._creating:
            self._creating.remove(block.tool_use_id)
            if created := _NEW_TASK.match(text()):
                self._listener.task(created[1], created[2], "open")
            return
        result = Result(bool(block.is_error), len(block.content), text)
        self._listener.result(block.tool_use_id, result)


def _call(tool: str, given: _Input) -> Call:
    match tool:
        case "Bash" | "PowerShell":
            return Call("shell", [given.command])
        case "Read":
            first = max(given.offset or 1, 1)
            last = first + (given.limit or _DEFAULT_READ_LINES) - 1
            partial_read = given.offset or given.limit
            return Call("read", [given.file_path], lines=(first, last) if partial_read else None)
        case "Grep":
            return Call("search", [given.pattern], given.path or "")
        case "Glob" | "LS":
            return Call("list", [given.pattern or "*"], given.path or "")
        case "Skill" | "SlashCommand" | "Task" | "Agent":
            name = given.skill or given.subagent_type or given.command
            return Call("invoke", [name.lstrip("/").partition(" ")[0]])
    return Call("edit", [given.file_path or given.notebook_path])


def _text(content: Raw) -> str:
    value = decode_row(_CONTENT, content) or ""
    return value if isinstance(value, str) else "\n".join(part.text for part in value)


def _state(status: str) -> TaskState:
    return "done" if status in ("completed", "deleted") else "open"
