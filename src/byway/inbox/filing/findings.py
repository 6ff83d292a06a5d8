"""For sources that run again and again: their items update, close and come back by key."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from byway.core.actors import LONGEST_NAME, SYSTEM, require_author
from byway.core.errors import InvalidInput, NotFound
from byway.core.lifecycle import RESOLVABLE
from byway.core.record import Filed, Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import merge, prepare, submit
from byway.inbox.staleness import anchors


class Synced(NamedTuple):
    filed: list[Filed]
    resolved: list[Suggestion]


def sync(
    desk: Desk,
    source: str,
    drafts: Sequence[Any],
    covers: Callable[[Suggestion], bool] = lambda record: True,
) -> Synced:
    """Make the source's items match one run of it. Each draft needs a `snooze_key`.

    Open items that the run `covers` and did not find are resolved. A finding that is unchanged
    writes nothing. The author is the source, unless a draft names one.
    """
    if not 0 < len(source) <= LONGEST_NAME:
        raise InvalidInput("The source has no valid name.", f"Use 1 to {LONGEST_NAME} characters.")
    records = prepare.prepare(desk, drafts)
    for record in records:
        _sign(desk, record, source)
    if not records and not desk.store.exists():
        return Synced([], [])
    with desk.transaction():
        placed = [merge.place(desk, record, rerun=True) for record in records]
        found = {record["suggestion_id"] for record, _ in placed}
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
        for record in gone:
            ledger.resolve(desk, record)
    filed = [submit.reply_to(desk, record, outcome) for record, outcome in placed]
    return Synced(filed, [lookup.scored(desk, record) for record in gone])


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
            f"No open suggestion has the key {snooze_key!r}.", "`byway list --json` shows the keys."
        )
    with desk.transaction():
        candidates = desk.store.with_key(snooze_key)
        record = max(candidates, key=lambda record: record["status"] in RESOLVABLE)
        if not desk.actor.may_review:
            require_author(desk.actor, record, "resolve")
        ledger.resolve(desk, record, f"{desk.actor.name} reported that its cause is gone.")
    return lookup.detailed(desk, record)
