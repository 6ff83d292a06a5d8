"""Puts a prepared record in the store: as a new item, or as a sighting of an earlier one."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from byway.core import items, lifecycle, runs
from byway.core.actors import SYSTEM
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing.arrivals import Arrivals
from byway.inbox.filing.prepare import OWN_FIELDS
from byway.inbox.lookup import ALIAS
from byway.inbox.memory import mutes, repeats
from byway.inbox.staleness import anchors

Placed = tuple["Suggestion", "Outcome"]

# The rest of a record is what its source says.
_HISTORY = (*OWN_FIELDS, "metadata", "snooze_key")
_ORIGIN = (
    *("host", "session_id", "subagent_id", "worktree", "branch", "anchor", "found_in"),
    *("batch_id", "position_in_batch"),
)

if TYPE_CHECKING:
    from byway.core.record import Draft, Metadata, Outcome, Suggestion


def place(desk: Desk, record: Suggestion, *, rerun: bool = False) -> Placed:
    """A `rerun` of a source is no new sighting, and writes nothing unless something changed."""
    if reference := cast("Draft", record).pop("revises", None):
        return _revise(desk, record, reference)
    known = repeats.Known(desk, record)
    earlier = known.earlier
    if earlier and not rerun and _answers_request(desk, earlier, record):
        return _revise(desk, record, earlier["suggestion_id"])
    if earlier and earlier["status"] == "rejected" and not known.is_new_evidence:
        return _sighted(desk, earlier, "suppressed", rerun, because="rejected")
    if known.is_new_evidence:
        mutes.lift_for(desk, earlier or record)
    muted = None if known.is_new_evidence else mutes.reason_for(desk, record, known.declined)
    if earlier is None or earlier["status"] == "rejected":
        return _muted_if(desk, _create(desk, record, known.rejected), muted, "created")
    if not _may_rewrite(desk, earlier, record):
        record = {**earlier, "metadata": earlier["metadata"].copy()}
        record.pop("expires_at", None)
        known.is_new_evidence = False
    if earlier["status"] in lifecycle.REOPENABLE:
        earlier["metadata"]["sightings"] = earlier["metadata"].get("sightings", 1) + 1
        reopen_with(desk, earlier, record)
        return _muted_if(desk, earlier, muted, "repeat")
    return _fold(desk, earlier, record, known, muted, rerun)


def _revise(desk: Desk, record: Suggestion, reference: str) -> Placed:
    from byway.inbox.filing import versions  # most filings do without it

    return versions.take(desk, record, reference)


def leave_receipt(desk: Desk, record: Suggestion, item: Suggestion) -> None:
    """Let the id of a filing that an earlier item absorbed stand for that item."""
    if item["suggestion_id"] != record["suggestion_id"]:
        private = item["metadata"].get("private", False)
        desk.store.set_state(ALIAS, record["suggestion_id"], item["suggestion_id"], private=private)


def _answers_request(desk: Desk, earlier: Suggestion, record: Suggestion) -> bool:
    """An author that files under a key has named the item already."""
    same_key = "snooze_key" in record and record["snooze_key"] == earlier.get("snooze_key")
    if not (same_key and items.awaits_revision(earlier)) or "detector" in record["metadata"]:
        return False
    return items.is_by(earlier, desk.actor.name) and _may_rewrite(desk, earlier, record)


def _may_rewrite(desk: Desk, earlier: Suggestion, record: Suggestion) -> bool:
    """Private evidence stays out of a team's item, and a token cannot borrow an author's name."""
    if desk.actor.token and not items.is_by(earlier, desk.actor.name):
        return False
    return not desk.store.would_publish(record, earlier)


def _fold(
    desk: Desk,
    earlier: Suggestion,
    record: Suggestion,
    known: repeats.Known,
    muted: str | None,
    rerun: bool,
) -> Placed:
    same_key = "snooze_key" in record and record["snooze_key"] == earlier.get("snooze_key")
    if updated := same_key and refresh(earlier, record):
        _anchor_anew(desk, earlier, record)
    if "muted" in earlier["metadata"]:
        regrouped = same_key and "finding_keys" in record["metadata"] and not muted
        if not (regrouped or known.is_new_evidence or mutes.is_exempt(desk, record)):
            details = {"because": "muted", "updated": updated or None}
            return _sighted(desk, earlier, "suppressed", rerun, **details)
        if known.is_new_evidence:
            earlier["metadata"]["what_changed"] = record["metadata"]["what_changed"]
        mutes.wake(desk, earlier, "There is something new in it.")
    elif muted and earlier["status"] in lifecycle.UNDECIDED and not mutes.is_exempt(desk, earlier):
        mutes.set_aside(desk, earlier, muted)
        return _sighted(desk, earlier, "suppressed", rerun, because="muted")
    proposed = record["action"] if record["action"] != earlier["action"] else None
    return _sighted(desk, earlier, "repeat", rerun, updated=updated or None, proposed=proposed)


def _sighted(
    desk: Desk, earlier: Suggestion, outcome: Outcome, rerun: bool, **details: object
) -> Placed:
    if not rerun:
        earlier["metadata"]["sightings"] = earlier["metadata"].get("sightings", 1) + 1
        ledger.write(desk, earlier, outcome, **details)
    elif details.get("updated"):
        ledger.write(desk, earlier, "updated")
    return earlier, outcome


def _muted_if(desk: Desk, record: Suggestion, reason: str | None, outcome: Outcome) -> Placed:
    """A muted filing is kept out of sight rather than dropped, so lifting the mute shows it."""
    if reason is None:
        return record, outcome
    mutes.set_aside(desk.acting_as(SYSTEM), record, reason)
    ledger.write(desk, record, "suppressed", because="muted")
    return record, "suppressed"


def refresh(earlier: Suggestion, record: Suggestion) -> bool:
    """Take a rerun's content, and say whether it differs. What was accepted stays as approved."""
    if earlier["status"] not in lifecycle.UNDECIDED:
        return False
    same_source = earlier["metadata"].get("detector", "") == record["metadata"].get("detector")
    if not (same_source or items.is_by(earlier, items.author(record))):
        return False
    if earlier.get("user_response", {}).get("modified_action") or runs.build_of(earlier):
        return False
    before = {**earlier, "metadata": dict(earlier["metadata"])}
    _take_content(earlier, record)
    return before != earlier


def _take_content(earlier: Suggestion, record: Suggestion) -> None:
    score = earlier["metadata"].get("priority_score")
    content = {name: value for name, value in record.items() if name not in _HISTORY}
    earlier.update(cast("Suggestion", content))
    told = {name: value for name, value in record["metadata"].items() if name not in _ORIGIN}
    earlier["metadata"].update(cast("Metadata", told))
    if score != record["metadata"]["priority_score"] and "ranked_by" not in earlier["metadata"]:
        earlier["priority"] = record["priority"]


def _anchor_anew(desk: Desk, earlier: Suggestion, record: Suggestion) -> None:
    """New content speaks of the files where it was found."""
    if "worktree" in record["metadata"]:
        earlier["metadata"]["worktree"] = record["metadata"]["worktree"]
        earlier["metadata"].pop("branch", None)
    if "branch" in record["metadata"]:
        earlier["metadata"]["branch"] = record["metadata"]["branch"]
    earlier["metadata"].pop("stale", None)
    anchor = record["metadata"].get("anchor")
    if anchor and anchor is not earlier["metadata"].get("anchor"):
        earlier["metadata"]["anchor"] = anchor  # a long report would read a file once a finding
    else:
        anchors.remember(desk, earlier)


def reopen_with(desk: Desk, earlier: Suggestion, record: Suggestion) -> None:
    """A finding has come back after it was closed without being turned down."""
    if earlier["status"] == "resolved" and "found_in" in record["metadata"]:
        earlier["metadata"]["found_in"] = record["metadata"]["found_in"]
    forget_decision(earlier)
    _take_content(earlier, record)
    _anchor_anew(desk, earlier, record)
    ledger.move(desk, earlier, "pending", "reopen", reason="It was found again.")


def forget_decision(record: Suggestion) -> None:
    """The audit trail keeps it. The record starts again, with a full wait before it expires."""
    record.pop("user_response", None)
    if record.get("execution", {}).get("result") == "success":  # its effect no longer stands
        runs.set_aside(record)
    record.pop("expires_at", None)
    record["metadata"].pop("shown_at", None)
    record["metadata"].pop("stale", None)


def _create(desk: Desk, record: Suggestion, rejected: list[Suggestion]) -> Suggestion:
    if rejected:
        related = record["context"].setdefault("related_suggestions", [])
        related.append(rejected[-1]["suggestion_id"])
    if "anchor" not in record["metadata"]:
        anchors.remember(desk, record)
    ledger.protect(desk, record, is_new=True)  # a source may have added to it since it was prepared
    Arrivals(desk).create([record], {})
    return record
