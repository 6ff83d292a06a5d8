"""The one table of status changes, and when time alone makes one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from byway.core import items, runs
from byway.core.clock import parse_time
from byway.core.errors import Refused

if TYPE_CHECKING:
    from byway.core.record import Status, Suggestion

UNDECIDED: tuple[Status, ...] = ("pending", "deferred")
OPEN: tuple[Status, ...] = (*UNDECIDED, "accepted", "in-progress", "failed")
RESOLVABLE: tuple[Status, ...] = (*UNDECIDED, "accepted", "failed")
REOPENABLE: tuple[Status, ...] = ("rejected", "expired", "withdrawn", "resolved", "undone")

_DROPPED: tuple[Status, ...] = ("rejected", "withdrawn", "resolved")
TRANSITIONS: dict[Status, tuple[Status, ...]] = {
    "pending": ("deferred", "accepted", "expired", "completed", *_DROPPED),
    "deferred": ("pending", "accepted", "expired", "completed", *_DROPPED),
    "accepted": ("pending", "in-progress", "completed", *_DROPPED),
    "failed": ("pending", "in-progress", "completed", *_DROPPED),
    "in-progress": ("completed", "failed", "accepted"),
    "completed": ("undone",),
    **dict.fromkeys(REOPENABLE, ("pending",)),
}

_NEXT_STEPS = {
    "pending": "Decide first, with `byway accept {id}` or `byway reject {id}`.",
    "deferred": "Decide first, with `byway accept {id}` or `byway reject {id}`.",
    "accepted": "Run it with `{retry}`, or close it with `byway done {id}`.",
    "failed": "Retry it with `{retry}`.",
    "in-progress": "Wait for it to finish.",
    "completed": "See what was done with `byway show {id}`.",
}


def allows(record: Suggestion, target: Status) -> bool:
    answers = target == "completed" and record["status"] in UNDECIDED
    if answers or (record["status"], target) == ("completed", "pending"):
        return items.is_question(record)
    if {record["status"], target} == {"pending", "in-progress"} and runs.last_was_build(record):
        # A build decides nothing: it takes a pending item, and gives it back at its end.
        return ("result" in runs.of(record)[-1]) == (target == "pending")
    return target in TRANSITIONS[record["status"]]


def refusal(record: Suggestion, verb: str) -> Refused:
    """Why `verb` cannot be done to the item as it stands, and what can."""
    identifier, status = record["suggestion_id"], record["status"]
    remedy = _NEXT_STEPS.get(status, "Bring it back first with `byway reopen {id}`.")
    if runs.building(record):
        remedy = f"Wait for that, or end it with `byway do {identifier} --stop`."
        return Refused(f"Cannot {verb} {identifier}: it is being built.", remedy)
    if verb == "undo" and status != "in-progress":
        remedy = "Only an edit that is applied can be taken back."
    elif verb == "reopen" and status == "pending":
        remedy = "It is in the inbox already."
    remedy = remedy.format(id=identifier, retry=runs.retry(record))
    return Refused(f"Cannot {verb} {identifier}: it is {status}.", remedy)


def deferred_until(record: Suggestion) -> float | None:
    until = record.get("user_response", {}).get("defer_until")
    return parse_time(until) if until else None


def due(record: Suggestion) -> float | None:
    """When a deferred item wakes, or a pending one reaches its own `expires_at`."""
    if record["status"] == "deferred":
        return deferred_until(record)
    if record["status"] == "pending" and "expires_at" in record:
        return parse_time(record["expires_at"])
    return None


def is_unseen(record: Suggestion) -> bool:
    return record["status"] in UNDECIDED and "shown_at" not in record["metadata"]


def ignored_since(record: Suggestion) -> float | None:
    """Where the automatic expiry counts from, or None if it spares the item."""
    shown_at = record["metadata"].get("shown_at")
    return ignored(record, parse_time(shown_at)) if shown_at else None


def ignored(record: Suggestion, shown: float) -> float | None:
    """The same, for an item that is first shown then."""
    spared = (
        record["status"] != "pending"
        or record["priority"] in ("P0", "P1")
        or record["type"] in ("security", "critical-fix")
        or "detector" in record["metadata"]
        or "expires_at" in record
        or items.is_question(record)
        or items.awaits_revision(record)
        or runs.last_was_build(record)
    )
    return None if spared else max(shown, deferred_until(record) or 0)
