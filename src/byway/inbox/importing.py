"""Reads an export back in. It runs nothing, and never replaces newer data with older."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypedDict, cast

from byway.core import actors, items, jsontext
from byway.core.clock import parse_time, stamp
from byway.core.drafts import read_record
from byway.core.errors import Fault, InvalidInput
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import plural
from byway.core.vocabulary import STATUSES
from byway.inbox import event_log, intake
from byway.inbox.desk import Desk
from byway.inbox.exporting import STATE_FILE, STATE_KEY
from byway.project.files import MEGABYTE, read_text
from byway.store.history import MUTE, SNOOZE_COUNT

SIZE_LIMIT = 1024 * MEGABYTE
_FAULTS_SHOWN = 50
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
        yield from entries_in_text(read_text(path, SIZE_LIMIT), str(path))
        return
    folders = [child for child in sorted(path.iterdir()) if child.name.lower() in STATUSES]
    if not folders:
        raise InvalidInput(
            f"{path} has no folder named after a status, such as pending/.",
            "Name the folder that holds index.json, or a JSON Lines file.",
        )
    for folder in filter(Path.is_dir, folders):
        for file in sorted(folder.iterdir()):
            if file.suffix.lower() == ".json" and not file.name.startswith("."):
                entry = jsontext.loads(read_text(file, SIZE_LIMIT), str(file))
                if isinstance(entry, dict):
                    entry.setdefault("status", folder.name)
                yield f"{folder.name}/{file.name}", entry
    if (path / STATE_FILE).is_file():
        yield from entries_in_text(read_text(path / STATE_FILE, SIZE_LIMIT), STATE_FILE)


def import_entries(desk: Desk, entries: Iterable[Labelled]) -> Imported:
    """All of them, or none if any is invalid."""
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
            faults[:_FAULTS_SHOWN],
        )
    with desk.transaction(), desk.store.saving_many():
        outcomes = [_merge(desk, record) for record in records]
        _merge_state(desk, state, records)
    counts = {name: outcomes.count(name) for name in ("added", "updated", "skipped")}
    entry = {"timestamp": stamp(desk.now()), "level": "info", "event": "import", "details": counts}
    event_log.write(desk.project, [entry])
    return cast(Imported, counts)


def _state_faults(piece: Any) -> list[Fault]:
    named = isinstance(piece, dict) and all(isinstance(piece.get(k), str) for k in ("kind", "name"))
    return [] if named else [Fault(STATE_KEY, "needs a kind and a name")]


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
            intake.rank(desk.project, record, keep_level=True)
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


def _merge_state(desk: Desk, state: list[dict[str, Any]], records: list[Suggestion]) -> None:
    """Fills gaps. Where the item here is the newer, a missing mute is one that was lifted."""
    times = {record["suggestion_id"]: record["updated_at"] for record in records} if state else {}
    settled = {
        key
        for held in desk.store.get_many(list(times))
        if held["updated_at"] != times[held["suggestion_id"]]
        for key in (*items.keys(held), held.get("snooze_key"))
    }
    for piece in state:
        kind, name = piece["kind"], piece["name"]
        lifted = kind in (MUTE, SNOOZE_COUNT) and name in settled
        if not lifted and desk.store.state(kind, name) is None:
            desk.store.set_state(kind, name, piece.get("value"))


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


def _merge(desk: Desk, record: Suggestion) -> str:
    identifier = record["suggestion_id"]
    present = desk.store.get(identifier)
    known = desk.store.trail(identifier) if present else []
    if present and (present["status"] == "in-progress" or not _is_newer(record, present, known)):
        return "skipped"
    history = [entry for entry in record.get("audit_trail", []) if entry not in known]
    if not history or record["status"] == "in-progress":
        if record["status"] == "in-progress":
            record["status"] = "accepted"  # nothing is running here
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
