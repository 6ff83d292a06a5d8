"""What a person is shown of an item, and the digest that binds a decision to it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from byway.core.fingerprint import key_digest

if TYPE_CHECKING:
    from byway.core.record import Suggestion

#: A preview's digest starts with the item's, and goes on with what accepting would do to the files.
LENGTH = 16
CONTENT = (
    *("title", "description", "type", "priority", "action"),
    *("context", "rationale", "impact", "effort"),
)
_EXCHANGE = ("version", "revision_request")


def parts(record: Suggestion) -> dict[str, Any]:
    """Being seen, filed again word for word, or growing older changes none of them."""
    return {
        **{name: record.get(name) for name in CONTENT},
        **{name: record["metadata"].get(name) for name in _EXCHANGE if name in record["metadata"]},
        "assignee": record["metadata"].get("assigned_to"),
        "status": record["status"],
        "decision": record.get("user_response"),
        "run": record.get("execution", {}).get("started_at"),
    }


def digest(record: Suggestion) -> str:
    text = json.dumps([record["suggestion_id"], parts(record)], sort_keys=True)
    return key_digest(text)[:LENGTH]


def difference(before: Suggestion, after: Suggestion) -> dict[str, Any]:
    """For an audit entry: the digest that the change outdates, and the content that it alters."""
    old, new = parts(before), parts(after)
    if old == new:
        return {}
    changed = [name for name in (*CONTENT, "assignee") if old[name] != new[name]]
    return {"outdates": digest(before), "changed": changed or None}
