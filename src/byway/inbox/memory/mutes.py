"""Suppressions by key. A muted item stays deferred and never wakes; filing it again adds nothing.

Mutes and snooze counts are named state, so they outlive the item and travel with an export.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypedDict

from byway.core import items, lifecycle
from byway.core.actors import require_reviewer
from byway.core.clock import stamp
from byway.core.errors import InvalidInput, NotFound, Refused
from byway.core.fingerprint import key_digest
from byway.core.items import keys
from byway.core.text import plural, shorten
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.memory import trust
from byway.project.options.memory import SNOOZES
from byway.store.indexes.outcome_totals import LIFTED, MUTE, SNOOZE_COUNT

if TYPE_CHECKING:
    from byway.core.record import Suggestion

LAST_SNOOZE = "One more snooze mutes it, unless you name a date such as 2031-01-20."
_LONGEST_KEY = 500
_LONGEST_REASON = 1000


class Mute(TypedDict):
    """`suggestion_id` is the item that it silenced, if any. `title` names that, or its finding."""

    key: str
    reason: str
    muted_at: str
    muted_by: str
    suggestion_id: str | None
    title: str | None


def is_exempt(desk: Desk, record: "Suggestion") -> bool:
    return items.is_question(record) or lookup.is_blocking(desk, record)


def reason_for_key(desk: Desk, key: str) -> str | None:
    found = desk.store.state(MUTE, key)
    return None if found is None else _read(key, found)["reason"]


def reason_for(desk: Desk, record: "Suggestion", declined: Iterable[str] = ()) -> str | None:
    """Why the item is muted: by its card's key, or as each finding not `declined` is."""
    wanted, reason = set(keys(record)), None
    if "snooze_key" in record and record["snooze_key"] not in wanted:
        reason = reason_for_key(desk, record["snooze_key"])
    if reason is None:
        for key in sorted(wanted.difference(declined)):
            if (reason := reason_for_key(desk, key)) is None:
                return None
    return None if reason is None or is_exempt(desk, record) else reason


def count_snooze(desk: Desk, record: "Suggestion", *, dated: bool) -> None:
    """Called as an item is deferred, before it is written. The last snooze marks it muted.

    Whoever names a date wants the item back then, so that snooze does not count and ends a mute.
    """
    limit = desk.project.settings.get_or_default(SNOOZES)
    if dated:
        lift_for(desk, record)
    if dated or is_exempt(desk, record):
        record["metadata"].pop("muted", None)
        return
    for key in keys(record):
        count = _snoozes_of(desk, key) + 1
        desk.store.set_state(SNOOZE_COUNT, key, count, private=_is_private(record))
        if 0 < limit <= count and reason_for_key(desk, key) is None:
            _save(desk, key, f"Snoozed {plural(count, 'time')}.", record)
    if reason := reason_for(desk, record) or record["metadata"].get("muted"):
        mark(record, reason)


def snoozes(desk: Desk, record: "Suggestion") -> int:
    """How often the whole item was snoozed."""
    return min(_snoozes_of(desk, key) for key in keys(record))


def next_snooze_mutes(desk: Desk, record: "Suggestion") -> bool:
    if record["status"] not in lifecycle.UNDECIDED or "muted" in record["metadata"]:
        return False
    limit = desk.project.settings.get_or_default(SNOOZES)
    return 0 < limit <= snoozes(desk, record) + 1 and not is_exempt(desk, record)


def _snoozes_of(desk: Desk, key: str) -> int:
    count = desk.store.state(SNOOZE_COUNT, key)
    return count if isinstance(count, int) else 0


def mark(record: "Suggestion", reason: str) -> None:
    record["metadata"]["muted"] = reason
    response = record.setdefault("user_response", {})
    response.pop("defer_until", None)
    response.setdefault("notes", reason)


def set_aside(desk: Desk, record: "Suggestion", reason: str) -> None:
    """Take an undecided item out of the inbox."""
    mark(record, reason)
    record["user_response"]["notes"] = reason
    if record["status"] == "pending":
        ledger.move(desk, record, "deferred", "mute", reason=reason, muted=True)
    else:
        ledger.write(desk, record, "muted", reason=reason)


def listed(desk: Desk) -> list[Mute]:
    """Newest first."""
    found = [_read(key, value) for _, key, value in desk.store.states(MUTE)]
    ids = list({mute["suggestion_id"] for mute in found if mute["suggestion_id"]})
    records = {record["suggestion_id"]: record for record in desk.store.get_many(ids)}
    for mute in found:
        if record := records.get(mute["suggestion_id"] or ""):
            mute["title"] = _title(mute["key"], record)
    # The mute of an item that has no key ends when the item is decided.
    found = [
        m for m in found if m["key"] not in records or "muted" in records[m["key"]]["metadata"]
    ]
    return sorted(found, key=lambda mute: mute["muted_at"], reverse=True)


def _title(key: str, record: "Suggestion") -> str:
    """A card's title sums up whichever findings it holds now. A finding's key names it alone."""
    findings = record["metadata"].get("finding_keys")
    if not findings or findings == [key] or key == record.get("snooze_key"):
        return record["title"]
    kind, _, subject = key.partition(":")
    file = next((path for path in items.files(record) if subject.startswith(f"{path}:")), None)
    named = f" in {file}: {subject[len(file) + 1 :]}" if file else f": {subject}"
    return kind.replace("_", " ").capitalize() + named if subject else key


def quiet_sources(desk: Desk) -> list[Mute]:
    """The sources that no longer notify, under the keys that `lift` takes."""
    return [
        _read(f"{each['kind']}:{each['name']}", {"reason": trust.explanation(each)})
        for each in trust.TrackRecord(desk).quiet()
    ]


def add(desk: Desk, targets: Sequence[str], reason: str = "") -> list[Mute]:
    """Mute all or none. Each target is an item's id, or a key that need not be filed yet."""
    require_reviewer(desk.actor, "mute")
    if len(reason) > _LONGEST_REASON:
        raise InvalidInput(
            f"The reason is longer than {_LONGEST_REASON:,} characters.", "Shorten it."
        )
    reason = reason.strip() or f"Muted by {desk.actor.name}."
    with desk.transaction():
        added = {key for target in targets for key in _add(desk, target, reason)}
    return [mute for mute in listed(desk) if mute["key"] in added]


def _add(desk: Desk, target: str, reason: str) -> list[str]:
    wanted, records = _resolve(desk, target)
    if not records and trust.source_named(target):
        raise InvalidInput(
            f"{shorten(target, 80)} names a source. Those go quiet by themselves, when declined.",
            "Give an item's id or its snooze_key.",
        )
    for key in wanted:
        _save(desk, key, reason, records[0] if records else None)
    for record in records:
        if is_exempt(desk, record):
            identifier = record["suggestion_id"]
            raise Refused(
                f"{identifier} is a question or a blocking item, and those are never muted.",
                f"Decide on it, or turn it down with `byway reject {identifier}`.",
            )
        if record["status"] not in lifecycle.UNDECIDED:
            if wanted == [record["suggestion_id"]]:
                raise lifecycle.refusal(record, "mute")
        elif reason_for(desk, record):
            set_aside(desk, record, reason)
    return wanted


def lift(desk: Desk, targets: Sequence[str]) -> list[Mute]:
    """Lift the mutes of items or keys, and forget their snoozes. A muted item comes back.

    A quiet source, such as `agent:NAME`, starts afresh.
    """
    require_reviewer(desk.actor, "unmute")
    before = [*listed(desk), *quiet_sources(desk)]
    with desk.transaction():
        lifted = {key for target in targets for key in _lift(desk, target)}
    return [mute for mute in before if mute["key"] in lifted]


def _lift(desk: Desk, target: str) -> list[str]:
    if (source := trust.source_named(target)) and trust.start_afresh(desk, source):
        return [str(source)]
    wanted, records = _resolve(desk, target)
    wanted += [record["snooze_key"] for record in records if "snooze_key" in record]
    if all(reason_for_key(desk, key) is None for key in wanted) and not any(
        "muted" in record["metadata"] for record in records
    ):
        raise NotFound(f"{shorten(target, 80)!r} is not muted.", "`byway mute` lists what is.")
    _forget(desk, wanted)
    for record in records:
        if "muted" in record["metadata"] and not reason_for(desk, record):
            wake(desk, record, "Its mute was lifted.")
    return wanted


def lift_for(desk: Desk, record: "Suggestion") -> None:
    """Whoever reopens a muted item wants to hear of it again."""
    if reason_for(desk, record):
        _forget(desk, [*keys(record), record.get("snooze_key", "")])


def wake(desk: Desk, record: "Suggestion", reason: str) -> None:
    record["metadata"].pop("muted", None)
    if record["status"] == "deferred":
        record.pop("user_response", None)
        record["metadata"].pop("shown_at", None)
        ledger.move(desk, record, "pending", "wake", reason=reason)


def _forget(desk: Desk, wanted: Iterable[str]) -> None:
    for key in wanted:
        if desk.store.state(MUTE, key) is not None:
            # So that an old export cannot bring the mute back.
            desk.store.set_state(LIFTED, key_digest(key), stamp(desk.now()))
        desk.store.set_state(MUTE, key, None)
        desk.store.set_state(SNOOZE_COUNT, key, None)


def _resolve(desk: Desk, target: str) -> "tuple[list[str], list[Suggestion]]":
    """The keys that `target` stands for, and the items that hold them."""
    target = target.strip()
    if not 0 < len(target) <= _LONGEST_KEY:
        raise InvalidInput(
            f"A key has 1 to {_LONGEST_KEY} characters.", "Give an item's id or its snooze_key."
        )
    if holders := _holders(desk, target):
        names = (holders[0].get("snooze_key"), holders[0]["suggestion_id"])
        is_card = target in names and reason_for_key(desk, target) is None
        return list(keys(holders[0])) if is_card else [target], holders
    if reason_for_key(desk, target) is None:
        try:
            record = lookup.find(desk, target)
        except NotFound:
            if target.lower().startswith(items.ID_PREFIX):
                raise
        else:
            return list(keys(record)), [record]
    return [target], []


def _holders(desk: Desk, key: str) -> "list[Suggestion]":
    found = desk.store.with_key(key) or desk.store.get_many([key])
    if not found:
        cards = desk.store.from_any_source(lifecycle.UNDECIDED)
        found = [card for card in cards if key in card["metadata"].get("finding_keys", ())]
    return [record for record in found if record["status"] in lifecycle.UNDECIDED]


def _save(desk: Desk, key: str, reason: str, record: "Suggestion | None") -> None:
    value = {
        "reason": reason,
        "muted_at": stamp(desk.now()),
        "muted_by": desk.actor.name,
        "suggestion_id": record["suggestion_id"] if record else None,
    }
    desk.store.set_state(MUTE, key, value, private=_is_private(record))


def _is_private(record: "Suggestion | None") -> bool:
    return record is not None and record["metadata"].get("private", False)


def _read(key: str, value: object) -> Mute:
    """An imported mute may hold anything."""
    fields = value if isinstance(value, dict) else {}
    return {
        "key": key,
        "reason": str(fields.get("reason") or "Muted."),
        "muted_at": str(fields.get("muted_at", "")),
        "muted_by": str(fields.get("muted_by", "")),
        "suggestion_id": str(fields.get("suggestion_id") or "") or None,
        "title": None,
    }
