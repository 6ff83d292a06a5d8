"""For sources that run again and again: their items update, close and come back by key."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from byway.core import items
from byway.core.actors import LONGEST_NAME, SYSTEM, Actor, require_author
from byway.core.errors import InvalidInput, NotFound
from byway.core.lifecycle import OPEN, RESOLVABLE, UNDECIDED
from byway.core.record import Filed, Outcome, Suggestion
from byway.inbox import ledger, lookup, turns
from byway.inbox.desk import Desk
from byway.inbox.filing import merge, prepare, submit
from byway.inbox.filing.scope import Scope
from byway.inbox.staleness import anchors


class Synced(NamedTuple):
    """`elsewhere` holds the items that are gone here, and stay open for another branch."""

    filed: list[Filed]
    resolved: list[Suggestion]
    elsewhere: list[Suggestion]


def sync(
    desk: Desk,
    source: str,
    drafts: Sequence[Any],
    covers: Callable[[Suggestion], bool] = lambda record: True,
    scope: Scope | None = None,
) -> Synced:
    """Make the source's items match one run of it. Each draft needs a `snooze_key`.

    Open items that the run `covers` and did not find are resolved, unless they were also found
    outside its `scope`. A finding that is unchanged writes nothing. The author is the source,
    unless a draft names one.
    """
    if not 0 < len(source) <= LONGEST_NAME:
        raise InvalidInput("The source has no valid name.", f"Use 1 to {LONGEST_NAME} characters.")
    records = prepare.prepare(desk, drafts)
    for record in records:
        _sign(desk, record, source)
        if here := _scope_of(record, scope):
            record["metadata"]["found_in"] = [here.name]
    if desk.actor.is_person or desk.actor == SYSTEM:  # an agent answers for what it starts
        desk = desk.acting_as(Actor(source))
    synced = Synced([], [], [])
    if not records and not desk.store.exists():
        return synced
    anchors.remember(desk, *records)
    _in_turns(desk, records, lambda record: synced.filed.append(_place(desk, record, scope)))
    found = {record["suggestion_id"] for record in synced.filed}
    gone = [
        record
        for record in desk.store.from_source(source, RESOLVABLE)
        if record["suggestion_id"] not in found
        and covers(record)
        # A shared card came from one person's logs, which no other machine's run has read.
        and "shared_by" not in record["metadata"]
    ]
    if source.startswith("ingest:"):  # a detector's evidence may lie outside the files
        anchors.note_closing(desk, *gone)
    _in_turns(desk, gone, lambda record: _close(desk, record, scope, synced))
    return synced


def _place(desk: Desk, record: Suggestion, scope: Scope | None) -> Filed:
    """A card that lists what another branch has, and this one lacks, stays as it is."""
    found = record["metadata"].get("finding_keys")
    same = desk.store.with_key(record["snooze_key"]) if found else []
    card = next((other for other in same if other["status"] in UNDECIDED), None)
    findings_in: dict[str, list[str]] = {}
    outcome: Outcome = "suppressed" if card and "muted" in card["metadata"] else "repeat"
    item = None
    if card and found and (here := _scope_of(card, scope)):
        findings_in = here.findings_elsewhere(card) | {here.name: found}
        item = card if here.would_lose(card, found) else None
    if item is None:
        item, outcome = merge.place(desk, record, rerun=True)
    if (here := _scope_of(item, scope)) and item["status"] in OPEN:
        _note(desk, item, here.with_this(item), findings_in)
    return submit.reply_to(desk, item, outcome)


def _close(desk: Desk, seen: Suggestion, scope: Scope | None, synced: Synced) -> None:
    record = desk.store.get(seen["suggestion_id"])  # someone may have decided on it meanwhile
    if record is None or record["status"] not in RESOLVABLE:
        return
    if (here := _scope_of(record, scope)) and (others := here.without_this(record)):
        _note(desk, record, others, record["metadata"].get("findings_in", {}))
        if any(map(here.has_category_of, others)):
            synced.elsewhere.append(record)
        return
    if "anchor" in seen["metadata"]:
        record["metadata"]["anchor"] = seen["metadata"]["anchor"]
    ledger.resolve(desk, record)
    synced.resolved.append(lookup.scored(desk, record))


def _scope_of(record: Suggestion, scope: Scope | None) -> Scope | None:
    return None if items.is_from_logs(record) else scope


def _note(
    desk: Desk, record: Suggestion, found_in: list[str], findings_in: dict[str, list[str]]
) -> None:
    metadata, listed = record["metadata"], set(items.keys(record))
    fewer = {n: keys for n, keys in findings_in.items() if n in found_in and set(keys) != listed}
    if (metadata.get("found_in"), metadata.get("findings_in", {})) != (found_in, fewer):
        metadata["found_in"], metadata["findings_in"] = found_in, fewer
        if not fewer:
            del metadata["findings_in"]
        ledger.write(desk, record, "updated")


def _in_turns(desk: Desk, records: list[Suggestion], work: Callable[[Suggestion], None]) -> None:
    """It needs no safeguard, since a rerun finishes what a crash leaves undone."""
    if records:
        turns.take(desk, map(work, records))


def _sign(desk: Desk, record: Suggestion, source: str) -> None:
    if "snooze_key" not in record:
        raise InvalidInput(
            f"The finding {record['title']!r} has no snooze_key.",
            "Give each finding a key that stays the same from run to run.",
        )
    metadata = record["metadata"]
    metadata["detector"] = source
    if metadata["agent"] == desk.actor.name:
        metadata["agent"] = source
    # Whoever started the run did not write its findings, and awaits no answer to them.
    metadata.pop("host", None)
    metadata.pop("session_id", None)
    metadata.pop("subagent_id", None)
    if desk.actor.is_person or desk.actor == SYSTEM:
        metadata.pop("filed_by", None)
    else:
        metadata["filed_by"] = desk.actor.name


def resolve(desk: Desk, snooze_key: str) -> Suggestion:
    """A source reports that one of its findings no longer holds."""
    if not any(record["status"] in RESOLVABLE for record in desk.store.with_key(snooze_key)):
        raise NotFound(
            f"No open item has the key {snooze_key!r}.", "`byway list --json` shows the keys."
        )
    with desk.transaction():
        candidates = desk.store.with_key(snooze_key)
        record = max(candidates, key=lambda record: record["status"] in RESOLVABLE)
        if not desk.actor.may_review:
            require_author(desk.actor, record, "resolve")
        ledger.resolve(desk, record, f"{desk.actor.name} reported that its cause is gone.")
    return lookup.detailed(desk, record)
