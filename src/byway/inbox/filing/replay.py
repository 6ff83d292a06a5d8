"""Moves spooled filings into the store, each exactly once.

A spool may have arrived in a download, so its files are read as drafts: they can only propose.
"""

import contextlib
import re
from itertools import starmap
from pathlib import Path
from typing import Any

from byway.core import items, jsontext
from byway.core.actors import Actor
from byway.core.clock import parse_time
from byway.core.drafts import read_draft
from byway.core.errors import InvalidInput, NotFound, NotPermitted, Refused
from byway.core.record import Suggestion
from byway.inbox import event_log, ledger, lookup, turns
from byway.inbox.desk import Desk
from byway.inbox.filing import merge, prepare
from byway.project.files import MEGABYTE, read_text
from byway.store.local import notices, spool

_LARGEST_FILE = 256 * MEGABYTE
_FEW = 20


def quick_ones(waiting: list[Path]) -> list[Path]:
    """What a new filing replays. A long outage or a large batch must not hold an agent up."""
    few = []
    for path in waiting[:_FEW]:
        with contextlib.suppress(OSError):  # another process has just replayed it
            few += [path] if path.stat().st_size <= MEGABYTE else []
    return few


def replay(desk: Desk, waiting: list[Path]) -> None:
    for path in waiting:
        try:
            filings = _read(desk, path)
        except InvalidInput as error:
            if path.exists():  # else another process has just replayed it
                _set_aside(desk, path, error)
            continue
        turns.take(desk, starmap(_place_once, filings))
        spool.remove(path)


def _place_once(desk: Desk, record: Suggestion) -> None:
    """The id is the receipt: it names the item, or the earlier one that absorbed it."""
    identifier = record["suggestion_id"]
    if lookup.by_id(desk, identifier) is not None:
        return
    revised = str(record.get("revises", ""))
    try:
        item, _ = merge.place(desk, record)
    except (InvalidInput, NotFound, NotPermitted, Refused):
        if not revised:
            raise
        # It was acknowledged, and its author is not here to be refused. It becomes a new item.
        record["context"].setdefault("related_suggestions", []).append(revised)
        item, _ = merge.place(desk, record)
    merge.leave_receipt(desk, record, item)


def _read(desk: Desk, path: Path) -> list[tuple[Desk, Suggestion]]:
    entries = jsontext.loads(read_text(path, _LARGEST_FILE), str(path)) if path.is_file() else None
    if not isinstance(entries, list):
        raise InvalidInput(f"{path} is not a list of items.")
    return [_proposal(desk, entry, path) for entry in entries]


def _proposal(desk: Desk, entry: Any, path: Path) -> tuple[Desk, Suggestion]:
    body, faults = read_draft(entry, filed=True)
    identifier = str(body.get("suggestion_id"))
    if faults or not re.fullmatch(f"{items.ID_PREFIX}[a-z0-9]{{1,60}}", identifier):
        raise InvalidInput(f"{path} holds an invalid item.", faults=faults)
    metadata = body["metadata"]
    actor = Actor(
        metadata.get("filed_by") or metadata.get("agent", "unknown"),
        host=metadata.get("host", ""),
        session_id=metadata.get("session_id", ""),
        subagent_id=metadata.get("subagent_id", ""),
    )
    filer = desk.acting_as(actor)
    created = parse_time(body["created_at"]) if "created_at" in body else desk.now()
    record = prepare.complete(filer, body, identifier, min(created, desk.now()))
    ledger.protect(filer, record, is_new=True)
    return filer, record


def _set_aside(desk: Desk, path: Path, error: InvalidInput) -> None:
    spool.set_aside(path)
    event_log.error(desk.project, "spool_unreadable", reason=error.cause)
    message = f"The spooled filing {path} cannot be read. It was kept with the suffix .unreadable."
    notices.post(desk.project.store_folder, message)
