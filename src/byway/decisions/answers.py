"""What a person or a model supplies at each step.

These definitions drive validation, the worksheet's comments and the terminal's prompts.
"""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

Dimension = Literal["scale", "resources", "complexity", "accuracy", "operational", "fit"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
COVERS: dict[Dimension, str] = {
    "scale": "how much data and traffic, and how fast they grow",
    "resources": "ceilings on machines and infrastructure",
    "complexity": "what the team can build and keep running",
    "accuracy": "how much error is tolerable",
    "operational": "latency, availability and how often things are rebuilt",
    "fit": "the language, stack and tools already in use",
}
UNKNOWN = "unknown"
GENERAL_KNOWLEDGE = "general knowledge"
BOTH = "both"

Weight = Annotated[int, Meta(ge=1, le=3)]
Mark = Annotated[int, Meta(ge=1, le=5)]
HIGH_MARKS = (4, 5)
DISQUALIFYING = 1


def says(description: str, *, when: tuple[str, tuple[object, ...]] | None = None) -> Meta:
    """Describe a field. With `when`, it applies only if that earlier field has such a value."""
    return Meta(description=description, extra={"when": when})


class DependencyChoice(Struct):
    choice: Annotated[
        Literal["proceed", "switch", "cancel"],
        says("go on regardless, decide the first dependency instead, or stop"),
    ]


class ScopeChoice(Struct):
    choice: Annotated[Literal["widen", "keep"], says("take these in, or keep the narrow scope")]
    addition: Annotated[str, says("what to add to the problem", when=("choice", ("widen",)))] = ""
    reason: Annotated[str, says("why they stay out", when=("choice", ("keep",)))] = ""


class Constraint(Struct):
    text: Annotated[str, says(f"the constraint, or '{UNKNOWN}', or why it is irrelevant")]
    weight: Annotated[
        int, Meta(ge=0, le=3), says("3 matters most; 0 is irrelevant, and is not scored")
    ]
    why: Annotated[str, says("why this weight")] = ""

    @property
    def known(self) -> bool:
        return self.text.casefold().strip(" .") not in {UNKNOWN, "not specified", "tbd", "?"}


class Profile(Struct, omit_defaults=True):  # a default must not change a dossier's digest
    dimensions: dict[Dimension, Constraint]
    binding: Annotated[
        list[Dimension],
        says("the two or three dimensions that rule out the most"),
        Meta(min_length=2, max_length=3),
    ]
    on_gaps: Annotated[
        Literal["research", "continue"] | None,
        says("what to do, without asking again, wherever research is missing"),
    ] = None


class Implied(Struct):
    dimension: Dimension
    source: Annotated[str, says("the checked file that implies it")]
    constraint: Annotated[str, says("what it implies")]
    outcome: Annotated[Literal["added", "declined"], says("whether it joins the constraints")]


class ConstraintCheck(Struct):
    checked: Annotated[list[str], says("the files that you read, from the project's root")] = []
    implied: Annotated[list[Implied], says("constraints that nobody had stated")] = []
    complete: Annotated[list[Dimension], says("every dimension where you found nothing more")] = []


class Subject(Struct):
    name: Annotated[str, says("what to research")]
    place: Annotated[str, says("topic/category in the knowledge base")]
    why: Annotated[str, says("the gap that it fills")]


class ResearchChoice(Struct):
    choice: Annotated[
        Literal["research", "continue", "defer"],
        says("research first, go on with what is known, or park the decision"),
    ]
    subjects: Annotated[
        list[Subject], says("what to find out", when=("choice", ("research",))), Meta(min_length=1)
    ] = []
    until: Annotated[str, says("when to take it up again", when=("choice", ("defer",)))] = ""


class ResearchReport(Struct):
    abandoned: Annotated[list[str], says("subjects that will not be filed")] = []


class Candidate(Struct):
    name: Annotated[str, says("the approach"), Meta(max_length=120)]
    source: Annotated[str, says("its file in .kb/, if it has one")] = ""


Candidates = Annotated[list[Candidate], says("in any order"), Meta(min_length=2, max_length=40)]


class LoadChoice(Struct):
    choice: Annotated[Literal["more", "proceed"], says("load the next batch, or score these")]


class Score(Struct):
    score: Annotated[Mark, says("5 made for it, 3 real trade-offs, 1 disqualifies")]
    evidence: Annotated[str, says(f"file#heading, file#L12, or '{GENERAL_KNOWLEDGE}'")]
    note: Annotated[str, says("the reason for that score")]
    would_be_2_if: Annotated[str, says("what would drag it to 2", when=("score", HIGH_MARKS))] = ""


Scores = dict[str, dict[Dimension, Score]]


class Composite(Struct):
    components: Annotated[list[str], says("two candidates"), Meta(min_length=2, max_length=2)]
    boundary: Annotated[str, says("the rule that sends work to one or the other")]
    integration_cost: Annotated[str, says("what joining them takes")]
    handled_by: Annotated[
        dict[Dimension, str], says(f"a component's name, or '{BOTH}' for the lower score")
    ]

    @property
    def name(self) -> str:
        return " + ".join(self.components)


Composites = Annotated[list[Composite], says("leave it blank to skip"), Meta(max_length=8)]


class Challenge(Struct):
    evidence_for: Annotated[str, says("what supports the score")]
    evidence_against: Annotated[str, says("the best reason to doubt it")]
    verdict: Literal["holds", "weakened"]
    new_score: Annotated[Mark | None, says("the lower score", when=("verdict", ("weakened",)))] = (
        None
    )


class CounterArgument(Struct):
    scenario: Annotated[str, says("when the runner-up would be the right choice")]
    likelihood: Annotated[str, says("how likely that is under these constraints, and why")]


class Assumption(Struct):
    assumption: Annotated[str, says("the belief that would do most harm if false")]
    if_wrong: Annotated[str, says("what breaks then")]


class MissingCandidates(Struct):
    search_terms: Annotated[str, says("what you searched for, or would")]
    names: Annotated[list[str], says("approaches that nobody scored")] = []


class Falsification(Struct):
    challenged_scores: Annotated[dict[str, Challenge], says("each 4 or 5 of the leader")]
    strongest_counter_argument: CounterArgument
    most_dangerous_assumption: Assumption
    missing_candidates: MissingCandidates


class Unsolved(Struct):
    concern: Annotated[str, says("what stays open; it becomes a deferred decision")]
    reason: Annotated[str, says("why it is left out")] = ""


class Reflection(Struct):
    weakest_constraint: Annotated[str, says("which constraint is vaguest, and why that will do")]
    thinnest_evidence: Annotated[str, says("why the least supported score will do")]
    least_useful_candidate: Annotated[str, says("why the lowest was worth scoring")]
    likeliest_revision: Annotated[str, says("which condition will be met first, and about when")]


class Defence(Struct):
    summary: Annotated[str, says("what to build, in one line"), Meta(max_length=300)]
    why: Annotated[str, says("how it meets the binding constraints, and what it gives up")]
    why_not: Annotated[dict[str, str], says("the constraint that each other candidate fails")]
    assumptions: Annotated[list[str], says("what has to stay true"), Meta(min_length=1)]
    revise_if: Annotated[list[str], says("events that reopen the decision"), Meta(min_length=1)]
    reflection: Reflection
    does_not_solve: Annotated[list[Unsolved], says("what the decision leaves open")] = []
    guidance: Annotated[list[str], says("parameters and pitfalls for whoever builds it")] = []
    files: Annotated[list[str], says("files or folders that the decision constrains")] = []


class Rescore(Struct):
    candidate: Annotated[str, says("whose score changes")]
    dimension: Dimension
    to: Score


_ANSWERED = ("kind", ("question", "challenge", "information"))
_RESCORED = ("kind", ("challenge", "information"))
_INFORMATION = ("kind", ("information",))
_TANGENT = ("kind", ("tangent",))


class Move(Struct):
    """One turn of the deliberation."""

    kind: Literal["question", "challenge", "information", "reweight", "tangent"]
    words: Annotated[str, says("the point or the reason, in the person's own words")]
    response: Annotated[str, says("the reply, with its source", when=_ANSWERED)] = ""
    dimension: Annotated[Dimension | None, says("the one that it affects", when=_INFORMATION)] = (
        None
    )
    constraint: Annotated[str, says("that constraint, restated in full", when=_INFORMATION)] = ""
    weights: Annotated[
        dict[str, Weight], says("new weights by dimension", when=("kind", ("reweight",)))
    ] = field(default_factory=dict)
    topic: Annotated[str, says("the subject to set aside", when=_TANGENT)] = ""
    disposition: Annotated[
        Literal["deferred", "closed"] | None, says("for later, or for good", when=_TANGENT)
    ] = None
    until: Annotated[str, says("when to take it up", when=("disposition", ("deferred",)))] = ""
    rescore: Annotated[list[Rescore], says("scores that change, if any", when=_RESCORED)] = []
