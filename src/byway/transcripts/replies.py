"""Read from the logs what agents said at the end of each turn. The index keeps none of it."""

import contextlib
import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from byway.core.clock import stamp
from byway.core.secrets import redact
from byway.core.text import one_line, printable, shorten
from byway.hosts.transcript import Call, Listener, Place
from byway.project.project import Project
from byway.transcripts.observe import find_logs, observe
from byway.transcripts.sources import opening, reader_of

FOLDER = "loose-ends"  # in the project's local folder, for all that is kept about replies
PROMPT_START = 300


@dataclass
class Reply:
    """A turn's last words, and what the person had typed since the reply before."""

    host: str
    session: str
    branch: str
    time: int
    _prompts: list[str]
    _text: str

    @cached_property
    def id(self) -> str:
        """The same in a fork or a copy of the log."""
        said = "\0".join([*self._prompts[-1:], self._text])
        return hashlib.sha256(said.encode(errors="replace")).hexdigest()[:16]

    @property
    def day(self) -> str:
        return stamp(self.time)[:10] if self.time > 0 else "an unknown day"

    @cached_property
    def text(self) -> str:
        return printable(redact(self._text.replace("\r\n", "\n")))

    @cached_property
    def asked(self) -> str:
        """Only the start: enough to tell a yes from a no, or from a change of subject."""
        starts = (shorten(one_line(redact(it)), PROMPT_START) for it in self._prompts[-2:])
        return "\n".join(starts)


class _Turns(Listener):
    """Prose that a tool call follows is a remark on the way, and no reply."""

    def __init__(self, host: str, place: Place) -> None:
        self.replies: list[Reply] = []
        self._host, self._place = host, place
        self._prompts: list[str] = []
        self._last: Reply | None = None

    def prompt(self, prompt_id: str, text: str) -> None:
        self.turn_ended()
        if text not in self._prompts:
            self._prompts.append(text)

    def said(self, text: str) -> None:
        place = self._place
        if text.strip() and not place.agent:
            where = self._host, place.session, place.branch, place.time
            self._last = Reply(*where, self._prompts, text.strip())

    def turn_ended(self) -> None:
        if self._last:
            self.replies.append(self._last)
            self._last, self._prompts = None, []

    def call(self, call_id: str, call: Call) -> None:
        if not self._place.agent:
            self._last = None


def read_replies(project: Project, logs: Path | None, warnings: list[str]) -> list[Reply]:
    """Each reply once, session by session, oldest session first. Subagents' are left out."""
    with contextlib.closing(observe(project, logs=logs, with_shell_history=False)) as index:
        warnings += index.warnings
        # The index has a bookmark only for a log that is this project's.
        ours = [it.path for it in find_logs(project, logs) if index.bookmark(it.path)]
    sessions = list(filter(None, map(_replies_in, sorted(ours))))
    sessions.sort(key=lambda replies: (replies[0].time, replies[-1].time))
    found: dict[str, Reply] = {}
    for reply in (reply for replies in sessions for reply in replies):
        found.setdefault(reply.id, reply)
    return list(found.values())


def _replies_in(path: str) -> list[Reply]:
    try:
        if (start := opening(path)) is None:
            return []
        place = Place(start.session, agent=start.agent)
        turns = _Turns(start.host, place)
        reader = reader_of(start.host)(place, turns)
        for line, _ in reader.rows(path):
            with contextlib.suppress(ValueError):
                reader.feed(line)
    except OSError:  # deleted since it was listed
        return []
    turns.turn_ended()
    for reply in turns.replies:
        reply.session = reply.session or reader.session_of(path)
    return turns.replies
