"""Reads an export back in. It runs nothing, and never replaces newer data with older."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypedDict, cast

from byway.core import actors, jsontext, runs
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
from byway.project.files import MEGABYTE, read_text
from byway.project.locate import first_line
from byway.store.indexes.outcome_totals import MUTE, SNOOZE_COUNT

SIZE_LIMIT = 1024 * MEGABYTE
_LONGEST_STATE = {"kind": 50, "name": 500}  # together they must fit an index entry
_DECISIONS = ("status_change", "modified", "answered", "executed", "deferred_again")
Labelled = tuple[str, Any]


class Imported(TypedDict):
    """`skipped` items were already here, as new or newer."""

    added: int
    updated: int
    skipped: int


def entries_in_text(text: str, name: str) -> Iterator[Labelled]:
    values = jsontext.load_all(text, name)
    flat = [entry for value in values for entry in (value if isinstance(value, list) else [value])]
    return ((f"entry {number}", entry) for number, entry in enumerate(flat, 1))


def entries_at(path: Path) -> Iterator[Labelled]:
    """From a file or a folder. The folder's index is not trusted: its files are the record."""
    if not path.is_dir():
        if path.is_file() and first_line(str(path)).startswith("SQLite format 3"):
            raise InvalidInput(f"{path} is a backup, not an export.", "Use `byway restore`.")
        yield from entries_in_text(read_text(path, SIZE_LIMIT), str(path))
        return
    files = _files_in(path)
    if sum(file.stat().st_size for file in files) > SIZE_LIMIT:
        raise InvalidInput(
            f"{path} holds more than the limit of {SIZE_LIMIT / MEGABYTE:g} MB.",
            "Import it in parts.",
        )
    for file in files:
        text = read_text(file, SIZE_LIMIT)
        if file.parent == path:
            yield from entries_in_text(text, STATE_FILE)
        else:
            entry = jsontext.loads(text, str(file))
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
    """All of them, or none if any is invalid. With `overrule`, even where they are older."""
    actors.require_person(desk.actor, "import, since records carry decisions")
    records, state, faults = [], [], []
    for label, entry in entries:
        if isinstance(entry, dict) and STATE_KEY in entry and "suggestion_id" not in entry:
            found = _state_faults(entry[STATE_KEY])
            state.append(entry[STATE_KEY])
        else:
            record, found = _read(desk, entry)
            records.append(record)
        faults += [Fault(f"{label}, {fault.field}".rstrip(", "), fault.message) for fault in found]
    if faults:
        raise InvalidInput(
            f"Nothing was imported: found {plural(len(faults), 'fault')}.",
            "Correct them and import again. To file new suggestions, use `byway add`.",
            faults,
        )
    if not (records or state):
        return {"added": 0, "updated": 0, "skipped": 0}
    with desk.transaction(), desk.store.saving_many():
        outcomes = [_merge(desk, record, overrule) for record in records]
        _merge_state(desk, [(p["kind"], p["name"], p.get("value")) for p in state], records)
    counts = {name: outcomes.count(name) for name in ("added", "updated", "skipped")}
    entry = {"timestamp": stamp(desk.now()), "level": "info", "event": "import", "details": counts}
    event_log.write(desk.project, [entry])
    return cast(Imported, counts)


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


def _merge_state(desk: Desk, pieces: list[named_state.State], records: list[Suggestion]) -> None:
    if not pieces:
        return
    # Where the item here is the newer, a missing mute was lifted, even if no note says when.
    times = {record["suggestion_id"]: record["updated_at"] for record in records}
    held = desk.store.get_many(list(times))
    newer = (record for record in held if record["updated_at"] != times[record["suggestion_id"]])
    settled = {key for key in named_state.about(newer, pieces) if key[0] in (MUTE, SNOOZE_COUNT)}
    private = named_state.about((r for r in records if r["metadata"].get("private")), pieces)
    named_state.merge(desk.store, [piece for piece in pieces if piece[:2] not in settled], private)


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
        history.append(
            {
                "timestamp": stamp(desk.now()),
                "action": "imported",
                "actor": desk.actor.name,
                "details": {"status": record["status"]},
            }
        )
    desk.store.save(record)
    for entry in history:
        desk.store.append(identifier, entry, imported=True)
    return "updated" if present else "added"
