"""Finds the open and rejected items that resemble one. It informs, and never hides anything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress, filterfalse
from typing import TYPE_CHECKING

from byway.core import lifecycle, similarity
from byway.inbox import event_log
from byway.inbox.desk import Desk
from byway.inbox.memory import model_files
from byway.store.store import Store

if TYPE_CHECKING:
    from byway.core.record import Similar, Suggestion

MOST = 3
# A forgotten "no" costs more than a duplicate, so a rejected item needs less likeness.
_ENOUGH = {"rejected": similarity.Bar(0.26, 0.035, 0.4), "open": similarity.Bar(0.34, 0.02, 0.45)}
# How many index entries one search reads, and how many of those items it scores. A large batch
# looks less far, which only matters for items that have no rare word in common.
_REACH, _SCORED = 1500, 10
_BATCH_REACH, _BATCH_SCORED = 120, 4
_LARGE_BATCH = 2000

Scores = dict[str, float]


def to_each(
    desk: Desk, records: Sequence[Suggestion], *, embed: bool = False
) -> list[list[Similar]]:
    """For each record, up to three others, best first. Only `embed` loads the model."""
    thorough = len(records) <= _LARGE_BATCH
    votes = [_by_words(store, records, thorough) for store in desk.store.parts]
    votes.append(_by_meaning(desk, records, embed))
    scores: list[Scores] = [{} for _ in records]
    for vote in votes:
        for total, found in zip(scores, vote, strict=False):
            total.update({i: total.get(i, 0) + score for i, score in found.items()})
    positions = {record["suggestion_id"]: n for n, record in reversed(list(enumerate(records)))}
    # In a batch, as if filed one by one, an item hears only of those before it.
    scores = [
        {i: score for i, score in found.items() if positions.get(i, -1) < position}
        for position, found in enumerate(scores)
    ]
    wanted = list({identifier for found in scores for identifier in found})
    others = {other["suggestion_id"]: other for other in desk.store.get_many(wanted)}
    return [_best(record, found, others) for record, found in zip(records, scores, strict=True)]


def _by_words(store: Store, records: Sequence[Suggestion], thorough: bool) -> list[Scores]:
    """The words of a private item are not sent to a team's database, even as a search."""
    asked = [not (store.is_remote and record["metadata"].get("private")) for record in records]
    found = iter(_WordMatcher(store, thorough=thorough).match(list(compress(records, asked))))
    return [next(found) if was_asked else {} for was_asked in asked]


def _by_meaning(desk: Desk, records: Sequence[Suggestion], embed: bool) -> list[Scores]:
    if not model_files.in_use(desk.project):
        return []
    try:
        from byway.inbox.memory import semantic

        return semantic.match(desk, records, embed)
    except (model_files.BrokenModel, ImportError) as error:
        # Words alone still match, and a filing must not fail over a hint.
        event_log.error(desk.project, "semantic_failed", reason=str(error))
        return []


def with_precedents(alike: list[Similar], decisions: list[Similar]) -> list[Similar]:
    """Three in all, with the best of each kind among them."""
    return [*alike[:1], *decisions[:1], *alike[1:], *decisions[1:]][:MOST]


def _best(record: Suggestion, scores: Scores, others: dict[str, Suggestion]) -> list[Similar]:
    found = [others[i] for i in sorted(scores, key=lambda i: (-scores[i], i)) if i in others]
    if "detector" in record["metadata"]:
        # Detectors' cards share their wording, and their keys already tell them apart.
        found = [other for other in found if "detector" not in other["metadata"]]
    ranked = list(map(_entry, found))
    best = ranked[:MOST]
    declined = [other for other in ranked if other["status"] == "rejected"]
    if declined and declined[0] not in best[:2]:
        # Open duplicates must not crowd out the reason for a "no".
        best = [best[0], declined[0], best[1]]
    return best


def _entry(record: Suggestion) -> Similar:
    said = record["status"] in ("rejected", "deferred")
    return {
        "suggestion_id": record["suggestion_id"],
        "title": record["title"],
        "status": record["status"],
        "reason": record.get("user_response", {}).get("notes") if said else None,
    }


class _WordMatcher:
    """Takes candidates from an item's rarest terms, then scores each of them in full."""

    def __init__(self, store: Store, *, thorough: bool) -> None:
        self._index = store.terms
        self._reach, self._scored = (_REACH, _SCORED) if thorough else (_BATCH_REACH, _BATCH_SCORED)
        pools: Counter[str] = Counter()
        for (status, _), count in store.tallies().items():
            pools["open" if status in lifecycle.OPEN else status] += count
        self._total = pools["open"] + pools["rejected"]
        self._enough = {pool: bar.among(pools[pool]) for pool, bar in _ENOUGH.items()}
        self._counts: dict[str, int] = {}
        self._weights: dict[str, float] = {}
        self._holders: dict[str, list[str]] = {}

    def match(self, records: Sequence[Suggestion]) -> list[Scores]:
        ids = [record["suggestion_id"] for record in records]
        known = self._index.terms_of(ids)
        own = [
            known.get(i, ("", ""))[1] or similarity.terms(r)
            for i, r in zip(ids, records, strict=True)
        ]
        self._weigh(own)
        candidates, to_come = [], set(ids)
        for identifier, text in zip(ids, own, strict=True):
            is_indexed = text in known.get(identifier, ())
            candidates.append(self._candidates(text, to_come, is_indexed=is_indexed))
            to_come.discard(identifier)
        unknown = {other for found in candidates for other in found}.difference(known)
        fetched = self._index.terms_of(list(unknown))
        self._weigh([text for _, text in fetched.values()])
        known |= fetched
        vectors = {i: similarity.vector(text, self._weights) for i, (_, text) in known.items()}
        scores = []
        for identifier, text, found in zip(ids, own, candidates, strict=True):
            vector = vectors.get(identifier) or similarity.vector(text, self._weights)
            alike = {i: similarity.likeness(vector, vectors[i]) for i in found if i in known}
            scores.append({i: s for i, s in alike.items() if s >= self._bar(known[i][0])})
        return scores

    def _bar(self, status: str) -> float:
        return self._enough["rejected" if status == "rejected" else "open"]

    def _weigh(self, texts: Sequence[str]) -> None:
        new = {term for text in texts for term in text.split()}.difference(self._weights)
        counts = dict.fromkeys(new, 0) | self._index.counts(list(new))
        self._counts |= counts
        self._weights |= similarity.weights(counts, self._total)

    def _candidates(self, text: str, to_come: set[str], *, is_indexed: bool) -> list[str]:
        """None of `to_come`, which is this item and the rest of its batch."""
        found: list[str] = []
        for term in sorted(text.split(), key=self._counts.__getitem__):
            if self._counts[term] > is_indexed:  # some other item holds it
                if term not in self._holders:
                    self._holders[term] = self._index.holders(term, self._reach)
                found += self._holders[term][: self._reach - len(found)]
                if len(found) == self._reach:
                    break
        votes = Counter(filterfalse(to_come.__contains__, found))
        return sorted(votes, key=votes.__getitem__, reverse=True)[: self._scored]
