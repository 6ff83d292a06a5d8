"""Reads an export back in. It runs nothing, and never replaces newer data with older."""

import json
import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, TypedDict, cast

from byway.core import actors, jsonstream, jsontext, redaction, runs
from byway.core.clock import parse_time, stamp
from byway.core.drafts import read_record
from byway.core.errors import Fault, InvalidInput
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import plural
from byway.core.vocabulary import STATUSES
from byway.inbox import event_log, ledger
from byway.inbox.admin import named_state
from byway.inbox.admin.export import STATE_FILE, STATE_KEY
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare
from byway.project.files import MEGABYTE, limited, read_text, reading
from byway.project.locate import first_line
from byway.store.indexes.outcome_totals import MUTE, SNOOZE_COUNT
from byway.store.query import pages
from byway.store.store import NewItem, new_item

SIZE_LIMIT = 1024 * MEGABYTE
_STAGED_IN_MEMORY = 4 * MEGABYTE
_LONGEST_STATE = {"kind": 50, "name": 500}  # together they must fit an index entry
_DECISIONS = ("status_change", "modified", "answered", "executed", "deferred_again")
Labelled = tuple[str, Any]


class Imported(TypedDict):
    """`skipped` items were already here, as new or newer."""

    added: int
    updated: int
    skipped: int


class _Ready(NamedTuple):
    """A valid record. One that is not `plain` has more to settle than whether it is here."""

    item: NewItem
    trail: list[AuditEntry]
    is_plain: bool

    def record(self) -> Suggestion:
        return cast(Suggestion, json.loads(self.item.row["record"]) | {"audit_trail": self.trail})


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


def import_entries(desk: Desk, entries: Iterable[Labelled], *, overrule: bool = False) -> Imported:
    """All of them, or none if any is invalid. With `overrule`, even where they are older.

    They are checked and made ready in a temporary file, so the write lock is held only to write.
    """
    actors.require_person(desk.actor, "import, since records carry decisions")
    state: list[named_state.State] = []
    outcomes: Counter[str] = Counter()
    with tempfile.SpooledTemporaryFile(_STAGED_IN_MEMORY) as staged, desk.project.settings.held():
        for page in pages(_checked(desk, entries, state)):
            pickle.dump(page, staged, pickle.HIGHEST_PROTOCOL)
        if not (staged.tell() or state):
            return {"added": 0, "updated": 0, "skipped": 0}
        with desk.transaction(), desk.store.saving_many():
            private: set[tuple[str, str]] = set()
            settled: set[tuple[str, str]] = set()
            for page in _staged_pages(staged):
                others = _add_new(desk, page)
                outcomes["added"] += len(page) - len(others)
                outcomes.update(_merge(desk, record, overrule) for record in others)
                if state:
                    own = [it.record() for it in page if it.item.is_private]
                    own += [record for record in others if record["metadata"].get("private")]
                    private |= named_state.about(own, state) if own else set()
                    settled |= _settled_here(desk, others, state) if others else set()
            if state:
                named_state.merge(desk.store, [p for p in state if p[:2] not in settled], private)
    counts = {name: outcomes[name] for name in ("added", "updated", "skipped")}
    entry = {"timestamp": stamp(desk.now()), "level": "info", "event": "import", "details": counts}
    event_log.write(desk.project, [entry])
    return cast(Imported, counts)


def _checked(
    desk: Desk, entries: Iterable[Labelled], state: list[named_state.State]
) -> Iterator[_Ready]:
    """The records, while the rest is added to `state`. It ends by raising every fault."""
    faults: list[Fault] = []
    for label, entry in entries:
        if isinstance(entry, dict) and STATE_KEY in entry and "suggestion_id" not in entry:
            if not (found := _state_faults(piece := entry[STATE_KEY])):
                state.append((piece["kind"], piece["name"], piece.get("value")))
        else:
            record, found = _read(desk, entry)
            if not (found or faults):
                yield _ready(desk, record)
        faults += [Fault(f"{label}, {fault.field}".rstrip(", "), fault.message) for fault in found]
    if faults:
        raise InvalidInput(
            f"Nothing was imported: found {plural(len(faults), 'fault')}.",
            "Correct them and import again. To file new items, use `byway add`.",
            faults,
        )


def _ready(desk: Desk, record: Suggestion) -> _Ready:
    redaction.redact_record(record)
    trail = record.get("audit_trail", [])
    is_plain = record["status"] != "in-progress" and not redaction.secrets_in_change(record)
    return _Ready(new_item(record, trail or [_arrival(desk, record)]), trail, is_plain)


def _staged_pages(staged: IO[bytes]) -> Iterator[list[_Ready]]:
    """The file has no name, and only this process wrote to it."""
    end = staged.tell()
    staged.seek(0)
    while staged.tell() < end:
        yield pickle.load(staged)


def _add_new(desk: Desk, page: list[_Ready]) -> list[Suggestion]:
    """Add the plain ones that are not here, and return the others."""
    known = desk.store.among([it.item.id for it in page])
    new, others = [], []
    for it in page:
        if it.is_plain and it.item.id not in known:
            new.append(it.item)
        else:
            others.append(it.record())
        known.add(it.item.id)
    desk.store.add(new)
    return others


def _state_faults(piece: Any) -> list[Fault]:
    for field, longest in _LONGEST_STATE.items():
        text = piece.get(field) if isinstance(piece, dict) else None
        if not isinstance(text, str) or len(text) > longest:
            return [Fault(STATE_KEY, f"needs a {field}, of up to {longest} characters")]
    if jsontext.too_deep(piece):
        return [Fault(STATE_KEY, f"is nested more than {jsontext.MAX_DEPTH} levels deep")]
    try:
        json.dumps(piece, allow_nan=False)
    except ValueError:
        return [Fault(STATE_KEY, "holds NaN or Infinity, which are not JSON")]
    return []


def _read(desk: Desk, entry: Any) -> tuple[Suggestion, list[Fault]]:
    if isinstance(entry, dict):
        entry = {"updated_at": _last_activity(entry), **entry, "score": 0}
        if isinstance(trail := entry.get("audit_trail"), list):
            entry["audit_trail"] = [
                {"details": {}, **e} if isinstance(e, dict) else e for e in trail
            ]
    body, faults = read_record(entry)
    record = cast(Suggestion, body)
    if not faults:
        faults = list(_trail_faults(record.get("audit_trail", [])))
        if not 0 <= record["metadata"].get("priority_score", -1) < 1e15:
            prepare.rank(desk.project, record, keep_level=True)
    return record, faults


def _last_activity(entry: dict[str, Any]) -> Any:
    for section, field in (("execution", "completed_at"), ("user_response", "responded_at")):
        if isinstance(entry.get(section), dict) and entry[section].get(field):
            return entry[section][field]
    return entry.get("created_at")


def _trail_faults(trail: list[AuditEntry]) -> Iterator[Fault]:
    for index, entry in enumerate(trail):
        try:
            parse_time(entry["timestamp"])
        except (ValueError, OverflowError):
            yield Fault(f"audit_trail[{index}].timestamp", "must be a time")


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
