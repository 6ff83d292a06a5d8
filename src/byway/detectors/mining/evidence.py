"""The sessions that all these detectors share, and how a habit is counted in them."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from byway.core.clock import DAY
from byway.core.record import Saving
from byway.core.text import plural
from byway.detectors.finding import Finding
from byway.detectors.mining.logs import log_index
from byway.detectors.observations import NotRun, Observations
from byway.project.options.mining import MAX_CARDS, MIN_DAYS, MIN_SESSIONS
from byway.transcripts.events import Event, Step, Trail
from byway.transcripts.sources import SHELL_HISTORY

K = TypeVar("K")

CHARACTERS_PER_TOKEN = 4
CALL_TOKENS = 80  # assumed for the call itself, beside its output
_MOST_OUTPUT_TOKENS = 1000  # a longer output was read for its own sake
_MOST_EVENTS_KEPT = 25_000  # in memory; with more, each detector streams them from the index
_REMEMBERED = 180 * DAY
_TYPED_REPEATS = 5
PLAINLY = 2  # times what a fix costs, for it to be worth a card
_MIDDLING_COST = 30  # calls


def tokens_of(event: Event) -> int:
    return CALL_TOKENS + min(event.size // CHARACTERS_PER_TOKEN, _MOST_OUTPUT_TOKENS)


def by_cost(calls: float) -> float:
    """The confidence that ranks a card by the calls which were wasted."""
    return round(0.35 + 0.3 * calls / (calls + _MIDDLING_COST), 3)


def day_text(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


class Tally:
    """Each time that one thing happened, and the tokens spent on it."""

    __slots__ = ("sightings", "tokens", "typed")

    def __init__(self, sightings: Iterable[tuple[str, int]] = ()) -> None:
        self.sightings = list(sightings)  # each a session and a time
        self.tokens = 0
        self.typed = 0  # how many are from shell history

    def add(self, trail: Trail, event: Event, tokens: int = 0) -> None:
        self.sightings.append((trail.session, event.time))
        self.tokens += tokens
        self.typed += trail.host == SHELL_HISTORY

    @classmethod
    def sum_of(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.sightings += tally.sightings
            total.tokens += tally.tokens
            total.typed += tally.typed
        return total

    @property
    def count(self) -> int:
        return len(self.sightings)

    @property
    def sessions(self) -> set[str]:
        return {session for session, _ in self.sightings}

    @property
    def days(self) -> set[int]:
        return {int(moment // DAY) for _, moment in self.sightings if moment}

    def counted(self, noun: str = "time") -> str:
        """Such as `13 failed calls in 12 sessions`."""
        times = plural(self.count, noun)
        if self.typed and not self.days:
            return f"{times} in shell history"
        unit = "shell session" if self.typed == self.count else "session"
        return f"{times} in {plural(len(self.sessions), unit)}"

    def evidence(self) -> list[str]:
        dated = sorted((moment, session) for session, moment in self.sightings if moment)
        if not dated:
            return []
        span = " to ".join(dict.fromkeys(day_text(dated[end][0]) for end in (0, -1)))
        lines = [f"Seen on {plural(len(self.days), 'day')}, {span}."]
        latest = list(dict.fromkeys(session[:8] for _, session in reversed(dated)))[:5]
        return lines if self.typed else [*lines, f"Latest sessions: {', '.join(latest)}."]


class Evidence:
    """Get the shared one with `seen.load(Evidence)`.

    Habits change, so what is half a year older than the newest session is left out.
    """

    def __init__(self, seen: Observations) -> None:
        self._index = seen.load(log_index)
        settings = seen.project.settings
        self.min_sessions = max(settings.get(MIN_SESSIONS), 1)
        self.min_days = settings.get(MIN_DAYS)
        self.most_cards = settings.get(MAX_CARDS)
        self._newest = {True: 0, False: 0}  # of shell history, and of agents' logs
        self.is_empty = True
        self._host_of: dict[str, str] = {}
        ends: dict[str, int] = {}
        few = self._index.event_count() <= _MOST_EVENTS_KEPT
        self._kept = list(self._index.trails()) if few else None
        for trail in self._kept or self._index.trails():
            typed, end = trail.host == SHELL_HISTORY, max(event.time for event in trail.events)
            self._newest[typed] = max(self._newest[typed], min(end, int(seen.now + DAY)))
            self.is_empty = False
            if not typed:
                ends[trail.session] = end
                self._host_of[trail.session] = trail.host
        self.hosts = set(self._host_of.values())
        self.session_ends = {name: end for name, end in ends.items() if self._is_recent(end, False)}

    def trails(self, *, shell_history: bool = True) -> Iterator[Trail]:
        """Raises `NotRun` if there are none of that sort."""
        if self.is_empty or not (shell_history or self.session_ends):
            raise NotRun("no agent logs of this project were found")
        for trail in self._kept or self._index.trails():
            typed = trail.host == SHELL_HISTORY
            if trail.session in self.session_ends or (
                typed and shell_history and self._is_recent(trail.events[-1].time, True)
            ):
                yield trail

    def hosts_of(self, tally: Tally) -> list[str]:
        """Those that it happened in, the commonest first. For a shell's history, the project's."""
        own = [self._host_of[it] for it in sorted(tally.sessions) if it in self._host_of]
        return [host for host, _ in Counter(own or self._host_of.values()).most_common()]

    def sessions_since(self, moment: float) -> Tally:
        return Tally(it for it in self.session_ends.items() if it[1] > moment)

    def _is_recent(self, moment: int, typed: bool) -> bool:
        return not moment or moment > self._newest[typed] - _REMEMBERED

    def is_habit(self, tally: Tally) -> bool:
        """Each day that is lacking takes one more session. History has no true sessions."""
        sessions, days = self.min_sessions, self.min_days
        if tally.typed >= max(_TYPED_REPEATS, sessions):
            return True
        if tally.count < sessions:
            return False
        return len(tally.sessions) >= sessions + max(days - len(tally.days), 0)

    def habits(
        self, tallies: Mapping[K, Tally], also: Callable[[K], bool] = lambda key: False
    ) -> list[tuple[K, Tally]]:
        """The most widespread first, with those that `also` finds convincing in another way."""
        found = [(key, it) for key, it in tallies.items() if self.is_habit(it) or also(key)]
        return sorted(found, key=lambda it: (-len(it[1].sessions), -it[1].count, str(it[0])))

    def best(self, findings: Iterable[Finding | None]) -> Iterator[Finding]:
        """The costliest few whose fix is plainly smaller. The next come as these are fixed."""
        found = [it for it in findings if it and _is_plainly_worth_it(it)]
        return iter(sorted(found, key=lambda it: -(it.confidence or 0))[: self.most_cards])

    def cost_of(self, line: str) -> int:
        """A line of context is paid for in every session."""
        return len(line) // CHARACTERS_PER_TOKEN * len(self.session_ends)

    def saving(self, tally: Tally, noun: str, line: str = "") -> Saving:
        arithmetic = (
            f"at most {plural(tally.count, noun)} × {tally.tokens // tally.count:,} tokens "
            f"(output ÷ {CHARACTERS_PER_TOKEN}, plus {CALL_TOKENS} a call)"
        )
        if line:
            sessions = plural(len(self.session_ends), "session")
            arithmetic += f"; the line would have cost {self.cost_of(line):,} over {sessions}"
        return {"amount": tally.tokens, "unit": "tokens", "arithmetic": arithmetic}


def _is_plainly_worth_it(finding: Finding) -> bool:
    return finding.saving is None or finding.saving["amount"] >= PLAINLY * finding.cost


def commonest(counts: Counter[K]) -> K:
    return counts.most_common(1)[0][0]


def in_at_least(count: float, lists: Iterable[Iterable[K]]) -> list[K]:
    """What so many of these lists have, in the order in which it is first met."""
    counts = Counter(entry for entries in lists for entry in dict.fromkeys(entries))
    return [entry for entry, found in counts.items() if found >= count]


def good_runs(seen: Observations) -> Counter[Step]:
    """How often each command ran without a sign of failure."""
    events = (event for trail in seen.load(Evidence).trails() for event in trail.main_thread)
    return Counter(step for event in events if event.outcome != "failed" for step in event.steps)
