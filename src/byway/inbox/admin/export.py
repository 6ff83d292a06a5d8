"""Writes the whole inbox out, as JSON Lines or as a folder with one file an item."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from byway.core import items, jsontext
from byway.core.clock import stamp
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.core.text import decode
from byway.core.vocabulary import PRIORITIES, STATUSES
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.monitoring import analytics
from byway.inbox.review.overview import Overview
from byway.project.files import MEGABYTE, write_atomic

STATE_KEY = "byway_state"
STATE_FILE = "state.json"
_INDEX, _ANALYTICS = "index.json", "analytics.json"
_LAYOUT_VERSION = "1.0.0"
_USUAL_FOLDERS = ("pending", "accepted", "completed", "rejected", "deferred", "expired")


def entries(desk: Desk) -> Iterator[Suggestion | dict[str, Any]]:
    """Every record with its audit trail, then each piece of named state."""
    yield from _records(desk)
    yield from _state(desk)


def _records(desk: Desk) -> Iterator[Suggestion]:
    return (lookup.detailed(desk, record) for record in desk.store.everything())


def _state(desk: Desk) -> list[dict[str, Any]]:
    return [
        {STATE_KEY: {"kind": kind, "name": name, "value": value}}
        for kind, name, value in desk.store.states()
    ]


def to_path(desk: Desk, path: str | os.PathLike[str]) -> int:
    """The folder layout if `path` is a folder or ends in a slash, else JSON Lines."""
    is_folder = os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep))
    return (to_folder if is_folder else to_file)(desk, Path(path))


def to_file(desk: Desk, path: Path) -> int:
    """Returns how many suggestions were written."""
    if path.resolve().parent == desk.project.store_folder.resolve():
        raise Refused(f"{path} is in the store's own folder.", "Export to another folder.")
    if path.is_file() and not _may_replace(path):
        raise Refused(f"{path} is not an earlier export, and would be lost.", "Name a new file.")
    found = list(entries(desk))
    lines = "".join(jsontext.dumps(entry) + "\n" for entry in found).encode()
    if path.exists() and not path.is_file():
        path.write_bytes(lines)  # a pipe or a device, which must not be replaced
    else:
        write_atomic(path, lines, 0o600)
    return sum("suggestion_id" in entry for entry in found)


def _may_replace(path: Path) -> bool:
    with path.open("rb") as file:
        start = decode(file.read(MEGABYTE)).strip()
    return not start or (start[0] in "[{" and ('"suggestion_id"' in start or STATE_KEY in start))


def to_folder(desk: Desk, folder: Path) -> int:
    taken = [name for name in (_INDEX, _ANALYTICS, STATE_FILE) if (folder / name).exists()]
    if taken and not any((folder / status).is_dir() for status in STATUSES):
        raise Refused(
            f"{folder} is not an earlier export, and its {taken[0]} would be overwritten.",
            "Name a new folder.",
        )
    records = list(_records(desk))
    statuses = {record["suggestion_id"]: record["status"] for record in records}
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for status in {*_USUAL_FOLDERS, *statuses.values()}:
        (folder / status).mkdir(mode=0o700, exist_ok=True)
    for record in records:
        _write(folder / record["status"] / f"{record['suggestion_id']}.json", record)
    for status in STATUSES:
        for earlier in (folder / status).glob("sug-*.json"):
            if statuses.get(earlier.stem, status) != status:
                earlier.unlink()  # an earlier export's copy of an item that has moved on
    if (state := _state(desk)) or (folder / STATE_FILE).exists():
        _write(folder / STATE_FILE, state)
    _write(folder / _INDEX, _index(records, stamp(desk.now())))
    _write(folder / _ANALYTICS, analytics.report(Overview.of(desk)))
    return len(records)


def _write(path: Path, value: Any) -> None:
    path.touch(0o600)
    path.chmod(0o600)  # an earlier export's file may be open to others
    path.write_bytes(jsontext.dumps(value, indent=2).encode() + b"\n")


def _index(records: list[Suggestion], now: str) -> dict[str, Any]:
    counts = dict.fromkeys(_USUAL_FOLDERS, 0)
    by_priority: dict[str, list[str]] = {level: [] for level in PRIORITIES}
    listed = {}
    for record in records:
        counts[record["status"]] = counts.get(record["status"], 0) + 1
        by_priority[record["priority"]].append(record["suggestion_id"])
        listed[record["suggestion_id"]] = {
            "status": record["status"],
            "priority": record["priority"],
            "type": record["type"],
            "agent": items.author(record),
            "created_at": record["created_at"],
        }
    return {
        "version": _LAYOUT_VERSION,
        "updated_at": now,
        "suggestions": listed,
        "counts": counts,
        "by_priority": by_priority,
    }
