"""The host-neutral view of a log: each host's reader calls a listener as it meets things."""

from collections.abc import Callable
from typing import Annotated, Literal, Protocol

from msgspec import Meta, Struct

from byway.core.clock import parse_time

# A row with a number beyond this is damaged, and would overflow the store's sums.
Count = Annotated[int, Meta(ge=-(10**12), le=10**12)]
Kind = Literal["prompt", "shell", "read", "edit", "search", "list", "invoke"]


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
