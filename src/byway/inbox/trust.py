"""Learns from decisions which sources deserve a notification, and which agents finish work."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from byway.core import items, lifecycle
from byway.inbox.desk import Desk
from byway.project.options.memory import MIN_DECISIONS, QUIET_BELOW
from byway.project.options.queue import BLOCKING_TYPES
from byway.store import history

if TYPE_CHECKING:
    from byway.core.record import Suggestion

Kind = Literal["agent", "category", "detector"]


class Standing(TypedDict):
    """One source's record. `rate` is (accepted + 1) ÷ (decisions + 2), so it starts at a half."""

    kind: Kind
    name: str
    accepted: int
    rejected: int
    rate: float
    quiet: bool


class _Source(NamedTuple):
    kind: Kind
    name: str


class TrackRecord:
    """Everything learned, as of one moment."""

    def __init__(self, desk: Desk) -> None:
        self._settings = desk.project.settings
        self._verdicts: dict[_Source, Counter[str]] = defaultdict(Counter)
        self._origins: dict[str, set[_Source]] = defaultdict(set)
        self._completed: Counter[tuple[str, str]] = Counter()
        self._standings: dict[_Source, Standing] = {}
        rows = [row for store in desk.store.parts for row in history.track_record(store.driver)]
        for measure, category, agent, detector, total in rows:
            if measure == "completed":
                self._completed[category, agent] += total
                continue
            origin = _Source("detector", detector) if detector else _Source("agent", agent)
            self._origins[category].add(origin)
            self._verdicts[origin][measure] += total
            self._verdicts[_Source("category", category)][measure] += total

    def standings(self, record: Suggestion) -> list[Standing]:
        """Of the item's agent or detector, and of its category, where there are decisions."""
        detector, category = record["metadata"].get("detector"), record["type"]
        origin = _Source("agent", items.author(record).casefold())
        origin = _Source("detector", detector) if detector else origin
        sources = (origin, _Source("category", category))
        found = [self._standing(source) for source in sources if source in self._verdicts]
        origins = self._origins.get(category, ())
        if len(origins) == 1 and origin not in origins:
            # One author's record is no reason to silence the category for everybody else.
            found[-1] = {**found[-1], "quiet": False}
        return found

    def _standing(self, source: _Source) -> Standing:
        if source not in self._standings:
            accepted, decisions = self._verdicts[source]["accepted"], self._verdicts[source].total()
            rate = (accepted + 1) / (decisions + 2)
            enough = decisions >= self._settings.get_or_default(MIN_DECISIONS)
            self._standings[source] = {
                "kind": source.kind,
                "name": source.name,
                "accepted": accepted,
                "rejected": decisions - accepted,
                "rate": round(rate, 4),
                "quiet": enough and rate < self._settings.get_or_default(QUIET_BELOW),
            }
        return self._standings[source]

    def quiet_names(self, kind: Kind) -> list[str]:
        return [s.name for s in self._verdicts if s.kind == kind and self._standing(s)["quiet"]]

    def why_quiet(self, record: Suggestion) -> str | None:
        """None if the item may notify. A blocking item always may, and so may a question."""
        quiet = next((found for found in self.standings(record) if found["quiet"]), None)
        if quiet is None or items.is_question(record):
            return None
        blocking = self._settings.get_or_default(BLOCKING_TYPES)
        if record["priority"] == "P0" and record["type"] in blocking:
            return None
        decisions = quiet["accepted"] + quiet["rejected"]
        return (
            f"{quiet['rejected']:,} of {decisions:,} suggestions "
            f"of the {quiet['kind']} {quiet['name']} were declined."
        )

    def recommended(self, record: Suggestion) -> dict[str, int]:
        """The item's recommended agents with their completed work in its category, most first."""
        done = {
            name: self._completed[record["type"], name.casefold()]
            for name in record["effort"].get("agents_recommended", ())
        }
        return dict(sorted(done.items(), key=lambda entry: -entry[1]))


def track_record(desk: Desk) -> TrackRecord:
    return TrackRecord(desk)


def may_notify(desk: Desk, record: Suggestion, learned: TrackRecord | None = None) -> bool:
    """Pass `learned` when asking about many items."""
    if "muted" in record["metadata"]:
        return False
    return (learned or track_record(desk)).why_quiet(record) is None


def mark(desk: Desk, records: Sequence[Suggestion]) -> None:
    """Add what is learned to records on their way out: `quiet`, and the order of agents."""
    learned = track_record(desk)
    for record in records:
        if record["status"] in lifecycle.UNDECIDED and (reason := learned.why_quiet(record)):
            record["quiet"] = reason
        if record["status"] in lifecycle.OPEN and (agents := learned.recommended(record)):
            record["effort"] = {**record["effort"], "agents_recommended": list(agents)}
