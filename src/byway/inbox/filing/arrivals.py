"""Creates items. In a full inbox, a P3 arrives deferred for a day."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from byway.core.clock import DAY, stamp
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.project.options.queue import MAX_PENDING
from byway.store.query import Query

if TYPE_CHECKING:
    from byway.core.record import Suggestion
    from byway.store.rows import NewItem


class Arrivals:
    """Make one inside a transaction, since a store that does not exist yet has no project."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._project = desk, desk.store.project_id
        self._limit = desk.project.settings.get_or_default(MAX_PENDING)
        self._wakes = stamp(desk.now() + DAY)

    def room(self, records: Sequence[Suggestion]) -> int:
        """How many of them can be pending before the inbox is full, where that matters."""
        if any(record["priority"] == "P3" for record in records):
            return self._limit - self._desk.store.count(Query())
        return len(records)

    def rows(self, records: Sequence[Suggestion], room: int) -> list[NewItem]:
        """It uses no store and changes no record, so it can be done ahead."""
        arrived = (self._arrived(record, n >= room) for n, record in enumerate(records))
        return ledger.first_rows(self._desk, arrived)

    def create(self, records: Sequence[Suggestion], ahead: Mapping[str, NewItem]) -> None:
        """Rows that were made `ahead` serve if they guessed rightly whether there would be room."""
        room, rows = self.room(records), []
        for position, record in enumerate(records):
            record.update(self._arrived(record, position >= room))
            guess = ahead.get(record["suggestion_id"])
            if guess and guess.row["status"] == record["status"]:
                rows.append(guess)
            else:
                rows += ledger.first_rows(self._desk, [record])
        ledger.create(self._desk, records, rows)

    def _arrived(self, record: Suggestion, is_full: bool) -> Suggestion:
        copy = record.copy()
        copy["metadata"] = {**record["metadata"], "project_id": self._project}
        if is_full and record["priority"] == "P3":
            reason = f"{self._limit:,} or more items were already pending."
            copy["status"] = "deferred"
            copy["user_response"] = {"defer_until": self._wakes, "notes": reason}
        return copy
