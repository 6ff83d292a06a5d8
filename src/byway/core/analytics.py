"""The arithmetic of `byway analytics`. A rate or an average of nothing is None, never zero."""

import statistics
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any, TypedDict

from byway.core.clock import DAY, HOUR, MINUTE
from byway.core.outcomes import EndedRun

_MOST_PERIODS = 31
_PERIOD_DAYS = (1, 7, 28, 364)
_SOURCE_FIELDS = ("agent", "type", "priority", "detector")  # in the order of a row


class Acceptance(TypedDict):
    """`rate` is accepted ÷ (accepted + rejected)."""

    accepted: int
    rejected: int
    rate: float | None


class Group(Acceptance):
    """One agent, type, priority or detector. A `quiet` one no longer notifies."""

    name: str
    filed: int
    quiet: bool


class Durations(TypedDict):
    """How long something took, over `count` cases."""

    count: int
    mean_seconds: float | None
    median_seconds: float | None


class Executions(TypedDict):
    """Every run. One that was stopped or cut off counts as failed."""

    succeeded: int
    failed: int
    success_rate: float | None
    duration: Durations


class Repeats(TypedDict):
    """Filings that made no new item."""

    absorbed: int
    folded: int
    suppressed: int


class Questions(TypedDict):
    """Every question is asked without blocking. `held_rate` is held ÷ (held + corrected)."""

    asked: int
    with_assumption: int
    answered: int
    held: int
    corrected: int
    held_rate: float | None


class Period(Acceptance):
    """`days` days from the local date `start`."""

    start: str
    days: int
    filed: int


class Report(TypedDict):
    """What happened in the last `days` days, or ever. Questions count only under `questions`."""

    days: int | None
    generated_at: str
    filed: int
    acceptance: Acceptance
    by_agent: list[Group]
    by_type: list[Group]
    by_priority: list[Group]
    by_detector: list[Group]
    time_to_decision: Durations
    executions: Executions
    repeats: Repeats
    questions: Questions
    trend: list[Period]


class History:
    """Each event counts in the window in which it happened, whenever its item was filed."""

    def __init__(
        self, rows: Sequence[tuple[Any, ...]], runs: Sequence[EndedRun], since: float
    ) -> None:
        self.times: dict[str, list[float]] = {"filed": [], "accepted": [], "rejected": []}
        self.decision_seconds: list[float] = []
        self.run_seconds = [run.seconds for run in runs if run.seconds is not None]
        self._runs = Counter(run.result for run in runs)
        self._questions: Counter[str] = Counter()
        self._events: dict[tuple[Any, ...], int] = defaultdict(int)
        for row in rows:
            self._count(row, since)

    def _count(self, row: tuple[Any, ...], since: float) -> None:
        source = row[1:5]
        created, _, _, _, _, kind, verdict, decided = row
        if verdict and (decided or created) < since:
            verdict = None
        if kind != "suggestion":
            self._questions[kind] += created >= since
            self._questions[verdict] += 1
            return
        if created >= since:
            self._events["filed", source] += 1
            self.times["filed"].append(created)
        if verdict:
            self._events[verdict, source] += 1
            self.times[verdict].append(decided or created)
            if decided:
                self.decision_seconds.append(max(decided - created, 0))

    def acceptance(self) -> Acceptance:
        return _acceptance(len(self.times["accepted"]), len(self.times["rejected"]))

    def groups(self, field: str, quiet: Sequence[str] = ()) -> list[Group]:
        """By `agent`, `type`, `priority` or `detector`; the most decided first."""
        position = _SOURCE_FIELDS.index(field)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (event, source), count in self._events.items():
            if source[position]:
                counts[source[position]][event] += count
        groups: list[Group] = [
            {
                "name": name,
                "filed": count["filed"],
                **_acceptance(count["accepted"], count["rejected"]),
                "quiet": name in quiet,
            }
            for name, count in sorted(counts.items())
        ]
        if field != "priority":
            groups.sort(key=lambda g: (g["accepted"] + g["rejected"], g["filed"]), reverse=True)
        return groups

    def executions(self) -> Executions:
        succeeded, total = self._runs["success"], self._runs.total()
        return {
            "succeeded": succeeded,
            "failed": total - succeeded,
            "success_rate": _share(succeeded, total),
            "duration": durations(self.run_seconds),
        }

    def questions(self) -> Questions:
        count = self._questions
        return {
            "asked": count["question"] + count["assumption"],
            "with_assumption": count["assumption"],
            "answered": count["answered"] + count["held"] + count["corrected"],
            "held": count["held"],
            "corrected": count["corrected"],
            "held_rate": _share(count["held"], count["held"] + count["corrected"]),
        }

    def trend(self, now: float) -> list[Period]:
        """From the first event until today, in periods long enough to keep the list short."""
        times = {event: sorted(moments) for event, moments in self.times.items()}
        if not any(times.values()):
            return []
        first = date.fromtimestamp(min(now, *(moments[0] for moments in times.values() if moments)))
        today = date.fromtimestamp(now)
        span = (today - first).days
        step = next((n for n in _PERIOD_DAYS if span // n < _MOST_PERIODS), _PERIOD_DAYS[-1])
        starts = [today - timedelta(n * step + step - 1) for n in range(span // step, -1, -1)]
        edges = [datetime.combine(start, time.min).timestamp() for start in starts[1:]]
        counts = {event: _between(edges, moments) for event, moments in times.items()}
        return [
            {
                "start": start.isoformat(),
                "days": step,
                "filed": counts["filed"][n],
                **_acceptance(counts["accepted"][n], counts["rejected"][n]),
            }
            for n, start in enumerate(starts)
        ]


def _between(edges: list[float], moments: list[float]) -> list[int]:
    """How many of the sorted moments come before the first edge, between each two, and after."""
    places = [0, *(bisect_left(moments, edge) for edge in edges), len(moments)]
    return [end - start for start, end in pairwise(places)]


def duration_text(seconds: float) -> str:
    for size, unit in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (1, "s")):
        if (count := seconds / size) >= 1:
            return f"{round(count, 1 if count < 10 else 0):g} {unit}"
    return f"{seconds * 1000:.0f} ms"


def durations(seconds: Sequence[float]) -> Durations:
    return {
        "count": len(seconds),
        "mean_seconds": round(statistics.fmean(seconds), 3) if seconds else None,
        "median_seconds": round(statistics.median(seconds), 3) if seconds else None,
    }


def _acceptance(accepted: int, rejected: int) -> Acceptance:
    rate = _share(accepted, accepted + rejected)
    return {"accepted": accepted, "rejected": rejected, "rate": rate}


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
