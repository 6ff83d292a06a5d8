"""The arithmetic: totals, ranking, composites and the signs of thin coverage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from byway.decisions.answers import BOTH, DISQUALIFYING, Composite, Dimension

Marks = Mapping[Dimension, int]

STRONG = 4
ACCEPTABLE = 3
ENOUGH_VIABLE = 3
NARROW_LEAD = 0.05  # of the highest possible total


@dataclass(frozen=True)
class Row:
    """One candidate's standing."""

    name: str
    marks: Marks
    total: int
    disqualified_on: list[Dimension]


@dataclass(frozen=True)
class Matrix:
    """Weights and scores on the relevant dimensions. A composite takes its components' scores."""

    weights: Marks
    singles: Mapping[str, Marks]
    composites: Sequence[Composite] = ()

    @cached_property
    def ranking(self) -> list[Row]:
        """Best first, the disqualified last. Ties go to the higher lowest score, then by name."""
        marks = dict(self.singles)
        for composite in self.composites:
            marks[composite.name] = {
                dimension: min(
                    self.singles[name][dimension] for name in self.owners(composite.name, dimension)
                )
                for dimension in self.weights
            }
        rows = [self._row(name, row) for name, row in marks.items()]
        return sorted(
            rows,
            key=lambda r: (bool(r.disqualified_on), -r.total, -min(r.marks.values()), r.name),
        )

    @property
    def leader(self) -> Row | None:
        """The best candidate; None if all are disqualified."""
        return next((row for row in self.ranking if not row.disqualified_on), None)

    @property
    def best_possible(self) -> int:
        return 5 * sum(self.weights.values())

    @property
    def priorities(self) -> list[Dimension]:
        """The dimensions with the highest weight in use."""
        highest = max(self.weights.values())
        return [name for name in self.weights if self.weights[name] == highest]

    def composite(self, name: str) -> Composite | None:
        return next((each for each in self.composites if each.name == name), None)

    def owners(self, name: str, dimension: Dimension) -> list[str]:
        """The single candidates whose score stands behind this one."""
        composite = self.composite(name)
        if composite is None:
            return [name]
        handler = composite.handled_by[dimension]
        return composite.components if handler == BOTH else [handler]

    def complementary_pairs(self) -> list[tuple[str, str]]:
        """Pairs in which each is strong where the other is not. None if one candidate will do."""
        if any(row.name in self.singles and self._meets_priorities(row) for row in self.ranking):
            return []
        strengths = {
            name: {dimension for dimension, mark in marks.items() if mark >= STRONG}
            for name, marks in self.singles.items()
        }
        return [
            (first, second)
            for first, second in combinations(sorted(strengths), 2)
            if strengths[first] - strengths[second] and strengths[second] - strengths[first]
        ]

    def thin_signals(self) -> list[str]:
        """Reasons to think that a better candidate is missing."""
        signals = []
        if not any(self._meets_priorities(row) for row in self.ranking):
            signals.append(f"No candidate scores 4 or more on all of {', '.join(self.priorities)}.")
        viable = sum(min(row.marks.values()) >= ACCEPTABLE for row in self.ranking)
        if viable < ENOUGH_VIABLE:
            signals.append(f"Candidates that score 3 or more throughout: {viable}, fewer than 3.")
        weak = [d for d in self.weights if all(row.marks[d] < STRONG for row in self.ranking)]
        if weak:
            signals.append(f"No candidate is strong on {', '.join(weak)}.")
        running = [row for row in self.ranking if not row.disqualified_on]
        if len(running) > 1:
            lead = running[0].total - running[1].total
            if lead <= NARROW_LEAD * self.best_possible:
                signals.append(f"The lead is only {lead} of a possible {self.best_possible}.")
        return signals

    def _meets_priorities(self, row: Row) -> bool:
        return not row.disqualified_on and all(row.marks[d] >= STRONG for d in self.priorities)

    def _row(self, name: str, marks: Marks) -> Row:
        total = sum(self.weights[dimension] * marks[dimension] for dimension in self.weights)
        return Row(name, marks, total, [d for d in self.weights if marks[d] == DISQUALIFYING])
