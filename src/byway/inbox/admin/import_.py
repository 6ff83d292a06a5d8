"""Reads an export back in. It runs nothing, and never replaces newer data with older."""

import contextlib
import json
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from itertools import compress
from pathlib import Path
from typing import BinaryIO, TypedDict, cast

from byway.core import actors, jsonstream, jsontext, runs
from byway.core.clock import parse_time, stamp
from byway.core.errors import InvalidInput
from byway.core.record import AuditEntry, Suggestion
from byway.core.vocabulary import STATUSES
from byway.inbox import event_log, ledger, turns
from byway.inbox.admin import named_state, staging
from byway.inbox.admin.export import STATE_FILE
from byway.inbox.admin.staging import Labelled
from byway.inbox.desk import Desk
from byway.project import workers
from byway.project.files import MEGABYTE, limited, read_text, reading
from byway.project.locate import first_line
from byway.store.indexes.outcome_totals import MUTE, SNOOZE_COUNT
from byway.store.local import unfinished
from byway.store.rows import NewItem, new_item

SIZE_LIMIT = 1024 * MEGABYTE
_DECISIONS = ("status_change", "modified", "answered", "executed", "deferred_again")


class Imported(TypedDict):
    """`skipped` items were already here, as new or newer."""

    added: int
    updated: int
    skipped: int


def entries_in(stream: BinaryIO, name: str) -> Iterator[Labelled]:
    found = jsonstream.entries(limited(stream, name, SIZE_LIMIT), name)
    return ((f"entry {number}", entry) for number, entry in enumerate(found, 1))


def _entries_of(file: Path) -> Iterator[Labelled]:
    with reading(file, SIZE_LIMIT) as stream:
        yield from entries_in(stream, str(file))


def entries_at(path: Path) -> Iterator[Labelled]:
    """From a file or a folder. The folder's index is not trusted: its files are the record."""
    if not path.is_dir():
        if path.is_file() and first_line(str(path)).startswith("SQLite format 3"):
            raise InvalidInput(f"{path} is a backup, not an export.", "Use `byway restore`.")
        yield from _entries_of(path)
        return
    files = _files_in(path)
    if sum(file.stat().st_size for file in files) > SIZE_LIMIT:
        raise InvalidInput(
            f"{path} holds more than the limit of {SIZE_LIMIT / MEGABYTE:g} MB.",
            "Import it in parts.",
        )
    for file in files:
        if file.parent == path:
            yield from _entries_of(file)
        else:
            entry = jsontext.loads(read_text(file, SIZE_LIMIT), str(file))
            if isinstance(entry, dict):
                entry.setdefault("status", file.parent.name)
            yield f"{file.parent.name}/{file.name}", entry


def _files_in(export: Path) -> list[Path]:
    folders = [f for f in sorted(export.iterdir()) if f.name.lower() in STATUSES and f.is_dir()]
    if not folders:
        raise InvalidInput(
            f"{export} has no folder named after a status, such as pending/.",
            "Name the folder that holds index.json, or a JSON Lines file.",
        )
    files = [file for folder in folders for file in sorted(folder.iterdir())]
    return [
        file
        for file in (*files, export / STATE_FILE)
        if file.suffix.lower() == ".json" and not file.name.startswith(".") and file.is_file()
    ]


def import_entries(
    desk: Desk, entries: Iterable[Labelled], *, overrule: bool = False, resumed: bool = False
) -> Imported:
    """All of them, or none if any is invalid. With `overrule`, even where they are older.

    Entries that are `resumed` come from the copy that guards against a crash, and need no other.
    """
    actors.require_person(desk.actor, "import, since records carry decisions")
    outcomes: Counter[str] = Counter()
    with desk.project.settings.held(), staging.staged(desk.project, entries) as staged:
        if staged.is_empty():
            return {"added": 0, "updated": 0, "skipped": 0}
        safeguard = unfinished.kept(desk.project, unfinished.IMPORT, staged.as_export())
        with contextlib.closing(_write(desk, staged, overrule, outcomes)) as steps:
            turns.take(desk, steps, None if resumed else safeguard)
    counts = {name: outcomes[name] for name in ("added", "updated", "skipped")}
    entry = {"timestamp": stamp(desk.now()), "level": "info", "event": "import", "details": counts}
    event_log.write(desk.project, [entry])
    return cast(Imported, counts)


def _write(
    desk: Desk, staged: staging.Staged, overrule: bool, outcomes: Counter[str]
) -> Generator[None, None, None]:
    """A page at a step. What a team's store may refuse goes first, while nothing is committed."""
    state = staged.state
    private: set[tuple[str, str]] = set()
    settled: set[tuple[str, str]] = set()

    def merge(records: list[Suggestion]) -> None:
        outcomes.update(_merge(desk, record, overrule) for record in records)
        if state and records:
            own = [record for record in records if record["metadata"].get("private")]
            private.update(named_state.about(own, state))
            settled.update(_settled_here(desk, records, state))

    def rows_of(page: bytes) -> list[NewItem]:
        records = staging.records_in(page)
        return [new_item(r, r.get("audit_trail") or [_arrival(desk, r)]) for r in records]

    for page in staged.special:
        merge(staging.records_in(page))
        if not desk.store.parts[0].is_remote:
            yield
    for page, rows in zip(staged.plain, workers.in_order(rows_of, staged.plain), strict=True):
        known = _add_new(desk, rows)
        outcomes["added"] += known.count(False)
        merge(list(compress(staging.records_in(page), known)) if any(known) else [])
        yield
    if state:
        named_state.merge(desk.store, [p for p in state if p[:2] not in settled], private)


def _add_new(desk: Desk, rows: list[NewItem]) -> list[bool]:
    """Says of each whether it was here already, and so was not added."""
    here, known = desk.store.among([item.id for item in rows]), []
    for item in rows:
        known.append(item.id in here)
        here.add(item.id)
    desk.store.add([item for item, is_known in zip(rows, known, strict=True) if not is_known])
    return known


def _settled_here(
    desk: Desk, records: list[Suggestion], pieces: list[named_state.State]
) -> set[tuple[str, str]]:
    """Where the item here is the newer, a missing mute was lifted, even if no note says when."""
    times = {record["suggestion_id"]: record["updated_at"] for record in records}
    held = desk.store.get_many(list(times))
    newer = (record for record in held if record["updated_at"] != times[record["suggestion_id"]])
    return {key for key in named_state.about(newer, pieces) if key[0] in (MUTE, SNOOZE_COUNT)}


def _is_newer(record: Suggestion, present: Suggestion, known: list[AuditEntry]) -> bool:
    """A later sighting or expiry elsewhere does not outdo a decision that it never heard of."""
    if parse_time(record["updated_at"]) <= parse_time(present["updated_at"]):
        return False
    trail = record.get("audit_trail", [])
    return not trail or _last_decision(trail) >= _last_decision(known)


def _last_decision(trail: list[AuditEntry]) -> float:
    times = (
        parse_time(entry["timestamp"])
        for entry in trail
        if entry["action"] in _DECISIONS and entry["actor"] != actors.SYSTEM.name
    )
    return max(times, default=0)


def _merge(desk: Desk, record: Suggestion, overrule: bool) -> str:
    identifier = record["suggestion_id"]
    present = desk.store.get(identifier)
    known = desk.store.trail(identifier) if present else []
    if present and overrule:
        if (present["status"], present["updated_at"]) == (record["status"], record["updated_at"]):
            return "skipped"
    elif present and (present["status"] == "in-progress" or not _is_newer(record, present, known)):
        return "skipped"
    ledger.protect(desk, record)
    history = record.get("audit_trail", [])
    if seen := {json.dumps(entry, sort_keys=True) for entry in known}:
        history = [entry for entry in history if json.dumps(entry, sort_keys=True) not in seen]
    if not history or record["status"] == "in-progress":
        if record["status"] == "in-progress":
            record["status"] = runs.status_without(record)  # nothing is running here
            if runs.last_was_build(record):
                runs.of(record)[-1]["result"] = "cancelled"
                runs.set_aside(record)
        history.append(_arrival(desk, record))
    desk.store.save(record)
    for entry in history:
        desk.store.append(identifier, entry, imported=True)
    return "updated" if present else "added"


def _arrival(desk: Desk, record: Suggestion) -> AuditEntry:
    return {
        "timestamp": stamp(desk.now()),
        "action": "imported",
        "actor": desk.actor.name,
        "details": {"status": record["status"]},
    }
