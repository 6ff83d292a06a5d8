"""Keeps a run in its item's record while it goes on, where any process can follow or stop it."""

import contextlib
import time
from collections.abc import Callable, Iterator

from byway.actions.kept_output import KeptOutput
from byway.core import actors, runs
from byway.core.clock import stamp
from byway.core.errors import BywayError, Refused
from byway.core.record import Build, Execution, Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.review import respond
from byway.inbox.running.safe_output import safe, split_unfinished
from byway.project.options.execution import MAX_OUTPUT

OnOutput = Callable[[str], None] | None
_SAVE_EVERY = 0.25
_REST = 5  # times as long as the last save took, so that a slow store does not hold up the work


class Stopped(Exception):
    """Ends a run. Its listener may raise it too."""


class Run:
    """`begin` it, do the work inside `kept` with `hear` as the listener, then `finish` it."""

    def __init__(self, desk: Desk, identifier: str, on_output: OnOutput = None) -> None:
        self._desk = desk
        self._identifier = identifier
        self._on_output = on_output
        self._output = KeptOutput(desk.project.settings.get(MAX_OUTPUT))
        self._unsaved = False
        self._started = self._next_save = time.monotonic()
        self._started_at = ""

    def begin(self, record: Suggestion, build: Build | None = None, **details: object) -> None:
        """Call it inside a transaction."""
        self._started, self._started_at = time.monotonic(), stamp(self._desk.now())
        runs.set_aside(record)
        record["execution"] = {"started_at": self._started_at, "started_by": self._desk.actor.name}
        record["execution"]["worktree"] = str(self._desk.project.root)
        verb, action = "execute", ""
        if build:
            build["returns_to"] = "accepted" if record["status"] == "accepted" else "pending"
            record["execution"]["build"] = build
            verb, action = "build", "build_started"
        ledger.move(self._desk, record, "in-progress", verb, action, **details)

    def note(self, progress: Build) -> None:
        """Say how far a build has come. Raises `Stopped` if someone has asked."""
        with self._desk.transaction():
            if self._is_live(record := self._stored()):
                record["execution"]["build"] |= progress
                self._desk.store.save(record)
        if not self._is_live(record) or "stopped_by" in record["execution"]:
            raise Stopped

    def hear(self, text: str) -> None:
        """Take output, or empty text while there is none. Raises `Stopped` once someone asks."""
        self._output.add(text)
        self._unsaved |= bool(text)
        if (now := time.monotonic()) >= self._next_save:
            stopped = False
            with contextlib.suppress(BywayError), self._desk.store.impatient(_SAVE_EVERY):
                record = self._save(self._printed(so_far=True)) if self._unsaved else self._stored()
                stopped = "stopped_by" in record.get("execution", {})
            self._next_save = now + max(_SAVE_EVERY, (time.monotonic() - now) * _REST)
            if stopped:
                raise Stopped
        if self._on_output:
            self._on_output(text)

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """If the work is cut off, keep all that it printed, and who asked for that."""
        try:
            yield
        except BaseException as cause:
            with contextlib.suppress(BywayError), self._desk.transaction():
                record = self._save(self._printed() | {"duration_ms": self._milliseconds()})
                if isinstance(cause, Stopped | KeyboardInterrupt) and self._is_live(record):
                    _note_stop(self._desk, record)
            raise

    def end(self, record: Suggestion, result: Execution) -> None:
        """Put the result in the record, for a caller that moves it in the same transaction."""
        if not self._is_live(record):
            raise Refused(f"The run of {self._identifier} was given up in another checkout.")
        run = record["execution"]
        run.pop("stopped_by", None)  # it ended before the request reached it
        run.update(self._printed() | result)
        run.update({"duration_ms": self._milliseconds(), "completed_at": stamp(self._desk.now())})

    def finish(self, result: Execution) -> Suggestion:
        desk = self._desk
        with respond.changing(desk, self._identifier) as record:
            self.end(record, result)
            record["metadata"].pop("stale", None)
            ledger.move(
                desk,
                record,
                "completed" if result["result"] == "success" else "failed",
                "finish",
                action="executed",
                result=result["result"],
                duration_ms=record["execution"]["duration_ms"],
                error=result.get("error"),
                worktree=str(desk.project.root),
            )
        return lookup.detailed(desk, record)

    def _save(self, progress: Execution) -> Suggestion:
        """Output is no change to the item, so it leaves no audit entry."""
        with self._desk.transaction():
            if self._is_live(record := self._stored()):
                record["execution"].update(progress)
                self._desk.store.save(record)
        self._unsaved = False
        return record

    def _printed(self, *, so_far: bool = False) -> Execution:
        text = self._output.text()
        text = split_unfinished(text)[0] if so_far else text
        return {"output": safe(text)} if text else {}

    def _stored(self) -> Suggestion:
        return lookup.find(self._desk, self._identifier)

    def _is_live(self, record: Suggestion) -> bool:
        started_at = record.get("execution", {}).get("started_at")
        return record["status"] == "in-progress" and started_at == self._started_at

    def _milliseconds(self) -> int:
        return round((time.monotonic() - self._started) * 1000)


def stop(desk: Desk, reference: str) -> Suggestion:
    """Ask whichever process runs the item to end the run. The item goes back to where it was."""
    with respond.changing(desk, reference) as record:
        actors.require_executor(desk.actor, record, "stop")
        if record["status"] != "in-progress":
            raise Refused(
                f"Byway is running nothing for {record['suggestion_id']}.",
                f"It is {record['status']}.",
            )
        _note_stop(desk, record)
    return lookup.detailed(desk, record)


def _note_stop(desk: Desk, record: Suggestion) -> None:
    if "stopped_by" not in record.setdefault("execution", {}):
        record["execution"]["stopped_by"] = desk.actor.name
        ledger.write(desk, record, "stopped")
