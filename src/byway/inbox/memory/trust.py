"""Learns from decisions which sources deserve a notification, and which agents finish work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict, cast, get_args

from byway.core import items, lifecycle
from byway.inbox.desk import Desk
from byway.project.options.memory import MIN_DECISIONS, QUIET_BELOW
from byway.project.options.queue import BLOCKING_TYPES
from byway.store.indexes import outcome_totals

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


class Source(NamedTuple):
    kind: Kind
    name: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}"


class TrackRecord:
    """Everything learned, as of one moment."""

    def __init__(self, desk: Desk) -> None:
        self._settings, self._store = desk.project.settings, desk.store
        self._verdicts: dict[Source, Counter[str]] = defaultdict(Counter)
        self._origins: dict[str, set[Source]] = defaultdict(set)
        self._completed: Counter[tuple[str, str]] = Counter()
        self._standings: dict[Source, Standing] = {}
        for measure, category, agent, detector, total in desk.store.track_record():
            if measure == "completed":
                self._completed[category, agent] += total
                continue
            origin = Source("detector", detector) if detector else Source("agent", agent)
            self._origins[category].add(origin)
            self._verdicts[origin][measure] += total
            self._verdicts[Source("category", category)][measure] += total

    def standings(self, record: "Suggestion") -> list[Standing]:
        """Of the item's agent or detector, and of its category, where there are decisions."""
        detector, category = record["metadata"].get("detector"), record["type"]
        origin = Source("agent", items.author(record).casefold())
        origin = Source("detector", detector) if detector else origin
        sources = (origin, Source("category", category))
        found = [self._standing(source) for source in sources if source in self._verdicts]
        origins = self._origins.get(category, ())
        if len(origins) == 1 and origin not in origins:
            # One author's record is no reason to silence the category for everybody else.
            found[-1] = {**found[-1], "quiet": False}
        return found

    def _standing(self, source: Source) -> Standing:
        if source not in self._standings:
            counts = self.verdicts(source)
            if isinstance(
                waived := self._store.state(outcome_totals.FRESH_START, str(source)), dict
            ):
                counts -= Counter({k: n for k, n in waived.items() if isinstance(n, int)})
            rate = (counts["accepted"] + 1) / (counts.total() + 2)
            enough = counts.total() >= max(self._settings.get_or_default(MIN_DECISIONS), 1)
            self._standings[source] = {
                "kind": source.kind,
                "name": source.name,
                "accepted": counts["accepted"],
                "rejected": counts["rejected"],
                "rate": round(rate, 4),
                "quiet": enough and rate < self._settings.get_or_default(QUIET_BELOW),
            }
        return self._standings[source]

    def verdicts(self, source: Source) -> Counter[str]:
        """All of them, whether before or after a fresh start."""
        return Counter(self._verdicts.get(source, ()))

    def quiet(self) -> list[Standing]:
        return [found for found in map(self._standing, sorted(self._verdicts)) if found["quiet"]]

    def quiet_names(self, kind: Kind) -> list[str]:
        return [found["name"] for found in self.quiet() if found["kind"] == kind]

    def why_quiet(self, record: "Suggestion") -> str | None:
        """None if the item may notify. A blocking item always may, and so may a question."""
        if not self._verdicts:
            return None
        quiet = next((found for found in self.standings(record) if found["quiet"]), None)
        if quiet is None or items.is_question(record):
            return None
        blocking = self._settings.get_or_default(BLOCKING_TYPES)
        return None if items.is_blocking(record, blocking) else explanation(quiet)

    def recommended(self, record: "Suggestion") -> dict[str, int]:
        """The item's recommended agents with their completed work in its category, most first."""
        done = {
            name: self._completed[record["type"], name.casefold()]
            for name in record["effort"].get("agents_recommended", ())
        }
        return dict(sorted(done.items(), key=lambda entry: -entry[1]))


def explanation(standing: Standing) -> str:
    return (
        f"{standing['rejected']:,} of {standing['accepted'] + standing['rejected']:,} suggestions "
        f"of the {standing['kind']} {standing['name']} were declined."
    )


def source_named(text: str) -> Source | None:
    """From `agent:NAME`, `category:NAME` or `detector:NAME`."""
    kind, _, name = text.strip().partition(":")
    if kind not in get_args(Kind) or not name:
        return None
    return Source(cast(Kind, kind), name if kind == "detector" else name.casefold())


def start_afresh(desk: Desk, source: Source) -> bool:
    """Count only later decisions against a quiet source. False if it is not quiet."""
    learned = TrackRecord(desk)
    if is_quiet := source.name in learned.quiet_names(source.kind):
        desk.store.set_state(
            outcome_totals.FRESH_START, str(source), dict(learned.verdicts(source))
        )
    return is_quiet


def may_notify(desk: Desk, record: "Suggestion", learned: TrackRecord | None = None) -> bool:
    """Pass `learned` when asking about many items."""
    if "muted" in record["metadata"]:
        return False
    return (learned or TrackRecord(desk)).why_quiet(record) is None


def mark(desk: Desk, records: "Sequence[Suggestion]") -> None:
    """Add what is learned to records on their way out: `quiet`, and the order of agents."""
    learned = TrackRecord(desk)
    for record in records:
        if record["status"] in lifecycle.UNDECIDED and (reason := learned.why_quiet(record)):
            record["quiet"] = reason
        if record["status"] in lifecycle.OPEN and record["effort"].get("agents_recommended"):
            agents = list(learned.recommended(record))
            record["effort"] = {**record["effort"], "agents_recommended": agents}
