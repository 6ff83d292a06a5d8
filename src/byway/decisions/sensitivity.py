"""The smallest change of weights, or of scores, that puts another candidate ahead."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from operator import mul, sub

from byway.decisions.answers import Dimension
from byway.decisions.matrix import Matrix, Row

# Four points take any score down to 1, which disqualifies, so no flip needs more unless the
# rival has to be brought back into the running too.
MOST_POINTS = 4

Nudge = tuple[str, Dimension, int]


@dataclass(frozen=True)
class Change:
    """One number that moves. `candidate` is empty for a weight."""

    candidate: str
    dimension: Dimension
    before: int
    after: int

    def __str__(self) -> str:
        what = f"{self.candidate} on" if self.candidate else "the weight of"
        return f"{what} {self.dimension} goes from {self.before} to {self.after}"


@dataclass(frozen=True)
class Flip:
    """Changes that together give another winner."""

    changes: list[Change]
    winner: str

    def __str__(self) -> str:
        return f"{self.winner} wins if {' and '.join(map(str, self.changes))}."


def by_weights(matrix: Matrix) -> Flip | None:
    """The nearest of all weightings under which a rival overtakes the leader."""
    running = [row for row in matrix.ranking if not row.disqualified_on]
    gaps = [[row.marks[d] - running[0].marks[d] for d in matrix.weights] for row in running[1:]]
    gaps = [gap for gap in gaps if max(gap) > 0]
    weightings = product((1, 2, 3), repeat=len(matrix.weights))
    flipping = (w for w in weightings if gaps and any(sum(map(mul, w, gap)) > 0 for gap in gaps))
    now = [matrix.weights[name] for name in matrix.weights]
    nearest = min(flipping, key=lambda w: sum(map(abs, map(sub, w, now))), default=None)
    if nearest is None:
        return None
    weights = dict(zip(matrix.weights, nearest, strict=True))
    moved = [name for name in matrix.weights if weights[name] != matrix.weights[name]]
    changes = [Change("", name, matrix.weights[name], weights[name]) for name in moved]
    return Flip(changes, _usurper(matrix, replace(matrix, weights=weights)))


def by_scores(matrix: Matrix) -> Flip | None:
    """Tries one point, then two and so on, among the scores that separate leader and rival."""
    leader = matrix.leader
    if leader is None:
        return None
    for points in range(1, MOST_POINTS + 1):
        for rival in (row for row in matrix.ranking[1:] if len(row.disqualified_on) <= points):
            duel = _duel(matrix, leader, rival)
            for nudges in combinations_with_replacement(_nudges(duel, leader, rival), points):
                trial = _nudged(duel, nudges)
                if trial is None or not _usurper(duel, trial):
                    continue
                changed = replace(matrix, singles={**matrix.singles, **trial.singles})
                if winner := _usurper(matrix, changed):
                    return Flip(list(_differences(duel, trial)), winner)
    return None


def describe(matrix: Matrix) -> list[str]:
    """Both flips, in words."""
    return [
        str(by_weights(matrix) or "No weighting puts another candidate ahead."),
        str(by_scores(matrix) or f"No change of up to {MOST_POINTS} score points does."),
    ]


def _usurper(before: Matrix, after: Matrix) -> str:
    """Who beats the old leader outright. Winning a tie-break is not a flip."""
    old, new = before.leader, after.leader
    if old is None or new is None or new.name == old.name:
        return ""
    fallen = next(row for row in after.ranking if row.name == old.name)
    return new.name if fallen.disqualified_on or new.total > fallen.total else ""


def _duel(matrix: Matrix, leader: Row, rival: Row) -> Matrix:
    """The matrix cut down to two candidates and their components, which keeps the search quick."""
    composites = [each for each in matrix.composites if each.name in (leader.name, rival.name)]
    names = {leader.name, rival.name, *(name for each in composites for name in each.components)}
    singles = {name: marks for name, marks in matrix.singles.items() if name in names}
    return Matrix(matrix.weights, singles, composites)


def _nudges(matrix: Matrix, leader: Row, rival: Row) -> list[Nudge]:
    return [
        (owner, dimension, step)
        for row, step in ((leader, -1), (rival, 1))
        for dimension in matrix.weights
        for owner in matrix.owners(row.name, dimension)
    ]


def _nudged(matrix: Matrix, nudges: tuple[Nudge, ...]) -> Matrix | None:
    singles = {name: dict(marks) for name, marks in matrix.singles.items()}
    for name, dimension, step in nudges:
        singles[name][dimension] += step
        if not 1 <= singles[name][dimension] <= 5:
            return None
    return replace(matrix, singles=singles)


def _differences(before: Matrix, after: Matrix) -> Iterator[Change]:
    for name, marks in before.singles.items():
        for dimension in marks:
            if marks[dimension] != after.singles[name][dimension]:
                yield Change(name, dimension, marks[dimension], after.singles[name][dimension])
