"""Refuses a decision on an item that has changed since it was shown, and says who changed what."""

from byway.core import shown, trail
from byway.core.errors import ContentChanged
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import one_line, shorten
from byway.inbox.desk import Desk

_MOST_TOLD = 3
_VERBS = {
    "answered": "answered it",
    "deferred": "snoozed it",
    "deferred_again": "snoozed it again",
    "pending": "reopened it",
    "in-progress": "started it",
    "failed": "ran it, and it failed",
    "withdrawn": "withdrew it",
    "undone": "undid it",
    "build_started": "started a build",
    "build_ended": "ended its build",
    "revision_requested": "asked for a revision",
    "request_withdrawn": "took back the request for a revision",
}


def require(desk: Desk, record: Suggestion, expect: str | None) -> None:
    """`expect` is the item's digest or its preview's. A caller who sends none is not bound."""
    if expect is None or _item_part(expect) == shown.digest(record):
        return
    identifier = record["suggestion_id"]
    changes = changes_since(desk, record, expect)
    lines = [f"{identifier} changed since it was shown, so nothing was done."]
    lines += [_sentence(entry) for entry in changes[-_MOST_TOLD:]]
    if any("title" in entry["details"].get("changed", ()) for entry in changes):
        lines.append(f"It now reads: {one_line(record['title'])}")
    raise ContentChanged("\n".join(lines), f"Look at it again with `byway show {identifier}`.")


def changes_since(desk: Desk, record: Suggestion, digest: str) -> list[AuditEntry]:
    """None if the item never had that digest."""
    changes = [e for e in desk.store.trail(record["suggestion_id"]) if "outdates" in e["details"]]
    starts = [n for n, e in enumerate(changes) if e["details"]["outdates"] == _item_part(digest)]
    return changes[starts[-1] :] if starts else []


def _item_part(digest: str) -> str:
    return digest.strip().lower()[: shown.LENGTH]


def _sentence(entry: AuditEntry) -> str:
    details = entry["details"]
    who = entry["actor"] + (f" ({details['login']})" if "login" in details else "")
    if "changed" in details and not trail.new_status(entry):
        return one_line(f"{who} changed its {', '.join(details['changed'])}.")
    what = trail.new_status(entry) or entry["action"]
    did = _VERBS.get(what, f"{what.replace('_', ' ')} it")
    if (details.get("from"), what) == ("in-progress", "accepted"):
        did = "ended its run"
    said = shorten(trail.remark(entry), 300)
    return one_line(f"{who} {did}: {said}" if said else f"{who} {did}.")
