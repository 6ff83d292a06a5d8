"""Read OpenCode's sessions. They share a database, so a log's path is DATABASE/SESSION."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from byway.hosts.jsonl import decode_row
from byway.hosts.transcript import Count, Place, Reader, Result, Tool, use_tool
from byway.store.foreign import select


class _Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct, gc=False):
    total: Count = 0
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: _Cache = msgspec.field(default_factory=_Cache)


class _Time(Struct, gc=False):
    created: int = 0


class _Message(Struct, gc=False):
    role: str = ""
    summary: Any = False  # true of the reply that a compaction asks for
    time: _Time = msgspec.field(default_factory=_Time)
    tokens: _Tokens | None = None


class _Exit(Struct, gc=False):
    exit: Any = None


class _State(Struct, gc=False):
    status: str = ""
    input: dict[str, Any] = {}
    output: str = ""
    error: str = ""
    metadata: _Exit | None = None


class _Part(Struct, gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    tool: str = ""
    state: _State | None = None


class _Row(Struct, gc=False):
    id: str
    message: _Message
    parts: list[_Part]


_ROW = msgspec.json.Decoder(_Row, strict=False)
_TOOLS = {
    "bash": Tool("shell", "command", "workdir"),
    "read": Tool("read", "filePath"),
    "write": Tool("edit", "filePath"),
    "edit": Tool("edit", "filePath"),
    "apply_patch": Tool("edit", "patchText", is_patch=True),
    "grep": Tool("search", "pattern", "path"),
    "glob": Tool("list", "pattern", "path"),
    "list": Tool("list", "", "path"),
    "skill": Tool("invoke", "name"),
}
_PARTS = """
SELECT json_quote(message.id), message.data, part.data
FROM message LEFT JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id"""
_ANCESTRY = """
WITH RECURSIVE line AS (
    SELECT id, parent_id FROM session WHERE id = ?1
    UNION
    SELECT session.id, session.parent_id FROM session JOIN line ON session.id = line.parent_id)
SELECT directory, time_created, project_id,
    coalesce((SELECT id FROM line WHERE parent_id IS NULL), parent_id)
FROM session WHERE id = ?1"""
_DEFAULT_READ_LINES = 2000


class OpenCodeReader(Reader):
    """A row is one message with its parts. Rows change in place, so a log is always read whole."""

    @staticmethod
    def envelope(row: dict[str, Any]) -> None:
        return None

    @staticmethod
    def logs_in(path: str) -> Iterator[tuple[str, int, int]]:
        sql = "SELECT session_id, count(*), max(time_updated) FROM message GROUP BY 1"
        for session, messages, changed in select(path, sql):
            yield os.path.join(path, session), messages, changed * 10**6

    @staticmethod
    def rows(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
        database, session = os.path.split(path)
        for (name, message), rows in groupby(select(database, _PARTS, session), lambda it: it[:2]):
            parts = ",".join(part for *_, part in rows if part)
            yield f'{{"id":{name},"message":{message},"parts":[{parts}]}}\n'.encode(), 0

    @classmethod
    def opening(cls, path: str) -> Place | None:
        database, session = os.path.split(path)
        found = select(database, _ANCESTRY, session) if os.path.isfile(database) else []
        for folder, created, project, first in found:
            # A project's id is its repository's first commit.
            agent = "" if first == session else session
            return Place(first, folder, agent=agent, timestamp=_time(created), commit=project)
        return None

    def feed(self, line: bytes) -> None:
        row = decode_row(_ROW, line)
        if row is None:
            raise ValueError("not a row that can be read")
        self._place.timestamp = _time(row.message.time.created)
        # A fork copies messages under new ids, but keeps their times.
        identity = f"{self._place.cwd}/{self._place.agent}/{row.message.time.created}"
        if used := row.message.tokens:
            # Older versions count reasoning in `output` too, which only the total shows.
            prompt = used.input + used.cache.write + used.cache.read
            output = used.output + (0 if used.total == prompt + used.output else used.reasoning)
            usage = (used.input, output, used.cache.write, used.cache.read)
            if any(usage):
                self._listener.usage(f"{identity}/{usage}", usage)
        said = [part.text for part in row.parts if part.type == "text" and not part.synthetic]
        if said and row.message.role == "user" and not self._place.agent:
            self._listener.prompt(identity, "\n".join(said))
        elif said and row.message.role == "assistant" and not row.message.summary:
            self._listener.said("\n".join(said))
        for number, part in enumerate(row.parts):
            if part.type == "compaction" and not self._place.agent:
                self._listener.compacted()
            elif part.state and part.state.status in ("completed", "error"):
                self._use(f"{identity}/{number}", part.tool, part.state)

    def _use(self, call_id: str, tool: str, state: _State) -> None:
        given = state.input
        if tool == "todowrite":
            self._note_tasks(given.get("todos"), "content")
        first, count = given.get("offset"), given.get("limit")
        lines = None
        if (first or count) and isinstance(first or 0, int) and isinstance(count or 0, int):
            lines = (first or 1, (first or 1) + (count or _DEFAULT_READ_LINES) - 1)
        use_tool(self._listener, call_id, _TOOLS.get(tool), given, lines)
        failed = state.status == "error" or bool(state.metadata and state.metadata.exit)
        text = state.error or state.output
        self._listener.result(call_id, Result(failed, len(text), lambda: text))


def _time(milliseconds: int) -> str:
    try:
        return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    except (ValueError, OverflowError, OSError, TypeError):
        return ""
