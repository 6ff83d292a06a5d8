"""The status-line segment: how many items wait, and whatever the watchdog has to add."""

import contextlib
from typing import NamedTuple

from byway.hooks import freshness
from byway.hooks.visit import begin
from byway.hosts.events import Event
from byway.store.local.outbox import Failure, Outbox
from byway.watchdog.hook import Watchdog


class Status(NamedTuple):
    pending: int = 0
    p0: int = 0
    context: str = ""

    @property
    def text(self) -> str:
        count = f"byway: {self.pending:,} pending" + (f" ({self.p0:,} P0)" if self.p0 else "")
        return " · ".join(filter(None, [count if self.pending else "", self.context]))


def read(event: Event) -> Status:
    """A fault leaves its part out, since it must not spoil the rest of someone's line."""
    visit, status = begin(event), Status()
    if visit is None:
        return status
    with contextlib.suppress(OSError):
        status = Status(context=Watchdog(event, visit.location, visit.settings).status_segment())
    if visit.has_store():
        with (
            contextlib.suppress(OSError, Failure),
            contextlib.closing(Outbox(visit.home)) as box,
        ):
            freshness.ensure(visit, box)
            facts = box.facts()
            status = status._replace(pending=facts.get("pending", 0), p0=facts.get("urgent", 0))
    return status
