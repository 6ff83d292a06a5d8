"""What comes first in a project's list, by its settings and by which agents are still there."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, TypedDict

from byway.core import items, lifecycle, priority
from byway.core.actors import SYSTEM
from byway.core.errors import StoreUnavailable
from byway.inbox import ledger, lookup
from byway.inbox.delivery.liveness import goes_on
from byway.inbox.desk import Desk
from byway.project.options.queue import BLOCKING_TYPES, THRESHOLDS
from byway.store.query import Ahead, column_text

if TYPE_CHECKING:
    from byway.core.record import Suggestion

#: For a question's card, by `asker_working`.
ASKER: dict[bool | None, str] = {
    True: "Its session goes on, so an answer now can still change the work.",
    False: "Its session has ended.",
}


class Standing(TypedDict):
    """`asker_working` is None unless it is a pending question whose session a hook has seen."""

    blocking: bool
    asker_working: bool | None
    level: str
    place: str


def ahead(desk: Desk) -> Ahead:
    types = tuple(desk.project.settings.get_or_default(BLOCKING_TYPES))
    askers = desk.store.askers() if desk.has_checkout else ()
    working = goes_on(desk, askers) if askers else {}
    return Ahead(types, tuple(name for name in working if working[name]))


def standing(desk: Desk, record: Suggestion) -> Standing:
    """Why an item is where it is in the list, for its card."""
    blocking = record["status"] in lifecycle.OPEN and lookup.is_blocking(desk, record)
    asker = column_text(items.asker(record))
    working = goes_on(desk, [asker]).get(asker) if asker else None
    place = "Within its level, it is placed by its score."
    if blocking:
        place = "It is blocking, so it comes before all that is not."
    elif working:
        place = "Its agent is still at work, so it comes early in its level."
    level = _why_this_level(desk, record)
    return {"blocking": blocking, "asker_working": working, "level": level, "place": place}


def _why_this_level(desk: Desk, record: Suggestion) -> str:
    level, metadata = record["priority"], record["metadata"]
    if reviewer := metadata.get("ranked_by"):
        return f"{level}, as set by {reviewer}."
    earned = priority.level_by_score(record, desk.project.settings.get_or_default(THRESHOLDS))
    earns = f"Its score when new, {metadata.get('priority_score', 0):.2f}, earns {earned}"
    if level == "P1" < earned and priority.has_floor(record):
        kind = "question" if items.is_question(record) else f"{record['type']} item"
        return f"{earns}, but a {kind} is at least P1."
    return f"{earns}." if level == earned else f"{earns}, but it keeps {level} from its filing."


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
