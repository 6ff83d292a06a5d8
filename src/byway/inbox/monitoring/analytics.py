"""Reports how the inbox is doing."""

import csv
import io
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from byway.core.analytics import History, durations
from byway.core.analytics import Report as Report
from byway.core.clock import DAY, stamp
from byway.core.errors import InvalidInput
from byway.core.outcomes import EndedRun
from byway.core.text import printable
from byway.inbox.memory import trust
from byway.inbox.review.overview import Member, Overview
from byway.store import measures
from byway.store.driver import Row

MOST_DAYS = 36_500
# In many languages a spreadsheet also starts a cell after a semicolon.
_FORMULA_START = r"(^|[;\t\n])(?=[ \"]*[=+\-@])"


class _Measures(NamedTuple):
    rows: list[Row]
    runs: list[EndedRun]
    sightings: Counter[str]
    quiet: list[trust.Standing]


def _read(member: Member, since: float) -> _Measures:
    store = member.counted.store
    return _Measures(
        measures.active_since(store, since),
        [run for _, run in measures.runs_since(store, since)],
        measures.sightings_since(store, since),
        trust.TrackRecord(member.counted).quiet(),
    )


def report(view: Overview, days: int | None = None) -> Report:
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InvalidInput(
            f"The number of days must be between 1 and {MOST_DAYS:,}.",
            "Leave it out to cover all time.",
        )
    now = view.members[0].desk.now() if view.members else time.time()
    since = now - days * DAY if days else 0.0
    read = view.each(lambda member: _read(member, since))
    rows, runs = [row for it in read for row in it.rows], [run for it in read for run in it.runs]
    past = History(rows, runs, since)
    sightings = sum((it.sightings for it in read), Counter[str]())

    def quiet(kind: trust.Kind) -> list[str]:
        return [source["name"] for it in read for source in it.quiet if source["kind"] == kind]

    return {
        "days": days,
        "generated_at": stamp(now),
        "filed": len(past.times["filed"]),
        "acceptance": past.acceptance(),
        "by_agent": past.groups("agent", quiet("agent")),
        "by_type": past.groups("type", quiet("category")),
        "by_priority": past.groups("priority"),
        "by_detector": past.groups("detector", quiet("detector")),
        "time_to_decision": durations(past.decision_seconds),
        "executions": past.executions(),
        "repeats": {
            "absorbed": sightings.total(),
            "folded": sightings["repeat"],
            "suppressed": sightings["suppressed"],
        },
        "questions": past.questions(),
        "trend": past.trend(now),
    }


def as_csv(found: Report) -> str:
    """One figure a row, so that every row has the same columns."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("section", "name", "measure", "value"))
    for section, value in found.items():
        if isinstance(value, list):
            for entry in value:
                figures = dict(entry)
                name = _inert(figures.pop("name" if "name" in figures else "start"))
                writer.writerows((section, name, *figure) for figure in _figures(figures))
        elif isinstance(value, dict):
            writer.writerows((section, "", *figure) for figure in _figures(value))
        else:
            writer.writerow(("summary", "", section, value))
    return text.getvalue()


def _figures(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _figures(value, f"{name}_")
        else:
            yield prefix + name, int(value) if isinstance(value, bool) else value


def _inert(name: str) -> str:
    """An agent chooses its own name, and a spreadsheet must not take it for a formula."""
    return re.sub(_FORMULA_START, r"\1'", printable(name))
