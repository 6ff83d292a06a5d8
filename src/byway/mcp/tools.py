"""The tools that file and read. Each takes a desk and arguments, and knows no transport."""

import contextlib
import json
from typing import Annotated, Any

from msgspec import Meta

from byway.core import items
from byway.core.errors import InvalidInput
from byway.core.record import Filed, Suggestion
from byway.core.shown import digest
from byway.core.text import shorten
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare, submit
from byway.inbox.review import listing
from byway.inbox.review.filters import build_query, paths_from
from byway.mcp.arguments import Strict, Words, read

Json = dict[str, Any]

LONGEST_LIST = 50
_LONGEST_TEXT = 6000
_RECENT_CHANGES = 5
# Who filed an item, and from where, is the host's to say.
_NOT_FOR_ARGUMENTS = (
    *("agent", "host", "session_id", "subagent_id"),
    *("worktree", "branch", "detector"),
)
_ADVICE = {
    "revised": "The new version replaced the old, and waits for the user. Carry on.",
    "repeat": "Already in the inbox.",
    "suppressed": "Declined before. Refile only with new evidence, given as what_changed.",
    "spooled": "Saved; it will enter the inbox shortly.",
}


class _Question(Strict):
    question: str
    assumption: str = ""
    options: Words = ()
    files: Words = ()
    revises: str = ""


class _Filters(Strict):
    status: Words = ()
    priority: Words = ()
    type: Words = ()
    agent: Words = ()
    file: Words = ()
    search: str = ""
    limit: Annotated[int, Meta(ge=0)] = 20
    offset: int = 0


class _Reference(Strict):
    id: str


def add(desk: Desk, arguments: Json, author: str = "") -> Json:
    """`author` is the name that the host gives a subagent."""
    batch = arguments.get("items") or None
    if isinstance(batch, str):  # Models sometimes send an array as JSON text.
        with contextlib.suppress(ValueError, RecursionError):
            batch = json.loads(batch)
    fields = {name: value for name, value in arguments.items() if name != "items"}
    if batch is None:
        return _receipt(submit.file(desk, [_draft(fields, author)])[0])
    if not isinstance(batch, list) or arguments.get("title"):
        raise InvalidInput(
            "Nothing was filed: `items` must be an array, and stand in place of `title`.",
            "Send one suggestion's fields, or `items` with an object for each.",
        )
    shared = {name: value for name, value in fields.items() if value}
    drafts = [shared | one if isinstance(one, dict) else one for one in batch]
    filed = submit.file(desk, [_draft(one, author) for one in drafts])
    return {"items": [_receipt(one) for one in filed]}


def ask(desk: Desk, arguments: Json, author: str = "") -> Json:
    asked = read(_Question, arguments)
    context = {"related_files": list(asked.files)} if any(asked.files) else {}
    options = [option for option in asked.options if option]
    draft = prepare.question_draft(asked.question, asked.assumption, options, context=context)
    draft["revises"] = asked.revises
    receipt = _receipt(submit.file(desk, [_draft(draft, author)])[0])
    advice = "Carry on with your assumption. If the answer differs, you will be told."
    if not asked.assumption:
        advice = "Carry on with what does not depend on it. You will be told the answer."
    if "answer" in receipt:
        return receipt | {"note": "This was answered before. Go by that answer."}
    return receipt if receipt["outcome"] == "suppressed" else receipt | {"note": advice}


def list_items(desk: Desk, arguments: Json) -> Json:
    filters = read(_Filters, arguments)
    query = build_query(
        status=filters.status,
        priority=filters.priority,
        type=filters.type,
        agent=filters.agent,
        files=paths_from(desk.project, filters.file),
        text=filters.search,
        limit=min(filters.limit or LONGEST_LIST, LONGEST_LIST),
        offset=filters.offset,
    )
    found = [
        summary(record) | {"type": record["type"], "agent": items.author(record)}
        for record in listing.search(desk, query)
    ]
    return {"items": found, "total": lookup.count(desk, query)}


def get(desk: Desk, arguments: Json) -> Json:
    record = listing.get(desk, read(_Reference, arguments).id)
    record["audit_trail"] = record["audit_trail"][-_RECENT_CHANGES:]
    shown: Json = _abridged(record) | {"digest": digest(record)}
    if "answer" in record.get("user_response", {}):
        shown["user_response"]["answer"] = record["user_response"]["answer"]
    return shown


def summary(record: Suggestion) -> Json:
    response, request = record.get("user_response", {}), record["metadata"].get("revision_request")
    fields = {
        "suggestion_id": record["suggestion_id"],
        "title": record["title"],
        "priority": record["priority"],
        "status": record["status"],
        "answer": shorten(response.get("answer", ""), 500),
        "reason": shorten(response.get("notes", ""), 500) if record["status"] == "rejected" else "",
        "revision_requested": shorten(request["text"], 1500) if request else "",
        "stale": shorten(record["metadata"].get("stale", ""), 500),
    }
    return {name: value for name, value in fields.items() if value}


def _draft(given: Any, author: str) -> Any:
    metadata = (given.get("metadata") or {}) if isinstance(given, dict) else None
    if isinstance(metadata, str):  # Validation would decode it later, after this check.
        with contextlib.suppress(ValueError, RecursionError):
            metadata = json.loads(metadata)
    if not isinstance(metadata, dict):
        return given  # Filing reports it, along with any other fault.
    draft = dict(given)
    metadata = {name: value for name, value in metadata.items() if name not in _NOT_FOR_ARGUMENTS}
    if what_changed := draft.pop("what_changed", None):
        metadata["what_changed"] = what_changed
    return draft | {"metadata": metadata | ({"agent": author} if author else {})}


def _receipt(filed: Filed) -> Json:
    receipt = summary(filed) | {"outcome": filed["outcome"]}
    del receipt["title"]
    notes = [_ADVICE.get(filed["outcome"], "")]
    if filed["similar"]:
        receipt["similar"] = filed["similar"]
        if filed["outcome"] == "created":
            notes.append("If one of the similar items says the same, withdraw yours.")
    return receipt | {"note": note} if (note := " ".join(filter(None, notes))) else receipt


def _abridged(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _abridged(entry) for name, entry in value.items()}
    if isinstance(value, list):
        more = [f"[{len(value) - LONGEST_LIST} more]"] if len(value) > LONGEST_LIST else []
        return [*map(_abridged, value[:LONGEST_LIST]), *more]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]} [cut short; `byway show --json` has it all]"
    return value
