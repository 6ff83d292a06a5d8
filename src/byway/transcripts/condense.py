"""The listener that turns a log into events. Nothing unredacted gets past it."""

import posixpath
import re
import zlib
from functools import lru_cache

from msgspec import Struct, msgpack
from msgspec.structs import replace

from byway.core.secrets import redact
from byway.hosts.transcript import Call, Listener, Place, Result, Usage
from byway.transcripts import shell
from byway.transcripts.checkouts import Checkouts, absolute
from byway.transcripts.events import Event, Step
from byway.transcripts.keywords import keywords
from byway.transcripts.problems import diagnose
from byway.transcripts.requests import requests_in

_MOST_WAITING = 200
_LONGEST_TARGET = 300
_SHORT_RESULT = 400
_NEVER_RAN = re.compile(
    r"doesn't want to|Sibling tool call|Request interrupted|rejected by user|aborted by user"
    r"|requested permissions|Permission to use|requires approval|hook error|blocked by"
)
_MISSING = re.compile(r"(?i)does not exist|no such file|cannot find path|file not found")
_NOTHING_FOUND = ("No matches found", "No files found", "Found 0 ")
_encode = msgpack.Encoder().encode

Response = tuple[int, int, int, int, int, bool]  # id, usage, and whether in the main thread


class Waiting(Struct, array_like=True, gc=False):
    """The events of a call whose result has not been logged yet."""

    events: list[Event]
    from_shell: bool = False
    exit_code_hidden: bool = False
    cwd: str = ""


class Progress(Struct):
    """All that a condenser must remember to go on where it stopped."""

    checkouts: Checkouts
    place: Place
    waiting: dict[str, Waiting] = {}
    started: int = 0
    compactions: int = 0
    counts_only: bool = False


def fingerprint(identifier: str) -> int:
    """A host's id as a 63-bit integer. Two checksums cost a third of what a hash would."""
    data = identifier.encode(errors="replace")
    return zlib.crc32(data) << 31 ^ zlib.crc32(data[::-1])


class Condenser(Listener):
    """Collects `events` and `responses`, each under an id that copies of it share.

    Replies and to-do items are prose, so they are not kept.
    """

    def __init__(self, progress: Progress) -> None:
        self.events: list[tuple[int, bytes]] = []
        self.responses: dict[str, Response] = {}
        self._progress = progress
        self._place = progress.place
        self._checkouts = progress.checkouts
        self._entered = ""

    def prompt(self, prompt_id: str, text: str) -> None:
        event = Event("prompt", self._place.time, keywords=keywords(text))
        event.requests = tuple(dict.fromkeys(it.request for it in requests_in(text)))
        self._keep(prompt_id, [event])

    def usage(self, response_id: str, usage: Usage) -> None:
        self._progress.started = self._progress.started or self._place.time
        self.responses[response_id] = (fingerprint(response_id), *usage, not self._place.agent)

    def compacted(self) -> None:
        self._progress.compactions += 1

    def call(self, call_id: str, call: Call) -> None:
        cwd = self._place.cwd
        if cwd != self._entered:
            self._entered = cwd
            self._checkouts.enter(cwd)
        waiting = self._progress.waiting
        if call.kind == "shell":
            waiting[call_id] = self._command(call.targets[0], absolute(call.scope, cwd))
        else:
            waiting[call_id] = Waiting(self._events(call, cwd))
        if len(waiting) > _MOST_WAITING:
            del waiting[next(iter(waiting))]

    def result(self, call_id: str, result: Result) -> None:
        waiting = self._progress.waiting.pop(call_id, None)
        if waiting is None or not (events := waiting.events):
            return
        may_say_more = waiting.from_shell or events[0].kind in ("search", "list")
        is_short = may_say_more and result.size < _SHORT_RESULT
        worth_reading = result.failed or waiting.exit_code_hidden or is_short
        text = result.text() if worth_reading else ""
        if result.failed and _NEVER_RAN.search(text, 0, _SHORT_RESULT):
            return
        for event in events:
            event.size = result.size // len(events)
            if event.kind == "shell":
                self._judge_command(event, waiting, result.failed, text)
            elif waiting.from_shell:
                _judge_look(event, text, alone=len(events) == 1 and worth_reading)
            elif result.failed:
                event.outcome = "missing" if _MISSING.search(text, 0, _SHORT_RESULT) else "failed"
            elif text.startswith(_NOTHING_FOUND):
                event.outcome = "empty"
        self._keep(call_id, events)

    def _keep(self, identifier: str, events: list[Event]) -> None:
        first = fingerprint(identifier)
        for number, event in enumerate(events):
            self.events.append((first ^ number, _encode(event)))

    def _events(self, call: Call, cwd: str) -> list[Event]:
        time, agent = self._place.time, self._place.agent
        if call.kind in ("read", "edit"):
            folder = absolute(call.scope, cwd) if call.scope else cwd
            paths = filter(None, (self._checkouts.relative(it, folder) for it in call.targets))
            return [
                Event(call.kind, time, _clean(it), agent=agent, lines=call.lines) for it in paths
            ]
        scope = "" if call.kind == "invoke" else self._checkouts.relative(call.scope, cwd)
        if scope is None or not call.targets[0]:
            return []
        return [Event(call.kind, time, _clean(call.targets[0]), agent=agent, scope=_clean(scope))]

    def _command(self, command: str, cwd: str) -> Waiting:
        events: list[Event] = []
        steps = []
        for step in shell.split(command):
            if step.words[0] in ("cd", "pushd"):
                cwd = absolute(shell.unquote(step.words[-1]) if step.words[1:] else "~", cwd)
            elif shell.only_looks(step.words):
                events += self._events(look, cwd) if (look := shell.as_call(step.words)) else []
            elif (folder := self._checkouts.relative("", cwd)) is not None:
                steps.append(self._in_project(step, folder, cwd))
        if steps:
            place = self._place
            events.append(Event("shell", place.time, agent=place.agent, steps=tuple(steps)))
        return Waiting(events, True, bool(events) and shell.hides_exit_code(command), cwd)

    def _in_project(self, step: Step, folder: str, cwd: str) -> Step:
        """The step with its checkout's root taken out, so that it runs in any other."""
        root = f"{self._checkouts.root_of(cwd)}/"
        if root not in " ".join(step.words):
            return Step(step.words, step.variables, folder)
        way_up = "../" * len(folder.split("/")) if folder else ""
        program = step.words[0].replace(root, way_up or "./")
        words = (program, *(word.replace(root, way_up) for word in step.words[1:]))
        return Step(words, step.variables, folder)

    def _judge_command(self, event: Event, waiting: Waiting, failed: bool, text: str) -> None:
        if not failed and not waiting.exit_code_hidden:
            return
        failed, problems = diagnose(text, failed)
        event.outcome = "failed" if failed else "ok"
        for problem in problems:
            if not problem.file:
                event.problems += (problem,)
            elif file := self._checkouts.relative(problem.file, waiting.cwd):
                event.problems += (replace(problem, file=file),)


class Tally(Condenser):
    """Counts responses and compactions, and keeps no events."""

    def prompt(self, prompt_id: str, text: str) -> None:
        """It would be an event."""

    def call(self, call_id: str, call: Call) -> None:
        """It would be an event, with its result."""


def _judge_look(event: Event, text: str, alone: bool) -> None:
    """One shell call may hold several looks, so an error must name the path."""
    path = event.target if event.kind == "read" else event.scope
    name = posixpath.basename(path)
    named = (line for line in text[:2000].splitlines() if name and name in line)
    ending = rf"{re.escape(name)}/?(?:['\":]|$)"
    if any(_MISSING.search(line) and re.search(ending, line) for line in named):
        event.outcome = "missing"
    elif alone and event.kind != "read" and text.strip() in ("", "Exit code 1"):
        event.outcome = "empty"


@lru_cache(maxsize=4096)
def _clean(text: str) -> str:
    return redact(text[: 2 * _LONGEST_TARGET])[:_LONGEST_TARGET]
