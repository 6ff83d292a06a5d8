"""An item that was closed because of the files comes back when its cause does."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from byway.core import items, lifecycle, runs
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.store.query import Query

if TYPE_CHECKING:
    from byway.core.record import Status, Suggestion

DONE = "Its change is already in the files."
BACK = "Its cause is in the files again."


def rests_on_files(desk: Desk, record: Suggestion) -> bool:
    """Whether it is closed only as long as its fix is there, rather than on someone's word."""
    if record["metadata"].get("anchor", {}).get("fixed_in_files"):
        return True
    has_change = items.effect(record["action"]) == "files"
    if record["status"] != "resolved":
        # An edit that went to a branch or an issue changed no file here, and is still to arrive.
        was_sent = has_change and bool(runs.published(record))
        return was_sent or bool(record.get("execution", {}).get("files_changed"))
    return has_change and _closing(desk, record).get("reason") == DONE


def is_superseded(desk: Desk, record: Suggestion) -> bool:
    """Whether the same thing was filed again, and that item is open or was turned down."""
    rank = (record["priority"], record["type"])
    return any(
        other["status"] == "rejected"
        or (other["status"] in lifecycle.OPEN and (other["priority"], other["type"]) == rank)
        for other in _same_as(desk, record)
        if other["suggestion_id"] != record["suggestion_id"]
    )


def _same_as(desk: Desk, record: Suggestion) -> Iterator[Suggestion]:
    from byway.core.fingerprint import deed, fingerprint  # a listing seldom needs them

    if key := record.get("snooze_key"):
        others = desk.store.with_key(key)
    else:
        others = desk.store.with_fingerprint(fingerprint(record))
        others = [other for other in others if deed(other["action"]) == deed(record["action"])]
    yield from (other for other in others if other["created_at"] > record["created_at"])
    if "code" in record["metadata"] and (paths := tuple(items.files(record))):
        # Once a file has moved, a report gives the same finding another key.
        on_file = Query((*lifecycle.OPEN, "rejected"), files=paths, limit=0)
        there = desk.store.search(on_file, desk.now())
        yield from (other for other in there if _finding(other) == _finding(record))


def _finding(record: Suggestion) -> tuple[object, ...]:
    return record["metadata"].get("code"), record["description"]


def status_before(desk: Desk, record: Suggestion) -> Status:
    """What a resolved item was until then."""
    before = _closing(desk, record).get("from")
    return next((status for status in lifecycle.RESOLVABLE if status == before), "pending")


def bring_back(desk: Desk, record: Suggestion) -> None:
    """As it was: a snooze or an acceptance still stands, and is not announced a second time."""
    record["metadata"].pop("shown_at", None)  # it gets a full wait before it expires
    record["metadata"].get("anchor", {}).pop("fixed_in_files", None)
    before = status_before(desk, record)
    if before == "pending" or (before == "deferred" and not lifecycle.deferred_until(record)):
        ledger.move(desk, record, "pending", "reopen", reason=BACK)
    else:
        record["status"] = before
        ledger.write(desk, record, "returned", reason=BACK)


def _closing(desk: Desk, record: Suggestion) -> dict[str, Any]:
    entries = (entry["details"] for entry in reversed(desk.store.trail(record["suggestion_id"])))
    return next((details for details in entries if details.get("to") == "resolved"), {})
