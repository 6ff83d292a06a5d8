"""Which earlier item a filing repeats: one with the same key, or the same text and action."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

from byway.core import items, lifecycle, runs
from byway.core.fingerprint import TEXT_PART, deed, fingerprint, lines
from byway.core.text import decode
from byway.inbox.desk import Desk
from byway.inbox.staleness import recheck
from byway.inbox.staleness.checkout import Checkout

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_MOST_FOLLOWED = 20
_SECONDS_TO_FOLLOW = 0.2


class Known:
    """What the store holds of one filing.

    `rejected` is oldest first, and `declined` holds those items' findings. A rejected card stands
    in the way only of a card whose findings were all declined.
    """

    def __init__(self, desk: Desk, record: Suggestion) -> None:
        same = sorted(_same_as(desk, record), key=lambda other: other["created_at"])
        self.rejected = [other for other in same if other["status"] == "rejected"]
        findings = set(record["metadata"].get("finding_keys", ()))
        self.declined = _findings_of(self.rejected, findings)
        if findings - self.declined:
            same = [other for other in same if other["status"] != "rejected"]
        elif findings and self.rejected:
            # An open card on other findings is not this one, though it has the same key.
            same = [o for o in same if findings & set(o["metadata"].get("finding_keys", findings))]
            same = [o for o in same if _findings_of([o], findings) <= self.declined]
        self.earlier = max(same, key=lambda other: _relevance(other, record), default=None)
        evidence = _evidence(record)
        self.is_new_evidence = bool(evidence) and evidence not in map(_evidence, same)


def follow_renames(desk: Desk, records: Sequence[Suggestion]) -> None:
    """Bring up to date the items with the same text, whose files may be these by another name."""
    found = [
        other
        for record in records[:_MOST_FOLLOWED]
        if items.files(record)
        for other in desk.store.with_text_of(fingerprint(record), TEXT_PART, _MOST_FOLLOWED)
    ]
    recheck.check(desk, found, close=False, seconds=_SECONDS_TO_FOLLOW)


def _same_as(desk: Desk, record: Suggestion) -> Iterable[Suggestion]:
    key = record.get("snooze_key")
    for other in desk.store.with_key(key) if key else ():
        if other["status"] != "completed" or _is_answered(other) or _is_sent(desk, other, record):
            yield other
    keyless = bool(key) and _reruns(record)
    for other in desk.store.with_fingerprint(fingerprint(record), keyless=keyless):
        if key and key == other.get("snooze_key"):
            continue
        stands = other["status"] in (*lifecycle.OPEN, "rejected") or _is_answered(other)
        stands = stands or _is_sent(desk, other, record)
        if stands and any(_agree(desk, version, record) for version in versions(desk, other)):
            yield other


def versions(desk: Desk, record: Suggestion) -> Iterator[Suggestion]:
    """The item, and then as it stood before each modification, newest first."""
    yield record
    if record["updated_at"] == record["created_at"]:
        return
    for entry in reversed(desk.store.trail(record["suggestion_id"])):
        if isinstance(was := entry["details"].get("was"), dict):
            before = {name: value for name, value in was.items() if value is not None}
            record = cast("Suggestion", {**record, **before})
            yield record


def _agree(desk: Desk, other: Suggestion, record: Suggestion) -> bool:
    """Of two filings with the same text: whether they would do the same, in the same place."""
    if other["metadata"].get("redacted") != record["metadata"].get("redacted"):
        return False
    if _is_answered(other):
        return True
    if deed(other["action"]) != deed(record["action"]):
        return False
    files, old, new = items.as_filed(other), lines(other), lines(record)
    # An edit finds its own place.
    if record["action"].get("edits") or not files or old <= new or new <= old:
        return True
    # A line cannot have moved in files that did not change.
    return files != items.as_filed(record) and not _is_elsewhere(desk, files, old, new)


def _is_elsewhere(desk: Desk, files: dict[str, str], old: set[str], new: set[str]) -> bool:
    """Whether git shows that the lines once meant are still there, and are not those meant now."""
    (path, content), *more = files.items()
    if more or not (desk.has_checkout and content.isalnum()):
        return False
    checkout = Checkout(desk.project.root)
    before = _numbered(checkout.git("cat-file", "blob", content) or "")
    now = _numbered(decode(checkout.read(path) or b""))
    meant = {before.get(number) for number in old}
    return all(meant) and meant <= set(now.values()) and meant.isdisjoint(map(now.get, new))


def _numbered(text: str) -> dict[str, str]:
    return {str(number): line.strip() for number, line in enumerate(text.split("\n"), 1)}


def _reruns(record: Suggestion) -> bool:
    """A source that follows its items by key has two findings if it has two keys."""
    return "detector" in record["metadata"] or "atom" in record["metadata"]


def _is_answered(record: Suggestion) -> bool:
    return record["status"] == "completed" and "answer" in record.get("user_response", {})


def _is_sent(desk: Desk, other: Suggestion, record: Suggestion) -> bool:
    """Its cause is still in these files while it is an issue, or waits on a branch of its own."""
    sent = runs.published(other)
    findings = [set(it["metadata"].get("finding_keys", ())) for it in (record, other)]
    if sent.get("to", "commit") == "commit" or _evidence(record) or findings[0] - findings[1]:
        return False
    if sent["to"] == "issue" or not desk.has_checkout:
        return sent["to"] == "issue"
    branch = f"refs/heads/{sent.get('branch')}"
    return bool(Checkout(desk.project.root).git("for-each-ref", "--no-merged=HEAD", branch))


def _findings_of(cards: list[Suggestion], otherwise: set[str]) -> set[str]:
    return {key for card in cards for key in card["metadata"].get("finding_keys", otherwise)}


def _relevance(other: Suggestion, record: Suggestion) -> tuple[bool, bool, bool, str]:
    status, same_key = other["status"], other.get("snooze_key") == record.get("snooze_key")
    return status in lifecycle.OPEN, status == "rejected", same_key, other["created_at"]


def _evidence(record: Suggestion) -> str:
    return "".join(record["metadata"].get("what_changed", "").casefold().split())
