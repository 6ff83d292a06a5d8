"""The confirmed and closed decisions that a new filing touches."""

from __future__ import annotations

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from byway.core.keywords import GENERIC, keywords
from byway.core.text import shorten
from byway.documents.decision_files import fingerprint, record_files
from byway.project.files import write_atomic

if TYPE_CHECKING:
    from pathlib import Path

    from byway.core.record import Similar
    from byway.project.project import Project

MOST = 3
ID_PREFIX = "decision:"

_CACHE = "decision-topics-2.json"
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
    """Only a record that has changed is parsed. All worktrees share the cache."""
    cache, root = project.home / _CACHE, project.root
    kept: dict[str, Topic | None] = {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        kept = dict(json.loads(cache.read_bytes()))
    topics = {}
    for slug, paths in record_files(root).items():
        if paths:
            mark = f"{slug} {fingerprint(root, paths)}"
            topics[mark] = kept[mark] if mark in kept else _read_topic(root, slug, paths)
    if topics.keys() - kept.keys() and project.home.is_dir():
        with contextlib.suppress(OSError):
            write_atomic(cache, json.dumps(topics))
    return [topic for topic in topics.values() if topic]


def _read_topic(root: Path, slug: str, paths: list[str]) -> Topic | None:
    from byway.documents.decision_records import read_versions
    from byway.documents.tree import FileTree

    decision = read_versions(FileTree(root), slug, paths)
    if not decision.is_settled:
        return None
    # The number in `0007-use-sqlite` is no part of what it is about.
    name = slug if decision.in_own_folder else re.sub(r"^\D*[\d-]+", "", slug)
    return Topic(
        similar={
            "suggestion_id": ID_PREFIX + slug,
            "title": decision.title,
            "status": "closed" if decision.standing == "closed" else "confirmed",
            "reason": shorten(decision.outcome, 300) or None,
        },
        names=[list(keywords(decision.title)), list(keywords(name))],
        gist=" ".join(keywords(f"{decision.problem} {decision.outcome}")),
    )
