"""How alike two items read: the cosine of their terms, each weighted by how rare it is."""

import functools
import math
import re
from collections.abc import Mapping
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from byway.core import items
from byway.core.keywords import GENERIC, keywords

if TYPE_CHECKING:
    from byway.core.record import Suggestion

Vector = dict[str, float]

_MOST_WORDS = 40
_MOST_FILES = 4
_LONGEST_TERM = 60
_TITLE_EMPHASIS = 1.4
_GENERIC_WEIGHT = 0.6
# Rarity is reckoned as if this many unrelated items were stored too, so that a new inbox,
# where every word is in a large share of the items, judges as a full one does.
_IMAGINED_ITEMS = 200
# Short texts agree by chance. Every pair is treated as having this much more that differs.
_DOUBT = 1.6
_FEW_ITEMS = 25
_FIRST_UNSPACED = "\u2e80"  # from here on lie the scripts that put no space between words


class Bar(NamedTuple):
    """How alike two items must be. The more there are, the closer one comes by chance."""

    lowest: float
    rise: float
    highest: float

    def among(self, count: int) -> float:
        return min(self.lowest + self.rise * math.log(max(count / _FEW_ITEMS, 1)), self.highest)


def terms(record: "Suggestion") -> str:
    """The title's terms, a line break, then those of the files and the description."""
    title = _terms_in(record["title"])
    files = ["/" + "".join(path.split())[-_LONGEST_TERM:] for path in items.files(record)]
    rest = [term for term in _terms_in(record["description"]) if term not in title]
    rest = [*dict.fromkeys(files[:_MOST_FILES]), *rest[: max(_MOST_WORDS - len(title), 0)]]
    return f"{' '.join(title)}\n{' '.join(rest)}"


def _terms_in(text: str) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable(map(_terms_between_spaces, text.split())))


@functools.lru_cache(maxsize=50_000)
def _terms_between_spaces(piece: str) -> tuple[str, ...]:
    if piece.isalnum():
        return _terms_of(piece)
    return tuple(chain.from_iterable(map(_terms_of, re.findall(r"\w+", piece))))


def _terms_of(word: str) -> tuple[str, ...]:
    """`listInvoices` and `list_invoices` give the same: the whole name and its parts."""
    if word.isdigit():
        return (word,) if 1 < len(word) <= _LONGEST_TERM else ()
    if max(word) >= _FIRST_UNSPACED:
        return tuple(word[start : start + 2] for start in range(max(len(word) - 1, 1)))
    spaced = "".join(
        f" {letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(f" {word}", word, strict=False)
    )
    found = {**keywords(word.replace("_", "")), **keywords(spaced)}
    return tuple(term[:_LONGEST_TERM] for term in found)


def weights(counts: Mapping[str, int], total: int) -> dict[str, float]:
    """From 0 for a term that every item holds, to 1 for one that two items or fewer do."""
    scale = math.log(max(total, *counts.values(), 0) + _IMAGINED_ITEMS)
    found = {term: 1 - math.log(n - 1) / scale if n > 2 else 1.0 for term, n in counts.items()}
    for term in (*GENERIC.intersection(found), *filter(str.isdigit, found)):
        found[term] *= _GENERIC_WEIGHT
    return found


def vector(text: str, weights: Mapping[str, float]) -> Vector:
    """From what `terms` gives. Scaled so that `likeness` is a plain sum."""
    title, _, rest = text.partition("\n")
    found = {term: weights[term] for term in rest.split()}
    found.update({term: weights[term] * _TITLE_EMPHASIS for term in title.split()})
    length = math.hypot(*found.values(), _DOUBT)
    return {term: value / length for term, value in found.items()}


def likeness(one: Vector, other: Vector) -> float:
    return sum([one[term] * other[term] for term in one.keys() & other.keys()])
