"""Matches items by meaning. Importing this loads NumPy; only embedding loads the model.

A search compares one-bit sketches of every vector, then the whole vectors of the nearest few.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from byway.core import items
from byway.core.errors import StoreUnavailable
from byway.core.fingerprint import fingerprint
from byway.core.record import Suggestion
from byway.core.similarity import Bar
from byway.inbox.desk import Desk
from byway.inbox.memory import model_files
from byway.store.store import Store

Vector = NDArray[np.float32]

# By how much a match must beat the item's usual likeness to the rest.
_ENOUGH = {"rejected": Bar(0.22, 0.07, 0.55), "open": Bar(0.35, 0.11, 0.75)}
# A few words can mean many things, so the bar rises by this, divided by their number.
_BREVITY, _MOST_DOUBT = 0.8, 0.15
_SURELY = 0.92
_USUAL_LIKENESS, _IMAGINED_ITEMS = 0.1, 5
_SHORTLIST = 100
_SKETCH_ERROR = 0.25
_DIMENSIONS = 384
_MOST_IN_A_BATCH = 2000
_BACKLOG_PER_FILING = 32
_PAGE = 256
_COSINE_BY_DISTANCE = np.cos(np.pi * np.arange(_DIMENSIONS + 1) / _DIMENSIONS)


def match(desk: Desk, records: Sequence[Suggestion], embed: bool) -> list[dict[str, float]]:
    """For each record, the items that mean much the same. Without `embed`, stored vectors do."""
    records = records[:_MOST_IN_A_BATCH]
    ids = [record["suggestion_id"] for record in records]
    known: dict[str, Vector] = {}
    for store in desk.store.parts:
        known |= {i: _decoded(data) for i, data in store.vectors.of(ids).items()}
    if embed:
        known |= _embed(desk, [r for r in records if r["suggestion_id"] not in known])
        _embed_waiting(desk, _BACKLOG_PER_FILING)
    found: list[dict[str, float]] = [{} for _ in records]
    for store in desk.store.parts:
        sketches = _SKETCHES.setdefault(store, _Sketches())
        sketches.catch_up(store)
        for record, scores in zip(records, found, strict=True):
            if (vector := known.get(record["suggestion_id"])) is not None:
                scores.update(sketches.nearest(store, record, vector))
    return found


def count_waiting(desk: Desk) -> int:
    return sum(store.vectors.count_waiting() for store in desk.store.parts)


def index_all(desk: Desk, progress: Callable[[int], object] = lambda count: None) -> int:
    """Embed every item that waits for it. Returns how many did."""
    done, left = 0, count_waiting(desk)
    while left:
        _embed_waiting(desk, _PAGE)
        before, left = left, count_waiting(desk)
        if left >= before:
            break  # the store is busy, or filling faster than this
        done += before - left
        progress(before - left)
    return done


def _embed_waiting(desk: Desk, limit: int) -> None:
    for store in desk.store.parts:
        _embed(desk, store.get_many(store.vectors.waiting(limit)))


def _embed(desk: Desk, records: Sequence[Suggestion]) -> dict[str, Vector]:
    if not records:
        return {}
    from byway.inbox.memory import embedder

    made = embedder.load(model_files.folder(desk.project)).embed([_text(r) for r in records])
    rows = [
        (np.packbits(vector > 0).tobytes(), _encoded(vector), r["suggestion_id"], fingerprint(r))
        for r, vector in zip(records, made, strict=True)
    ]
    with contextlib.suppress(StoreUnavailable), desk.transaction():
        for store in desk.store.parts:
            store.vectors.save(rows)
    return {row[2]: _decoded(row[1]) for row in rows}


def _text(record: Suggestion) -> str:
    text = " ".join([f"{record['title']}.", record["description"], *items.files(record)[:4]])
    if record["description"] == record["title"]:
        text = text.removeprefix(f"{record['title']}. ")
    return text.encode("utf-8", "replace").decode()


def _encoded(vector: Vector) -> bytes:
    return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())


def _decoded(data: bytes) -> Vector:
    vector = np.frombuffer(data, np.int8).astype(np.float32)
    unit: Vector = vector / np.linalg.norm(vector)
    return unit


class _Sketches:
    """A store's sketches in memory. A long-running process reads only what is new."""

    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self._seen = 0
        self._rows: dict[str, int] = {}
        self._ids: list[str] = []
        self._rejected = np.empty(0, bool)
        self._current = np.empty(0, bool)
        self._bits = np.empty((_DIMENSIONS // 64, 0), np.uint64)

    def catch_up(self, store: Store) -> None:
        latest = store.vectors.latest()
        if latest < self._seen:
            self._start_over()  # a backup was restored, or the newest item has closed
        if latest > self._seen:
            self._add(store.vectors.sketches(self._seen))
            self._seen = latest

    def _add(self, rows: list[tuple[Any, ...]]) -> None:
        if not rows:
            return
        self._current[[self._rows[row[0]] for row in rows if row[0] in self._rows]] = False
        self._current = np.append(self._current, np.ones(len(rows), bool))
        self._rejected = np.append(self._rejected, [row[2] == "rejected" for row in rows])
        self._rows.update({row[0]: number for number, row in enumerate(rows, len(self._ids))})
        self._ids += [row[0] for row in rows]
        added = np.frombuffer(b"".join(row[1] for row in rows), np.uint64)
        self._bits = np.hstack([self._bits, added.reshape(-1, _DIMENSIONS // 64).T])

    def nearest(self, store: Store, record: Suggestion, vector: Vector) -> dict[str, float]:
        identifier = record["suggestion_id"]
        doubt = min(_BREVITY / len(_text(record).split()), _MOST_DOUBT)
        sketch = np.packbits(vector > 0).view(np.uint64)
        distances = np.bitwise_count(self._bits ^ sketch[:, None]).sum(axis=0, dtype=np.uint16)
        others = self._current.copy()
        if identifier in self._rows:
            others[self._rows[identifier]] = False
        found = {}
        for pool, members in (("rejected", self._rejected), ("open", ~self._rejected)):
            rows = np.flatnonzero(members & others)
            if not len(rows):
                continue
            rough = _COSINE_BY_DISTANCE[distances[rows]]
            # One project's items all resemble each other somewhat, and that is no evidence.
            usual = rough.sum() - rough.max() + _USUAL_LIKENESS * _IMAGINED_ITEMS
            usual /= len(rows) - 1 + _IMAGINED_ITEMS
            enough = min(usual + _ENOUGH[pool].among(len(rows)) + doubt, _SURELY)
            count = min(_SHORTLIST, int((rough >= enough - _SKETCH_ERROR).sum()))
            near = rows[np.argpartition(-rough, count - 1)[:count]] if count else ()
            for other, data in store.vectors.of([self._ids[n] for n in near]).items():
                if (score := float(vector @ _decoded(data))) >= enough and other != identifier:
                    found[other] = score
        return found


_SKETCHES: WeakKeyDictionary[Store, _Sketches] = WeakKeyDictionary()
