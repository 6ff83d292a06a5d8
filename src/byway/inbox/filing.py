"""Files suggestions. It returns at once: what the store cannot take goes to the spool."""

import contextlib
from collections.abc import Sequence
from typing import Any, cast

from byway.core import jsontext
from byway.core.errors import StoreUnavailable
from byway.core.record import Filed, Outcome, Similar, Suggestion
from byway.inbox import event_log, intake, placing, queries, similar, trust, upkeep
from byway.inbox.desk import Desk
from byway.project.options.execution import AUTO
from byway.project.options.queue import SPOOL_LIMIT
from byway.store import spool

LOCK_PATIENCE = 0.3


def file(desk: Desk, drafts: Sequence[Any]) -> list[Filed]:
    """File every draft, or none if any is invalid."""
    records = intake.prepare(desk, drafts)
    if not records:
        return []
    try:
        with desk.impatient(LOCK_PATIENCE):
            upkeep.before_filing(desk)
            with desk.transaction():
                placed = placing.place_all(desk, records)
    except StoreUnavailable as error:
        _spool(desk, records, error)
        return [_reply(desk, record, "spooled", []) for record in records]
    with contextlib.suppress(StoreUnavailable):
        desk.store.driver.backup_daily(only_if_quick=True)
    if desk.project.settings.get_or_default(AUTO):
        from byway.inbox import auto

        auto.start(desk, [record for record, outcome in placed if outcome == "created"])
    filed = [_reply(desk, record, outcome, _precedents(desk, record)) for record, outcome in placed]
    # The filing has committed. Hints are not worth failing it.
    with contextlib.suppress(StoreUnavailable), desk.impatient(LOCK_PATIENCE):
        trust.mark(desk, filed)
        for reply, alike in zip(filed, similar.to_each(desk, filed, embed=True), strict=True):
            reply["similar"] = similar.with_precedents(alike, reply["similar"])
    return filed


def _spool(desk: Desk, records: list[Suggestion], reason: StoreUnavailable) -> None:
    limit = desk.project.settings.get_or_default(SPOOL_LIMIT)
    spool.write(desk.project, jsontext.dumps(records), limit)
    ids = [record["suggestion_id"] for record in records]
    event_log.error(desk.project, "spooled", reason=reason.cause, suggestion_ids=ids)


def _precedents(desk: Desk, record: Suggestion) -> list[Similar]:
    if not (desk.project.root / ".decisions").is_dir():
        return []
    from byway.inbox import precedents

    return precedents.related(desk.project, record)


def _reply(desk: Desk, record: Suggestion, outcome: Outcome, alike: list[Similar]) -> Filed:
    return cast(Filed, {**queries.scored(desk, record), "outcome": outcome, "similar": alike})
