"""Read Codex's rollouts."""

import re
import shlex
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Raw, Struct

from byway.hosts.events import patched_files
from byway.hosts.jsonl import decode_row
from byway.hosts.transcript import Call, Count, Listener, Place, Reader, Result


class _Tokens(Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0


class _Info(Struct, gc=False):
    total_token_usage: _Tokens | None = None
    last_token_usage: _Tokens | None = None


class _Part(Struct, gc=False):
    text: str = ""


class _Item(Struct, gc=False):
    type: str = ""
    id: str = ""
    content: Raw = Raw(b"[]")
    status: str | None = None
    source: str | None = None
    command: str | list[str] = ""
    cwd: str = ""
    exit_code: int | None = None
    aggregated_output: str | None = None
    changes: dict[str, Raw] = {}


class _Git(Struct, gc=False):
    branch: str | None = None


class _Payload(Struct, gc=False):
    type: str = ""
    id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None
    cwd: str | None = None
    git: _Git | None = None
    name: str = ""
    call_id: str = ""
    arguments: str = "{}"
    input: str = ""
    action: Raw = Raw(b"{}")
    output: str | list[_Part] | None = None
    message: str | None = None
    item: _Item | None = None
    info: _Info | None = None
    response_id: str | None = None


class _Row(Struct, gc=False):
    type: str = ""
    timestamp: str = ""
    payload: _Payload | None = None


class _PlanStep(Struct, gc=False):
    step: str = ""
    status: str = ""


class _Arguments(Struct, gc=False):
    cmd: str | list[str] = ""
    command: str | list[str] = ""
    workdir: str | None = None
    input: str = ""
    plan: list[_PlanStep] = []
    session_id: int | str = ""


class _Exit(Struct, gc=False):
    exit_code: int | None = 0


class _WrappedOutput(Struct, gc=False):
    output: str
    metadata: _Exit


_ROW = msgspec.json.Decoder(_Row, strict=False)  # which takes "12" and 12.0 for 12
_ARGUMENTS = msgspec.json.Decoder(_Arguments)
_PARTS = msgspec.json.Decoder(list[_Part])
_WRAPPED = msgspec.json.Decoder(_WrappedOutput)

_NEEDED_ROW = re.compile(rb'^\s*[^{\s]|"token_count"')
_ID_LENGTH = 36
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})", re.MULTILINE)
_FILE_URI = re.compile(r"file://(?:/(?=[A-Za-z]:))?(.*)")
_STILL_RUNNING = re.compile(r"Process running with session ID (\w+)")
_FROM_THE_HOST = re.compile(r"\s*(?:<[a-z]\w*[-_][\w-]+[ >]|# AGENTS\.md instructions)")


class CodexReader(Reader):
    """Older versions log a command as a call, and newer ones as an item too, under the same id.

    What a model does from a script, as the current ones always do, is logged only as items.
    """

    def __init__(self, place: Place, listener: Listener) -> None:
        super().__init__(place, listener)
        self._started_by: dict[str, str] = {}  # of a running process or a wait for it, the call

    @staticmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        if not isinstance(payload := row.get("payload"), dict):
            return None
        git = payload["git"] if isinstance(payload.get("git"), dict) else {}
        return {"cwd": payload.get("cwd"), "commit": git.get("commit_hash")}

    @classmethod
    def session_of(cls, path: str) -> str:
        name = Path(path).stem
        return name[-_ID_LENGTH:] if name.startswith("rollout-") else name

    def feed(self, line: bytes) -> None:
        row = decode_row(_ROW, line)
        if row is None and _NEEDED_ROW.search(line):  # rows of other types may have any shape
            raise ValueError("not a row that can be read")
        if row is None or (payload := row.payload) is None:
            return
        self._place.timestamp = row.timestamp or self._place.timestamp
        match row.type:
            case "session_meta":
                self._begin(payload)
            case "turn_context":
                self._place.cwd = payload.cwd or self._place.cwd
            case "token_usage_record":
                self._place.response = payload.response_id or ""
            case "compacted":
                self._listener.compacted()
            case "response_item":
                self._respond(payload)
            case "event_msg":
                self._report(payload)

    def _begin(self, meta: _Payload) -> None:
        place = self._place
        # A fork's log may go on with a copy of each ancestor's, the oldest last.
        place.family = meta.forked_from_id or meta.id or ""
        if place.session:
            return
        parent = meta.parent_thread_id or _parent_thread(meta.source)
        place.session, place.agent = (parent, meta.id or "") if parent else (meta.id or "", "")
        place.cwd = meta.cwd or ""
        place.branch = (meta.git and meta.git.branch) or ""

    def _respond(self, item: _Payload) -> None:
        if item.type in ("function_call_output", "custom_tool_call_output"):
            self._returned(item)
        elif item.type == "local_shell_call":
            self._use(item.call_id, "shell", decode_row(_ARGUMENTS, item.action))
        elif item.type == "custom_tool_call":
            self._use(item.call_id, item.name, _Arguments(input=item.input))
        elif item.type == "function_call":
            self._use(item.call_id, item.name, decode_row(_ARGUMENTS, item.arguments.encode()))

    def _use(self, call_id: str, tool: str, given: _Arguments | None) -> None:
        if given is None:
            return
        command = _command_line(given.cmd or given.command) if tool in _SHELL_TOOLS else ""
        if tool == "apply_patch" or command.startswith("apply_patch"):
            paths = patched_files(given.input or command)
            self._listener.call(call_id, Call("edit", paths, given.workdir or ""))
        elif command:
            self._listener.call(call_id, Call("shell", [command], given.workdir or ""))
        elif tool == "write_stdin":
            self._started_by[call_id] = self._started_by.get(str(given.session_id), call_id)
        elif tool == "update_plan":
            self._listener.task_list(
                [(it.step, "done" if it.status == "completed" else "open") for it in given.plan]
            )

    def _returned(self, item: _Payload) -> None:
        output = item.output or ""
        text = output if isinstance(output, str) else "\n".join(part.text for part in output)
        if text.startswith('{"output"') and (wrapped := decode_row(_WRAPPED, text.encode())):
            self._finish(item.call_id, wrapped.metadata.exit_code, wrapped.output)
            return
        header, _, body = text.partition("Output:\n")
        call_id = self._started_by.pop(item.call_id, item.call_id)
        if exited := _EXIT_CODE.search(header):
            self._finish(call_id, int(exited[1]), body)
        elif running := _STILL_RUNNING.search(header):
            self._started_by[running[1]] = call_id
        else:
            self._finish(item.call_id, int(text.startswith("apply_patch verification")), text)

    def _finish(self, call_id: str, exit_code: int | None, text: str) -> None:
        self._listener.result(call_id, Result(bool(exit_code), len(text), lambda: text))

    def _report(self, event: _Payload) -> None:
        if event.type == "token_count" and event.info:
            self._count(event.info)
        elif event.type == "user_message":
            self._said(event.message or "")
        elif event.type == "agent_message":
            self._listener.said(event.message or "")
        elif event.type == "task_complete":
            self._listener.turn_ended()
        elif event.type == "item_completed" and event.item:
            self._completed(event.item)

    def _completed(self, item: _Item) -> None:
        if item.status == "declined" or item.source == "unified_exec_interaction":
            return  # it never ran, or is input to a command that is running
        if item.type == "UserMessage":
            self._said(_text(item.content))
        elif item.type == "AgentMessage":
            self._listener.said(_text(item.content))
        elif item.type == "CommandExecution":
            folder = unquote(uri[1]) if (uri := _FILE_URI.match(item.cwd)) else item.cwd
            self._use(item.id, "shell", _Arguments(item.command, workdir=folder))
            self._finish(item.id, item.exit_code, item.aggregated_output or "")
        elif item.type == "FileChange":
            self._listener.call(item.id, Call("edit", list(item.changes)))
            self._finish(item.id, item.status == "failed", "")

    def _said(self, text: str) -> None:
        # Some versions log a prompt in both ways, and forks copy it with a new time.
        if not self._place.agent and not _FROM_THE_HOST.match(text):
            self._listener.prompt(f"{self._place.family}/{text[:200]}", text)

    def _count(self, info: _Info) -> None:
        last, total = info.last_token_usage, info.total_token_usage
        if last is None or not last.input_tokens:
            return  # the row after a compaction gives a size, not a response
        # A repeated or replayed row has the running totals of the original.
        running = f"{total.input_tokens}/{total.output_tokens}" if total else self._place.timestamp
        cached = min(last.cached_input_tokens, last.input_tokens)
        written = min(last.cache_write_input_tokens, last.input_tokens - cached)
        usage = (last.input_tokens - cached - written, last.output_tokens, written, cached)
        self._listener.usage(f"{self._place.response or self._place.family}/{running}", usage)


def _text(content: Raw) -> str:
    return "\n".join(part.text for part in decode_row(_PARTS, content) or ())


def _parent_thread(source: Any) -> str:
    try:
        return str(source["subagent"]["thread_spawn"]["parent_thread_id"])
    except (KeyError, TypeError):
        return ""


def _command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    if len(command) >= 3 and command[-2] in ("-lc", "-c", "-Command", "/c"):
        return command[-1]
    return shlex.join(command)
