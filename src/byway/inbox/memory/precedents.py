"""The confirmed and closed decisions that a new filing touches."""

from __future__ import annotations

import contextlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from byway.core.keywords import GENERIC, keywords
from byway.core.text import shorten
from byway.documents.decision_files import fingerprint
from byway.project.files import write_atomic

if TYPE_CHECKING:
    from byway.core.record import Similar
    from byway.project.project import Project

MOST = 3
ID_PREFIX = "decision:"

_CACHE = "decision-topics-1.json"
_GENERIC_WEIGHT = 0.25
_DESCRIPTION_WEIGHT = 0.7
_GIST_WEIGHT = 0.08
_MOST_FROM_GIST = 0.24
_ENOUGH = 0.62


class Topic(TypedDict):
    """`names` holds the stems of the title and of the slug; `gist` those of problem and outcome.

    The gist is one string, since that loads faster and few are looked at.
    """

    similar: Similar
    names: list[list[str]]
    gist: str


def related(project: Project, record: Mapping[str, Any]) -> list[Similar]:
    """Best first. A filing has to name most of what a decision is about to match it."""
    return related_to_each(project, [record])[0]


def related_to_each(project: Project, records: Sequence[Mapping[str, Any]]) -> list[list[Similar]]:
    """For a batch, which should look at the folder only once."""
    topics = _topics(project)
    by_word = defaultdict(list)
    for number, topic in enumerate(topics):
        for root in set().union(*topic["names"]):
            by_word[root].append(number)
    spread = {root: len(numbers) for root, numbers in by_word.items()}
    found = []
    for record in records:
        filing = _Filing(record, spread)
        touched = sorted({number for root in filing.title for number in by_word.get(root, ())})
        scored = [(filing.closeness(topics[n]), topics[n]["similar"]) for n in touched]
        scored.sort(key=lambda pair: pair[0], reverse=True)
        found.append([similar for score, similar in scored[:MOST] if score >= _ENOUGH])
    return found


class _Filing:
    """`spread` is how many decisions have each word in their name."""

    def __init__(self, record: Mapping[str, Any], spread: Mapping[str, int]) -> None:
        self.title = set(keywords(record.get("title", "")))
        self.words = self.title.union(keywords(record.get("description", "")))
        self.spread = spread

    def closeness(self, topic: Topic) -> float:
        """The share of a decision's name that the filing has, plus a little for its detail."""
        best = max(map(self._share, topic["names"]))
        detail = self.words.intersection(topic["gist"].split()).difference(GENERIC, *topic["names"])
        return best and best + min(_GIST_WEIGHT * len(detail), _MOST_FROM_GIST)

    def _share(self, name: list[str]) -> float:
        specific, shared = set(name) - GENERIC, self.words.intersection(name)
        if not self.title & specific:
            return 1 if name and self.title.issuperset(name) else 0
        if len(shared) == 1 < len(name) and self.spread[min(shared)] > 1:
            return 0  # one word, which other decisions have too
        in_title = sum(map(self._weight, shared & self.title))
        elsewhere = sum(map(self._weight, shared - self.title))
        of_name = (in_title + _DESCRIPTION_WEIGHT * elsewhere) / sum(map(self._weight, name))
        # A short title can lie wholly within a problem that was stated at length.
        of_title = len(self.title & specific) / len(self.title - GENERIC)
        return max(of_name, _DESCRIPTION_WEIGHT * of_title)

    def _weight(self, root: str) -> float:
        """A word says less about a decision the more decisions have it."""
        return _GENERIC_WEIGHT if root in GENERIC else float(self.spread[root] ** -0.25)


def _topics(project: Project) -> list[Topic]:
    """From the cache while no record has changed, so that filing never waits for a parser."""
    cache, marks = project.home / _CACHE, fingerprint(project.root)
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(cache.read_bytes())
        if kept["marks"] == marks:
            return list(kept["topics"])
    topics = _read_topics(project) if marks else []
    if marks and project.home.is_dir():
        with contextlib.suppress(OSError):
            write_atomic(cache, json.dumps({"marks": marks, "topics": topics}))
    return topics


def _read_topics(project: Project) -> list[Topic]:
    from byway.documents.decision_records import settled

    return [
        Topic(
            similar={
                "suggestion_id": ID_PREFIX + each.slug,
                "title": each.title,
                "status": "closed" if each.standing == "closed" else "confirmed",
                "reason": shorten(each.outcome, 300) or None,
            },
            names=[list(keywords(each.title)), list(keywords(each.slug))],
            gist=" ".join(keywords(f"{each.problem} {each.outcome}")),
        )
        for each in settled(project.root)
    ]
