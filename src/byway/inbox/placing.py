"""Puts a prepared record in the store: as a new item, or as a sighting of an earlier one."""

from byway.core import items, lifecycle
from byway.core.clock import DAY, stamp
from byway.core.fingerprint import fingerprint
from byway.core.record import Outcome, Suggestion
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.project.options.queue import MAX_PENDING
from byway.store.query import Query

Placed = tuple[Suggestion, Outcome]

# What a source says. The rest of a record is its history.
_CONTENT = ("type", "title", "description", "context", "action", "impact", "effort", "rationale")
_ORIGIN = ("host", "session_id", "subagent_id", "worktree", "batch_id", "position_in_batch")


def place_all(desk: Desk, records: list[Suggestion]) -> list[Placed]:
    placed = []
    folded: dict[str, str] = {}
    for record in records:
        if waits_for := record["context"].get("prerequisites"):
            record["context"]["prerequisites"] = [folded.get(name, name) for name in waits_for]
        placed.append(place(desk, record))
        folded[record["suggestion_id"]] = placed[-1][0]["suggestion_id"]
    return placed


def place(desk: Desk, record: Suggestion) -> Placed:
    earlier = earlier_filing(desk, record)
    if earlier is None:
        return _create(desk, record), "created"
    status = earlier["status"]
    if status == "rejected" and record["metadata"].get("what_changed"):
        record["context"].setdefault("related_suggestions", []).append(earlier["suggestion_id"])
        return _create(desk, record), "created"
    earlier["metadata"]["sightings"] = earlier["metadata"].get("sightings", 1) + 1
    if status == "rejected":
        ledger.write(desk, earlier, "suppressed")
        return earlier, "suppressed"
    if status in lifecycle.REOPENABLE:
        reopen_with(desk, earlier, record)
        return earlier, "repeat"
    updated = "snooze_key" in record and refresh(earlier, record)
    other_action = record["action"] if record["action"] != earlier["action"] else None
    ledger.write(desk, earlier, "repeat", updated=updated or None, proposed=other_action)
    return earlier, "repeat"


def earlier_filing(desk: Desk, record: Suggestion) -> Suggestion | None:
    """The item that this one repeats. An open one comes before one that was closed."""
    key = record.get("snooze_key")
    if key and (same_key := [r for r in desk.store.with_key(key) if _stands(r, keyed=True)]):
        return max(same_key, key=_relevance)
    same_text = desk.store.with_fingerprint(fingerprint(record))
    # Two keys are two findings, however alike they read.
    same_text = [r for r in same_text if not (key and "snooze_key" in r) and _stands(r)]
    return max(same_text, key=_relevance, default=None)


def _stands(earlier: Suggestion, *, keyed: bool = False) -> bool:
    if earlier["status"] == "completed":
        return "answer" in earlier.get("user_response", {})
    return keyed or earlier["status"] in (*lifecycle.OPEN, "rejected")


def _relevance(record: Suggestion) -> tuple[bool, str]:
    return record["status"] in lifecycle.OPEN, record["created_at"]


def refresh(earlier: Suggestion, record: Suggestion) -> bool:
    """Take a rerun's content, and say whether it differs. What was accepted stays as approved."""
    if earlier["status"] not in lifecycle.UNDECIDED:
        return False
    same_source = earlier["metadata"].get("detector", "") == record["metadata"].get("detector")
    if not (same_source or items.is_by(earlier, items.author(record))):
        return False
    if earlier.get("user_response", {}).get("modified_action"):
        return False
    before = {**earlier, "metadata": dict(earlier["metadata"])}
    _take_content(earlier, record)
    return before != earlier


def _take_content(earlier: Suggestion, record: Suggestion) -> None:
    score = earlier["metadata"].get("priority_score")
    earlier.update({name: value for name, value in record.items() if name in _CONTENT})  # type: ignore[typeddict-item]
    told = {name: value for name, value in record["metadata"].items() if name not in _ORIGIN}
    earlier["metadata"].update(told)  # type: ignore[typeddict-item]
    if score != record["metadata"]["priority_score"]:
        earlier["priority"] = record["priority"]


def reopen_with(desk: Desk, earlier: Suggestion, record: Suggestion) -> None:
    """A finding has come back after it was closed without being turned down."""
    forget_decision(earlier)
    _take_content(earlier, record)
    ledger.move(desk, earlier, "pending", "reopen", reason="It was found again.")


def forget_decision(record: Suggestion) -> None:
    """The audit trail keeps it. The record starts again, with a full wait before it expires."""
    record.pop("user_response", None)
    record.pop("execution", None)
    record.pop("expires_at", None)
    record["metadata"].pop("shown_at", None)
    record["metadata"].pop("stale", None)


def _create(desk: Desk, record: Suggestion) -> Suggestion:
    record["metadata"]["project_id"] = desk.store.driver.project
    limit = desk.project.settings.get_or_default(MAX_PENDING)
    reason = None
    if record["priority"] == "P3" and desk.store.count(Query()) >= limit:
        reason = f"{limit:,} or more suggestions were already pending."
        record["status"] = "deferred"
        record["user_response"] = {"defer_until": stamp(desk.now() + DAY), "notes": reason}
    ledger.write(desk, record, "created", deferred=reason)
    return record
