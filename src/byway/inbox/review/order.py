"""What comes first in a project's list, by its settings and by which agents are still there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from byway.core import priority
from byway.core.actors import SYSTEM
from byway.core.errors import StoreUnavailable
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.project.options.queue import BLOCKING_TYPES
from byway.store import ranking
from byway.store.query import Ahead

if TYPE_CHECKING:
    from byway.core.record import Suggestion


def ahead(desk: Desk) -> Ahead:
    types = tuple(desk.project.settings.get_or_default(BLOCKING_TYPES))
    askers = desk.store.askers() if desk.has_checkout else ()
    return Ahead(types, _still_there(desk, askers) if askers else ())


def _still_there(desk: Desk, names: Iterable[str]) -> tuple[str, ...]:
    """The sessions that a hook here has seen, and that have not ended."""
    from byway.project.options.hooks import ABANDONED_AFTER  # most lists do without these
    from byway.store.local.outbox import FILE_NAME, Failure, Outbox
    from byway.store.local.sessions import has_ended

    if (desk.project.home / FILE_NAME).exists():
        minutes, now = desk.project.settings.get_or_default(ABANDONED_AFTER), desk.now()
        with contextlib.suppress(Failure), contextlib.closing(Outbox(desk.project.home)) as outbox:
            seen = {name: agents for name in names if (agents := outbox.agents_of(name))}
            return tuple(name for name in seen if not has_ended(seen[name], now, minutes))
    return ()


def sort_key(desk: Desk, now: float) -> Callable[[Suggestion], ranking.Key]:
    """Lowest first. Keys from different projects compare, given the same `now`."""
    return partial(ranking.sort_key, ahead=ahead(desk), now=now)


def raise_serious(desk: Desk) -> None:
    """An item that was imported, or filed by an earlier version, may lack its least level."""
    found = [r["suggestion_id"] for r in desk.store.serious_below_p1() if _is_underrated(r)]
    if not found:
        return
    with contextlib.suppress(StoreUnavailable), desk.store.impatient(0.1), desk.transaction():
        for record in filter(_is_underrated, desk.store.get_many(found)):
            was, record["priority"] = record["priority"], "P1"
            reason = f"It was {was}. A {record['type']} item is at least P1."
            ledger.write(desk.acting_as(SYSTEM), record, "rescored", reason=reason)


def _is_underrated(record: Suggestion) -> bool:
    is_low = record["type"] in priority.SERIOUS and record["priority"] > "P1"
    return is_low and "ranked_by" not in record["metadata"]
