"""Changes what an item proposes, its level, or who should take it up."""

from collections.abc import Mapping
from typing import Any, cast

from byway.core import actors, items, jsontext, lifecycle
from byway.core.drafts import read_draft
from byway.core.errors import Fault, InvalidInput, NotPermitted
from byway.core.record import Suggestion
from byway.core.vocabulary import PRIORITIES, choice
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare, subfolder
from byway.inbox.memory import mutes
from byway.inbox.review.respond import changing, respond

_ORIGIN = (
    "agent",
    "host",
    "session_id",
    "subagent_id",
    "worktree",
    "branch",
    "detector",
    "project_id",
    "private",
)


def editable(record: Suggestion) -> dict[str, Any]:
    """The part of a record that `modify` may change."""
    return {
        name: value
        for name, value in record.items()
        if name == "priority" or name not in (*prepare.OWN_FIELDS, "metadata", "snooze_key")
    }


def modify(
    desk: Desk,
    reference: str,
    changes: Mapping[str, Any],
    assign: str | None = None,
    *,
    expect: str | None = None,
) -> Suggestion:
    """Merge `changes` in: objects field by field, and None removes a field."""
    jsontext.require_shallow(dict(changes), "The change")
    with changing(desk, reference, expect) as stored:
        if stored["status"] not in lifecycle.RESOLVABLE:
            raise lifecycle.refusal(stored, "modify")
        record = _revised(desk, stored, {**_renewed(stored, changes), **changes})
        if assign is not None:
            _assign(record, assign)
        before, after = cast(dict[str, Any], stored), cast(dict[str, Any], record)
        changed = sorted(name for name in before | after if before.get(name) != after.get(name))
        gates = lookup.is_blocking(desk, stored) != lookup.is_blocking(desk, record)
        routes = record["priority"] != stored["priority"] or bool(assign) or gates
        _check_permission(desk, stored, bool(changes), routes=routes)
        if changed:
            _note_modification(desk, record, changed)
            previous = {name: before.get(name) for name in changed if name != "metadata"}
            ledger.write(desk, record, "modified", fields=changed, was=previous, assigned_to=assign)
        if "muted" in record["metadata"] and mutes.is_exempt(desk, record):
            mutes.wake(desk, record, "It can no longer be muted.")
    return lookup.detailed(desk, record)


def told_by_question(record: Suggestion) -> list[str]:
    """Which of the title and the description only repeat the item's question."""
    question = record["action"].get("question", "").strip()
    draft = prepare.question_draft(question) if question else {}
    return [name for name in ("title", "description") if draft.get(name) == record.get(name)]


def _renewed(stored: Suggestion, changes: Mapping[str, Any]) -> dict[str, str]:
    action = changes.get("action")
    question = action.get("question") if isinstance(action, Mapping) else None
    if not (isinstance(question, str) and question.strip()):
        return {}
    return {name: prepare.question_draft(question)[name] for name in told_by_question(stored)}


def _revised(desk: Desk, stored: Suggestion, changes: Mapping[str, Any]) -> Suggestion:
    protected = [name for name in changes if name in prepare.OWN_FIELDS and name != "priority"]
    if isinstance(metadata := changes.get("metadata", {}), Mapping):
        protected += [f"metadata.{n}" for n in metadata if n in (*prepare.OWN_METADATA, *_ORIGIN)]
    else:
        protected.append("metadata")
    body, faults = read_draft(_merged(_without_replaced_change(stored, changes), changes))
    faults = faults or subfolder.settle_paths(desk.project, body, items.files(stored))
    faults += [Fault(name, "cannot be modified") for name in protected]
    try:
        body["priority"] = choice(body.get("priority", stored["priority"]), PRIORITIES)
    except ValueError as error:
        faults.append(Fault("priority", str(error)))
    if faults:
        raise InvalidInput("Nothing was changed.", "Correct the fields and try again.", faults)
    record = cast(Suggestion, body)
    record.setdefault("type", stored["type"])
    if record["priority"] != stored["priority"]:
        record["metadata"]["ranked_by"] = desk.actor.name  # so that a rerun leaves the level alone
    prepare.make_paths_relative(desk.project, record)
    if any(name in changes for name in ("type", "impact", "effort")):
        # A reviewer's new estimate moves the level. An author's cannot open or close a gate.
        keep_level = "priority" in changes or not desk.actor.may_review
        prepare.rank(desk.project, record, keep_level=keep_level)
    return record


def _without_replaced_change(stored: Suggestion, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A new kind of change takes the old one's place, rather than joining it."""
    given = changes.get("action")
    if not isinstance(given, Mapping):
        return dict(stored)
    kinds = {name for name in items.CHANGE_FIELDS if given.get(name)}
    if kinds <= set(stored["action"]):
        return dict(stored)
    stale = (*items.CHANGE_FIELDS, "type")
    return {**stored, "action": {k: v for k, v in stored["action"].items() if k not in stale}}


def _merged(current: Any, changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(current) if isinstance(current, Mapping) else {}
    for name, value in changes.items():
        if value is None:
            result.pop(name, None)
        else:
            result[name] = _merged(result.get(name), value) if isinstance(value, Mapping) else value
    return result


def _assign(record: Suggestion, name: str) -> None:
    record["metadata"].pop("assigned_to", None)
    if name.strip():
        record["metadata"]["assigned_to"] = actors.valid_name(name)


def _check_permission(desk: Desk, stored: Suggestion, rewrites: bool, *, routes: bool) -> None:
    actor = desk.actor
    if routes or not (rewrites and items.is_by(stored, actor.name)):
        actors.require_reviewer(actor, "modify")
    if rewrites and not actor.is_person and stored["status"] not in lifecycle.UNDECIDED:
        raise NotPermitted(
            f"{stored['suggestion_id']} was accepted as it stands; only the user may change it.",
            "File a new item instead.",
        )


def _note_modification(desk: Desk, record: Suggestion, changed: list[str]) -> None:
    if "action" not in changed:
        return
    record["metadata"].pop("stale", None)
    if desk.actor.may_review:
        response = record.get("user_response") or respond(desk, record, "modified")
        response["modified_action"] = dict(record["action"])
