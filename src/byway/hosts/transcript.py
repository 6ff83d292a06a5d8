"""What a host's reader of logs must do: know its own, and call a listener as it meets things."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

from byway.core.clock import parse_time
from byway.hosts import jsonl
from byway.hosts.events import read_object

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

    @property
    def time(self) -> int:
        """In Unix seconds, or 0."""
        try:
            return int(parse_time(self.timestamp))
        except (ValueError, OverflowError):
            return 0


TaskState = Literal["open", "done"]
Usage = tuple[int, int, int, int]  # input, output, cache write and cache read, which never overlap


class Listener(Protocol):
    """Ids are the host's, and repeat when a fork copies history."""

    def prompt(self, prompt_id: str, text: str) -> None: ...
    def call(self, call_id: str, call: Call) -> None: ...
    def result(self, call_id: str, result: Result) -> None: ...
    def usage(self, response_id: str, usage: Usage) -> None: ...
    def compacted(self) -> None: ...
    def task_list(self, tasks: list[tuple[str, TaskState]]) -> None: ...
    def task(self, task_id: str, subject: str, state: TaskState) -> None: ...


class Reader(ABC):
    """Reads one log. Unless a subclass says otherwise, that is a file with a JSON row a line."""

    def __init__(self, place: Place, listener: Listener) -> None:
        self._place = place
        self._listener = listener

    @abstractmethod
    def feed(self, line: bytes) -> None:
        """Take the next row. Raises `ValueError` if it is needed and cannot be read."""

    @staticmethod
    @abstractmethod
    def envelope(row: dict[str, Any]) -> dict[str, Any] | None:
        """The part of a row that may hold its `cwd`, or None unless this host wrote the row."""

    @staticmethod
    def rows(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
        """Each row from `offset` on, with the offset after it."""
        return jsonl.read_lines(path, offset)

    @staticmethod
    def session_of(path: str) -> str:
        """The session that a log is named for. Empty for a subagent's log."""
        return os.path.splitext(os.path.basename(path))[0]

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
                    return Place(cwd=cwd, timestamp=timestamp)
        return found
