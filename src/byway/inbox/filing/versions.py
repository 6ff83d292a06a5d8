"""Gives an open item new content. It keeps its id, and needs a new decision."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, cast

from byway.core import items, lifecycle, runs
from byway.core.actors import USER
from byway.core.errors import InvalidInput, NotPermitted, Refused
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare
from byway.inbox.staleness import anchors

if TYPE_CHECKING:
    from byway.core.record import Anchor, Outcome, Suggestion

_CONTENT = ("title", "description", "action", "context", "rationale", "display")
_FILER = ("host", "session_id", "subagent_id")
_AS_NEW = "To file it as a new item, leave out `revises`."


def take(desk: Desk, record: Suggestion, reference: str) -> tuple[Suggestion, Outcome]:
    """File `record` as the next version of an item. If it refuses, it has written nothing."""
    item = lookup.find(desk, reference)
    _check(desk, item, record)
    content = _content(item, record)
    note = record["metadata"].get("what_changed", "")
    answers = bool(note) and items.awaits_revision(item)
    if not answers and all(item.get(name) == value for name, value in content.items()):
        return item, "repeat"
    metadata, given = cast("dict[str, Any]", item["metadata"]), dict(record["metadata"])
    if desk.actor.name != USER:  # what becomes of it is news for whoever wrote this version
        for name in _FILER:
            metadata.pop(name, None)
        metadata |= {name: given[name] for name in _FILER if name in given}
        if not items.is_by(item, desk.actor.name):
            metadata["filed_by"] = desk.actor.name
    if "worktree" in given and not _lacks_its_files(item, record):
        metadata.pop("branch", None)
        metadata |= {name: given[name] for name in ("worktree", "branch") if name in given}
    if given.get("private"):
        metadata["private"] = True
    replace(desk, item, content, note, requested=items.awaits_revision(item) or None)
    return item, "revised"


def replace(
    desk: Desk,
    item: Suggestion,
    content: Mapping[str, Any],
    note: str = "",
    anchor: Anchor | None = None,
    **details: Any,
) -> None:
    """Put these fields in the item's place, inside a transaction. None removes a field.

    The audit entry keeps the former ones, from which a card shows what changed. `anchor` is for
    content that was written against other files than those of the item's worktree.
    """
    before, fields = item.copy(), cast("dict[str, Any]", item)
    was = {name: fields.get(name) for name, value in content.items() if fields.get(name) != value}
    fields.update(content)
    for name in (name for name, value in content.items() if value is None):
        del fields[name]
    if was.keys() & {"type", "impact", "effort"}:
        _rank(desk, item, before)
    metadata = item["metadata"]
    for outdated in ("revision_request", "stale", "shown_at"):
        cast("dict[str, Any]", metadata).pop(outdated, None)
    metadata["version"] = metadata.get("version", 1) + 1
    if anchor:
        metadata["anchor"] = anchor
    else:
        anchors.remember(desk, item)
    runs.set_aside(item)
    details |= {"version": metadata["version"], "notes": note.strip(), "was": was}
    if item["status"] == "deferred":  # an author cannot end a snooze
        item.get("user_response", {}).pop("modified_action", None)
    else:
        item.pop("user_response", None)
    if item["status"] in lifecycle.UNDECIDED:
        ledger.write(desk, item, "revised", **details)
    else:
        ledger.move(desk, item, "pending", "revise", action="revised", **details)


def _content(item: Suggestion, record: Suggestion) -> dict[str, Any]:
    """The estimates that a new version leaves out stay as they were."""
    return {name: record.get(name) for name in _CONTENT} | {
        "type": item["type"] if record["type"] == prepare.DEFAULT_TYPE else record["type"],
        "impact": item["impact"] | record["impact"],
        "effort": item["effort"] | record["effort"],
    }


def _lacks_its_files(item: Suggestion, record: Suggestion) -> bool:
    """A version that is filed away from the item's files still belongs where they are."""
    kept = items.as_filed(item).keys() & items.files(record)
    return not kept <= items.as_filed(record).keys()


def _rank(desk: Desk, item: Suggestion, before: Suggestion) -> None:
    prepare.rank(desk.project, item, keep_level="ranked_by" in item["metadata"])
    opens_gate = lookup.is_blocking(desk, before) and not lookup.is_blocking(desk, item)
    if opens_gate and not desk.actor.may_review:
        item["type"], item["priority"] = before["type"], before["priority"]


def _check(desk: Desk, item: Suggestion, record: Suggestion) -> None:
    identifier, actor = item["suggestion_id"], desk.actor
    is_named = actor.is_person or actor.name == USER or items.is_by(item, actor.name)
    if not (is_named or _was_asked(desk, item)):
        cause = f"Only its author, {items.author(item)}, may revise {identifier}."
        raise NotPermitted(f"Nothing was filed. {cause}", _AS_NEW)
    if item["status"] not in lifecycle.RESOLVABLE:
        cause = f"Nothing was filed: {identifier} is {item['status']}, so it cannot be revised."
        if item["status"] == "rejected" and (reason := item.get("user_response", {}).get("notes")):
            cause += f" The reason: {reason}"
        raise Refused(cause, _AS_NEW)
    if desk.store.would_publish(record, item):
        cause = f"Nothing was filed: this version is private, and the team can see {identifier}."
        raise InvalidInput(cause, _AS_NEW)


def _was_asked(desk: Desk, item: Suggestion) -> bool:
    """Whether the request for a revision went to this agent in the author's place."""
    from byway.store.local.outbox import Failure, Outbox
    from byway.store.local.outbox_writes import asked_to_revise

    if not items.awaits_revision(item):
        return False
    if item["metadata"].get("assigned_to", "").casefold() == desk.actor.name.casefold():
        return True
    if desk.has_checkout and desk.actor.session_id:
        with suppress(Failure), closing(Outbox(desk.project.home)) as outbox:
            asked = asked_to_revise(outbox, item["suggestion_id"])
            return desk.actor.session_id in {session for session, _ in asked}
    return False
