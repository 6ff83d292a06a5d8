"""The only way an item changes: saved together with its audit entry, inside a transaction."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from byway.core import items, lifecycle, redaction, runs
from byway.core.actors import SYSTEM, USER
from byway.core.clock import parse_time, stamp
from byway.core.errors import InvalidInput
from byway.inbox.desk import Desk
from byway.project.options.queue import BLOCKING_TYPES

if TYPE_CHECKING:
    from byway.core.record import AuditEntry, Status, Suggestion
    from byway.store.rows import NewItem

STATUS_CHANGE = "status_change"
_TICK = 1e-6


def write(desk: Desk, record: Suggestion, action: str, /, **details: Any) -> None:
    """Save the record as it now stands. Details that are None or empty text are left out."""
    if action != "shared":  # its owner has seen all of it, and said yes
        protect(desk, record)
    details = redaction.redacted(details) | _signature(desk)
    if before := desk.store.get(record["suggestion_id"]):
        from byway.core import shown  # a new item does without it

        details |= shown.difference(before, record)
    previous, now = parse_time(record["updated_at"]), desk.now()
    # It never falls, even if it came from a clock that runs fast: imports go by it.
    record["updated_at"] = stamp(now if now > previous - _TICK else previous + _TICK)
    entry = _entry(desk, stamp(now), action, details)
    desk.store.save(record)
    desk.store.append(record["suggestion_id"], entry)
    _announce(desk, record, entry)


def first_rows(desk: Desk, records: Iterable[Suggestion]) -> list[NewItem]:
    """What `create` writes for prepared records. It uses no store, so it can be done ahead."""
    from byway.store.rows import new_item  # `list` does without it

    return [new_item(it, [_first_entry(desk, it)], imported=False) for it in records]


def create(desk: Desk, records: Sequence[Suggestion], rows: Sequence[NewItem]) -> None:
    desk.store.add(rows)
    for record in records:
        _announce(desk, record, _first_entry(desk, record))


def _first_entry(desk: Desk, record: Suggestion) -> AuditEntry:
    why = {"deferred": record["user_response"]["notes"]} if record["status"] == "deferred" else {}
    return _entry(desk, record["updated_at"], "created", why | _signature(desk))


def _signature(desk: Desk) -> dict[str, Any]:
    actor = desk.actor
    return {
        "host": actor.host,
        "session_id": actor.session_id,
        "subagent_id": actor.subagent_id,
        "token": actor.token,
        "login": desk.store.login,
        "verified": actor.verified if actor.host and actor.is_person else None,
    }


def _entry(desk: Desk, timestamp: str, action: str, details: dict[str, Any]) -> AuditEntry:
    details = {name: value for name, value in details.items() if value is not None and value != ""}
    return {"timestamp": timestamp, "action": action, "actor": desk.actor.name, "details": details}


def _announce(desk: Desk, record: Suggestion, entry: AuditEntry) -> None:
    events = desk.store.uncommitted
    assert events is not None, "a change needs a transaction"
    events.append(_event(record, entry))
    types = (
        desk.project.settings.get_or_default(BLOCKING_TYPES) if record["priority"] == "P0" else ()
    )
    if kind := news_in(record, entry, blocks=record["type"] in types):
        events[-1]["news"] = kind


def move(
    desk: Desk, record: Suggestion, target: Status, verb: str, /, action: str = "", **details: Any
) -> None:
    """Change the status, if the lifecycle allows it. `verb` words the refusal."""
    if not lifecycle.allows(record, target):
        raise lifecycle.refusal(record, verb)
    details = {"from": record["status"], "to": target, **details}
    record["status"] = target
    if target != "deferred":
        record["metadata"].pop("muted", None)
    if target not in lifecycle.UNDECIDED and not runs.building(record):
        record["metadata"].pop("revision_request", None)
    write(desk, record, action or STATUS_CHANGE, **details)


def resolve(desk: Desk, record: Suggestion, reason: str = "Its cause is gone.") -> None:
    """Close an item in Byway's name. It is nobody's decision."""
    move(desk.acting_as(SYSTEM), record, "resolved", "resolve", reason=reason)


def protect(desk: Desk, *records: Suggestion, is_new: bool = False) -> None:
    """Redact the records. One that gains a secret in its edit or command becomes private."""
    redaction.redact_records(records)
    for record in records:
        shared = not record["metadata"].get("private")
        if shared and (secrets := redaction.secrets_in_change(record)):
            stored = None if is_new else desk.store.get(record["suggestion_id"])
            _keep_private(desk, record, secrets, stored)


def _keep_private(
    desk: Desk, record: Suggestion, secrets: set[str], stored: Suggestion | None
) -> None:
    if stored and secrets <= redaction.secrets_in_change(stored):
        return  # it was shared with them in it
    if not desk.has_checkout or (stored and desk.store.would_publish(_private(record), stored)):
        raise InvalidInput(
            "Nothing was saved: the edit or command holds a secret, which the team would see.",
            "Refer to it by a variable, such as $API_TOKEN. Or file it as a new item with "
            "`byway add` in a checkout, which keeps it on that machine.",
        )
    record["metadata"]["private"] = True


def _private(record: Suggestion) -> Suggestion:
    return {**record, "metadata": {**record["metadata"], "private": True}}


def _event(record: Suggestion, entry: AuditEntry) -> dict[str, Any]:
    target = entry["details"].get("to")
    return {
        "timestamp": entry["timestamp"],
        "level": "error" if target == "failed" else "info",
        "event": target if entry["action"] == STATUS_CHANGE else entry["action"],
        "suggestion_id": record["suggestion_id"],
        "agent": items.author(record),
        "type": record["type"],
        "priority": record["priority"],
        "actor": entry["actor"],
        "details": entry["details"],
    }


def news_in(record: Suggestion, entry: AuditEntry, *, blocks: bool) -> str:
    """One of `news.HEADINGS`, or nothing. Filing an item again, or bringing it back, is no news."""
    action, details = entry["action"], entry["details"]
    if action == "build_ended":
        failed = [run.get("result") for run in runs.of(record)][-1:] == ["failed"]
        return "build_failed" if failed else ""
    if action == "built":
        return "built"
    if action == "revised" and details.get("requested"):
        return "revised"
    reranked = {"priority", "type"} & set(details.get("changed", ()))
    by_the_person = action == "modified" and entry["actor"] == USER
    is_new = action == "created" or (reranked and not by_the_person)
    if is_new and blocks:
        return "blocking"
    return "question" if action == "created" and items.is_question(record) else ""
