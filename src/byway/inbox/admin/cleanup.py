"""`byway cleanup`: back up, then expire old items and rank the rest by today's weights."""

import math
from typing import TypedDict

from byway.core import lifecycle
from byway.core.actors import require_reviewer
from byway.core.errors import InvalidInput
from byway.core.record import Suggestion
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare
from byway.inbox.review import expiry
from byway.inbox.staleness import recheck
from byway.project.options.queue import WEIGHTS
from byway.store.query import Query


class Cleaned(TypedDict):
    """How many items changed, which ones expired, and the backup made first."""

    expired: int
    rescored: int
    expired_ids: list[str]
    backup: str | None


def clean_up(desk: Desk, max_age_hours: float | None = None) -> Cleaned:
    if max_age_hours is not None:
        require_reviewer(desk.actor, "expire")
        if not (math.isfinite(max_age_hours) and max_age_hours >= 0):
            raise InvalidInput("The maximum age is not valid.", "Give zero or more hours.")
    desk.project.settings.get(WEIGHTS)  # a broken file must not reset every score to the default
    backup = desk.store.backup("cleanup")
    expired = [record for record in expiry.sweep(desk) if record["status"] == "expired"]
    everything = Query(statuses=(*lifecycle.RESOLVABLE, "rejected", "resolved"), limit=0)
    recheck.check(desk, desk.store.search(everything, desk.now()), seconds=math.inf)
    undecided = desk.store.search(Query(statuses=lifecycle.UNDECIDED, limit=0), desk.now())
    if max_age_hours is not None:
        expired += expiry.expire_older_than(desk, undecided, max_age_hours)
    outdated = [record for record in undecided if _rescore(desk, record)]
    rescored = expiry.update_each(desk, outdated, _save_new_score)
    return {
        "expired": len(expired),
        "rescored": len(rescored),
        "expired_ids": [record["suggestion_id"] for record in expired],
        "backup": str(backup) if backup else None,
    }


def _rescore(desk: Desk, record: Suggestion) -> bool:
    before = record["metadata"].get("priority_score")
    prepare.rank(desk.project, record, keep_level=True)
    return record["metadata"]["priority_score"] != before


def _save_new_score(desk: Desk, record: Suggestion) -> bool:
    changed = record["status"] in lifecycle.UNDECIDED and _rescore(desk, record)
    if changed:
        ledger.write(desk, record, "rescored")
    return changed
