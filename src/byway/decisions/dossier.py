"""An unfinished decision: every answer so far. The next step is derived from it, never stored."""

import re
import shlex
from typing import Literal

import msgspec
from msgspec import Struct

from byway.core.blobs import short_hash
from byway.decisions.answers import (
    BOTH,
    DIMENSIONS,
    Candidate,
    Composite,
    Constraint,
    ConstraintCheck,
    Defence,
    Dimension,
    Falsification,
    Move,
    Profile,
    ScopeChoice,
    Scores,
    Subject,
)
from byway.decisions.matrix import Matrix

RESEARCH_ROUNDS = 3


class Request(Struct):
    """One subject of a research brief, and what became of it."""

    subject: Subject
    path: str
    outcome: Literal["pending", "filed", "abandoned"] = "pending"

    @property
    def location(self) -> str:
        """What `byway kb add` takes, ready for a shell."""
        return shlex.quote(self.path.partition("/")[2].removesuffix(".md"))


class Round(Struct):
    """One commission of research."""

    date: str
    requests: list[Request]
    received: bool = False


class Attack(Struct):
    """A falsification, with the leader and the scores that it was aimed at."""

    candidate: str
    rival: str
    scores: dict[Dimension, int]
    report: Falsification

    def left_at(self, dimension: Dimension) -> int:
        """The score that survived the challenge; 0 if it was not challenged."""
        challenge = self.report.challenged_scores.get(dimension)
        return (challenge.new_score or self.scores[dimension]) if challenge else 0


class Turn(Struct):
    """A move in the deliberation, and what it did."""

    move: Move
    date: str
    actor: str
    effect: str
    tangent_slug: str = ""


class Confirmation(Struct):
    """The person's consent. It is saved before any file is published, so a crash can resume."""

    date: str
    actor: str
    words: str
    chosen: str
    number: int
    version: int
    file: str
    override_reason: str = ""


class Dossier(Struct):
    """Everything said about one problem so far."""

    slug: str
    problem: str
    started: str
    suffix: str = ""  # "-v2" keeps a revision's files apart from those of the standing decision
    keywords: list[str] = []
    waived: list[str] = []  # offers that were declined, by step name
    scope: ScopeChoice | None = None
    profile: Profile | None = None
    check: ConstraintCheck | None = None
    checked_on: str = ""
    rounds: list[Round] = []
    candidates: list[Candidate] = []
    surveyed_after: int = 0  # research rounds that were over when the candidates were listed
    loaded: list[str] = []
    scores: Scores = {}
    composites: list[Composite] = []
    attacks: list[Attack] = []
    defence: Defence | None = None
    defended: str = ""
    first_presented: str = ""
    mark: Literal["", "REVISED", "REWEIGHTED"] = ""
    turns: list[Turn] = []
    confirmation: Confirmation | None = None

    @property
    def statement(self) -> str:
        """The problem, with whatever the scope check added."""
        addition = self.scope.addition if self.scope else ""
        return f"{self.problem} Also in scope: {addition}" if addition else self.problem

    @property
    def constraints(self) -> dict[Dimension, Constraint]:
        """Those that count. See `irrelevant` for the others."""
        stated = self.profile.dimensions if self.profile else {}
        return {name: constraint for name, constraint in stated.items() if constraint.weight}

    @property
    def irrelevant(self) -> dict[Dimension, str]:
        """The dimensions that are not scored, each with the reason."""
        stated = self.profile.dimensions if self.profile else {}
        return {name: each.text for name, each in stated.items() if not each.weight}

    @property
    def on_gaps(self) -> str | None:
        return self.profile.on_gaps if self.profile else None

    @property
    def unknowns(self) -> list[Dimension]:
        return [name for name, constraint in self.constraints.items() if not constraint.known]

    @property
    def may_research(self) -> bool:
        return len(self.rounds) < RESEARCH_ROUNDS

    @property
    def requests(self) -> list[Request]:
        return [request for round_ in self.rounds for request in round_.requests]

    def source_of(self, name: str) -> str:
        return next((each.source for each in self.candidates if each.name == name), "")

    def role_of(self, name: str, chosen: str) -> str:
        """What became of a candidate."""
        composite = self.matrix().composite(chosen)
        if name in (composite.components if composite else [chosen]):
            return "Chosen"
        return "Rejected" if name in self.scores else "Not scored"

    def matrix(self) -> Matrix:
        """The scores as they stand."""
        return Matrix(
            {name: constraint.weight for name, constraint in self.constraints.items()},
            {
                name: {dimension: row[dimension].score for dimension in self.constraints}
                for name, row in self.scores.items()
                if row.keys() >= self.constraints.keys()
            },
            self.composites,
        )

    def attack_on(self, name: str) -> Attack | None:
        """The latest falsification of a candidate."""
        return next((each for each in reversed(self.attacks) if each.candidate == name), None)

    def unscored(self) -> list[str]:
        """Approaches that were listed, or named as missing, and have no scores."""
        named = [name for each in self.attacks for name in each.report.missing_candidates.names]
        scored = {name.casefold() for name in self.scores}
        listed = dict.fromkeys([*(each.name for each in self.candidates), *named])
        return [name for name in listed if name.casefold() not in scored]

    def verify(self) -> None:
        """Raise ValueError if a hand edit or a merge has left the parts at odds."""
        stated = len(self.constraints) + len(self.irrelevant)
        unhandled = any(self.constraints.keys() - each.handled_by for each in self.composites)
        if unhandled or ((self.profile or self.scores) and stated < len(DIMENSIONS)):
            raise ValueError("a dimension is missing")
        if self.profile and not self.constraints.keys() >= {*self.profile.binding}:
            raise ValueError("a binding dimension has no weight")
        named = {
            n for each in self.composites for n in (*each.components, *each.handled_by.values())
        }
        if not named <= {BOTH, *self.matrix().singles}:
            raise ValueError("a composite names a candidate that has no scores")
        file = self.confirmation.file if self.confirmation else "adr.md"
        if not (re.fullmatch(r"(-v\d+)?", self.suffix) and re.fullmatch(r"adr(-v\d+)?\.md", file)):
            raise ValueError("it names a file that Byway would not write")

    def digest(self) -> str:
        """Changes whenever anything that a person would confirm changes."""
        content = msgspec.structs.replace(self, confirmation=None)
        return short_hash(msgspec.json.encode(content, order="sorted"), 12)
