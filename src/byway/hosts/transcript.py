"""What a host's reader of logs must do: know its own, and call a listener as it meets things."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from byway.core.clock import parse_time
from byway.hosts import jsonl
from byway.hosts.events import patched_files, read_object

# A row with a number beyond this is damaged, and would overflow the store's sums.
Count = Annotated[int, Meta(ge=-(10**12), le=10**12)]
Kind = Literal["prompt", "shell", "read", "edit", "search", "list", "invoke"]
_OPENING_ROWS = 200
_POSSIBLE_PATH = re.compile(r"[^\0\ud800-\udfff]{1,4096}")


class Call(Struct, gc=False):
    """A tool call as the agent made it. Nothing here is redacted yet."""

    kind: Kind
    targets: list[str]  # one command, pattern or name; or the paths read or edited
    scope: str = ""  # the folder of a search, or the working folder of a command
    lines: tuple[int, int] | None = None


class Result(Struct, gc=False):
    """What a call returned. Most output is never needed, so it is decoded on demand."""

    failed: bool
    size: int
    text: Callable[[], str]


class Place(Struct, gc=False):
    """Where a reader is in its log. It is saved, so that reading can go on later."""

    session: str = ""
    cwd: str = ""
    branch: str = ""
    agent: str = ""
    timestamp: str = ""
    family: str = ""  # the session that a fork descends from
    response: str = ""  # the response whose usage is being counted
    commit: str = ""  # one that the checkout had when the log began

    @property
    def time(self) -> int:
        """In Unix seconds, or 0."""
        try:
            return int(parse_time(self.timestamp))
        except (ValueError, OverflowError):
            return 0


TaskState = Literal["open", "done"]
Usage = tuple[int, int, int, int]  # input, output, cache write and cache read, which never overlap


class Listener:
    """It ignores all that a subclass does not take up.

    Ids are the host's, and repeat when a fork copies history. `said` is the agent's prose. A turn
    ends at the next prompt, or sooner at `turn_ended`.
    """

    def prompt(self, prompt_id: str, text: str) -> None: ...
    def said(self, text: str) -> None: ...
    def turn_ended(self) -> None: ...
    def call(self, call_id: str, call: Call) -> None: ...
    def result(self, call_id: str, result: Result) -> None: ...
    def usage(self, response_id: str, usage: Usage) -> None: ...
    def compacted(self) -> None: ...
    def task_list(self, tasks: list[tuple[str, TaskState]]) -> None: ...
    def task(self, task_id: str, subject: str, state: TaskState) -> None: ...


class Tool(NamedTuple):
    """What one of a host's tools does, and which of its arguments name its target and folder."""

    kind: Kind
    target: str
    scope: str = ""
    is_patch: bool = False


def use_tool(
    listener: Listener, call_id: str, tool: Tool | None, given: dict[str, Any], lines: object
) -> None:
    """`lines` counts if it is a first and a last line. A model may give any type for anything."""
    if tool is None:
        return
    target, scope = given.get(tool.target) if tool.target else "*", given.get(tool.scope)
    if not isinstance(target, str):
        return
    call = Call(tool.kind, patched_files(target) if tool.is_patch else [target])
    call.scope = scope if isinstance(scope, str) else ""
    match lines:
        case [int(first), int(last)] if 0 < first <= last < 10**9:
            call.lines = (first, last)
    listener.call(call_id, call)


class Reader(ABC):
    """Reads one log. Unless a subclass says otherwise, that is a file with a JSON row a line."""

    #: Whether the listener needs only usage and compactions, so that the rest may be left out.
    counts_only = False

    def __init__(self, place: Place, listener: Listener) -> None:
        self._place = place
        self._listener = listener

    @abstractmethod
    def feed(self, line: bytes) -> None:
        """Take the next row. Raises `ValueError` if it is needed and cannot be read."""

    @staticmethod
    @abstractmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        """None unless this host wrote the row. Else what it has of `cwd`, `branch` and `commit`."""

    @staticmethod
    def logs_in(path: str) -> Iterator[tuple[str, int, int]]:
        """Of each session in a database: a path for `rows`, a size, and its time in nanoseconds."""
        return iter(())

    @staticmethod
    def rows(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
        """Each row from `offset` on, with the offset after it."""
        return jsonl.read_lines(path, offset)

    @classmethod
    def session_of(cls, path: str) -> str:
        """Empty for a subagent's log. A host whose `opening` names no session goes by the name."""
        with contextlib.suppress(OSError):
            if (place := cls.opening(path)) and not place.agent:
                return place.session
        return ""

    @classmethod
    def opening(cls, path: str) -> Place | None:
        """Where and when a log began. None if it is not this host's, or has no conversation yet."""
        timestamp, found = "", None
        for line, _ in islice(cls.rows(path), _OPENING_ROWS):
            row = read_object(line)
            timestamp = timestamp or str(row.get("timestamp") or "")
            if (envelope := cls.envelope(row)) is not None:
                found, cwd = Place(timestamp=timestamp), envelope.get("cwd")
                if isinstance(cwd, str) and _POSSIBLE_PATH.fullmatch(cwd):
                    branch, commit = (str(envelope.get(it) or "") for it in ("branch", "commit"))
                    return Place(cwd=cwd, branch=branch, timestamp=timestamp, commit=commit)
        return found

    def _note_tasks(self, tasks: object, subject: str) -> None:
        """For a tool that replaces the whole list of tasks."""
        listed = [it for it in tasks if isinstance(it, dict)] if isinstance(tasks, list) else []
        over = ("completed", "cancelled")
        self._listener.task_list(
            [
                (str(it.get(subject, "")), "done" if it.get("status") in over else "open")
                for it in listed
            ]
        )
