"""What is kept of a session: one small, redacted event for each thing that happened."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from byway.hosts.transcript import Kind

Outcome = Literal["ok", "failed", "missing", "empty", "unknown"]
Sort = Literal["chore", "check", "rule", "ban", "routine"]


class Step(Struct, array_like=True, frozen=True, gc=False):
    """One command that does something, without its redirects and pipe tail."""

    words: tuple[str, ...]
    variables: tuple[str, ...] = ()  # leading NAME=value words
    folder: str = ""  # where it ran, from the project's root


class Problem(Struct, array_like=True, frozen=True, gc=False):
    """One reason why a command failed."""

    key: str  # a checker's rule, or an error line without its particulars
    sample: str
    file: str = ""  # set for a rule, and only then


class Request(Struct, array_like=True, frozen=True, gc=False):
    """Something that a prompt asks for, as checksums of the words that tell it from others."""

    sort: Sort
    words: tuple[int, ...]
    details: int = 0  # how many of the last words only qualify it: add a test *for the parser*


class Event(Struct, array_like=True, omit_defaults=True, gc=False):
    """A prompt or a finished tool call. Paths are relative to the project's root."""

    kind: Kind
    time: int  # Unix seconds; 0 if the source has none
    target: str = ""  # a path, a search pattern, or the name of a skill, command or subagent
    outcome: Outcome = "ok"
    size: int = 0  # characters of output
    agent: str = ""  # the subagent; empty in the main thread
    scope: str = ""  # where a search looked
    lines: tuple[int, int] | None = None  # first and last line of a partial read
    steps: tuple[Step, ...] = ()
    problems: tuple[Problem, ...] = ()
    keywords: tuple[int, ...] = ()  # checksums of a prompt's leading words, never the words
    requests: tuple[Request, ...] = ()


class Trail(Struct, dict=True):
    """The events of one session and its subagents, in order, or of one sitting at a shell."""

    session: str
    host: str  # a host's name, or `sources.SHELL_HISTORY`
    events: list[Event]

    @cached_property
    def main_thread(self) -> list[Event]:
        return [event for event in self.events if not event.agent]
