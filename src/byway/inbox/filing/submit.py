"""Files suggestions. It returns at once: what the store cannot take goes to the spool."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

from byway.core import jsontext
from byway.core.errors import PartlySaved, StoreUnavailable
from byway.documents.decision_files import may_have_records
from byway.inbox import event_log, lookup, turns
from byway.inbox.desk import Desk
from byway.inbox.filing import batch, merge, prepare
from byway.inbox.memory import repeats, similar, trust
from byway.inbox.staleness import anchors, recheck
from byway.project.options.execution import AUTO
from byway.project.options.queue import SPOOL_LIMIT
from byway.store.local import spool
from byway.store.query import PAGE

if TYPE_CHECKING:
    from byway.core.record import Filed, Outcome, Suggestion

LOCK_PATIENCE = 0.3


def file(desk: Desk, drafts: Sequence[Any]) -> list[Filed]:
    """File every draft, or none if any is invalid."""
    records = prepare.prepare(desk, drafts, by_hand=True)
    if not records:
        return []
    if not desk.has_checkout:
        # A replica keeps nothing, so it has no spool. Its client hears of a failure, and retries.
        return _conclude(desk, _store(desk, records))
    with desk.store.hurried():
        try:
            # A large batch takes a while anyway, and would take longer by way of the spool.
            with desk.store.impatient(LOCK_PATIENCE * (1 + len(records) // PAGE)):
                placed = _store(desk, records)
        except (StoreUnavailable, OSError) as error:
            _spool(desk, records, error)
            return [reply_to(desk, record, "spooled") for record in records]
        return _conclude(desk, placed)


def _store(desk: Desk, records: list[Suggestion]) -> list[merge.Placed]:
    if desk.has_checkout and (earlier := spool.waiting(desk.project)):
        from byway.inbox.filing.replay import quick_ones, replay

        replay(desk, quick_ones(earlier))  # filings keep their order
    repeats.follow_renames(desk, records)
    anchors.remember(desk, *records)
    placed: list[merge.Placed] = []
    steps = batch.place(desk, records, placed)
    with desk.project.settings.held(), contextlib.closing(steps):
        turns.take(desk, steps, _kept(desk, records))
    return placed


@contextlib.contextmanager
def _kept(desk: Desk, records: list[Suggestion]) -> Iterator[None]:
    from byway.store.local import unfinished  # only a very large batch needs it

    with unfinished.kept(desk.project, unfinished.BATCH, [jsontext.dumps(records).encode()]):
        yield


def _conclude(desk: Desk, placed: list[merge.Placed]) -> list[Filed]:
    if desk.has_checkout and desk.project.settings.get_or_default(AUTO):
        from byway.inbox.filing import allow_list

        allow_list.start(desk, [record for record, outcome in placed if outcome == "created"])
    filed = [reply_to(desk, record, outcome) for record, outcome in placed]
    recheck.warn_of_misfits(desk, [r for r in filed if r["outcome"] in ("created", "revised")])
    if may_have_records(desk.project.root):
        from byway.inbox.memory import precedents

        for reply, decisions in zip(
            filed, precedents.related_to_each(desk.project, filed), strict=True
        ):
            reply["similar"] = decisions
    # The filing has committed. Hints are not worth failing it.
    with contextlib.suppress(StoreUnavailable), desk.store.impatient(LOCK_PATIENCE):
        trust.mark(desk, filed)
        for reply, alike in zip(filed, similar.to_each(desk, filed, embed=True), strict=True):
            reply["similar"] = similar.with_precedents(alike, reply["similar"])
    return filed


def _spool(desk: Desk, records: list[Suggestion], reason: Exception) -> None:
    if not isinstance(reason, PartlySaved):  # which is on disk already
        limit = desk.project.settings.get_or_default(SPOOL_LIMIT)
        spool.write(desk.project.current(), jsontext.dumps(records), limit)
    ids = [record["suggestion_id"] for record in records]
    event_log.error(desk.project, "spooled", reason=str(reason), suggestion_ids=ids)


def reply_to(desk: Desk, record: Suggestion, outcome: Outcome) -> Filed:
    return cast("Filed", {**lookup.scored(desk, record), "outcome": outcome, "similar": []})
