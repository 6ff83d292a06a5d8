"""Wakes deferred items and expires ignored ones. Expiry is never anybody's answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from byway.core import lifecycle
from byway.core.actors import SYSTEM
from byway.core.clock import HOUR, parse_time
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.project.options.queue import EXPIRY_HOURS

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_UNTOLD = "expiry_untold"
_AT_ONCE = 200  # keeps the write lock short


def sweep(desk: Desk) -> list[Suggestion]:
    """Returns the items that woke or expired."""
    now = desk.now()
    changed = update_each(desk, desk.store.due_by(now), _on_due)
    if hours := desk.project.settings.get_or_default(EXPIRY_HOURS):
        cutoff = now - hours * HOUR

        def overdue(record: Suggestion) -> bool:
            return (lifecycle.ignored_since(record) or now) <= cutoff

        ignored = list(filter(overdue, desk.store.ignored_before(cutoff)))
        reason = f"Nobody decided within {hours:g} hours of seeing it."
        changed += update_each(desk, ignored, lambda d, r: overdue(r) and _lapse(d, r, reason))
    return changed


def untold(desk: Desk) -> list[Suggestion]:
    """The items that expired by themselves, until a person has been shown that they did."""
    records = desk.store.get_many([name for _, name, _ in desk.store.states(_UNTOLD)])
    return [record for record in records if record["status"] == "expired"]


def is_untold(desk: Desk, record: Suggestion) -> bool:
    is_expired = record["status"] == "expired"
    return is_expired and desk.store.state(_UNTOLD, record["suggestion_id"]) is not None


def mark_told(desk: Desk, record: Suggestion) -> None:
    desk.store.set_state(_UNTOLD, record["suggestion_id"], None)


def expire_older_than(desk: Desk, records: list[Suggestion], hours: float) -> list[Suggestion]:
    """Spares nothing but a deferral that is not yet due."""
    cutoff = desk.now() - hours * HOUR

    def old(record: Suggestion) -> bool:
        since = lifecycle.deferred_until(record) or parse_time(record["created_at"])
        waiting = record["status"] in lifecycle.UNDECIDED and "muted" not in record["metadata"]
        return waiting and since <= cutoff

    reason = f"{desk.actor.name} cleaned up items older than {hours:g} hours."
    return update_each(
        desk, list(filter(old, records)), lambda d, r: old(r) and _expire(d, r, reason)
    )


def update_each(
    desk: Desk, records: list[Suggestion], update: Callable[[Desk, Suggestion], bool]
) -> list[Suggestion]:
    """Apply `update` in Byway's name to each record as it stands under the write lock."""
    system = desk.acting_as(SYSTEM)
    ids = [record["suggestion_id"] for record in records]
    changed = []
    for start in range(0, len(ids), _AT_ONCE):
        with desk.transaction():
            current = desk.store.get_many(ids[start : start + _AT_ONCE])
            changed += [record for record in current if update(system, record)]
    return changed


def _on_due(desk: Desk, record: Suggestion) -> bool:
    changed = False
    while (due := lifecycle.due(record)) is not None and due <= desk.now():
        if record["status"] == "deferred":
            ledger.move(desk, record, "pending", "wake", reason="Its deferral ended.")
        else:
            _lapse(desk, record, "It reached its expires_at.")
        changed = True
    return changed


def _lapse(desk: Desk, record: Suggestion, reason: str) -> bool:
    """Nobody asked for this expiry, so the next listing has to tell of it."""
    private = record["metadata"].get("private", False)
    desk.store.set_state(_UNTOLD, record["suggestion_id"], True, private=private)
    return _expire(desk, record, reason)


def _expire(desk: Desk, record: Suggestion, reason: str) -> bool:
    ledger.move(desk, record, "expired", "expire", reason=reason)
    return True
