"""The procedure. The next step is always the first of these that is still needed."""

from typing import Any

from byway.decisions.case import Case
from byway.decisions.steps import (
    candidates,
    deliberation,
    falsification,
    framing,
    research,
    scoring,
)
from byway.decisions.steps.step import Step

# None of these waits for another's answer, so the person can be asked them all at once.
OPENING: list[Step[Any]] = [
    framing.Dependencies(),
    framing.Scope(),
    framing.Constraints(),
    framing.ConstraintFalsification(),
]
COVERAGE = research.Coverage()
STEPS: list[Step[Any]] = [
    *OPENING,
    research.Research(),
    COVERAGE,
    candidates.Listing(),
    research.Unresearched(),
    candidates.LoadOrder(),
    scoring.Scoring(),
    scoring.Combining(),
    research.ThinCoverage(),
    candidates.AllDisqualified(),
    falsification.Falsifying(),
    research.Overlooked(),
    deliberation.Defending(),
    deliberation.Deliberating(),
]
LAST = STEPS[-1]
AMENDABLE = {step.name: step for step in STEPS if step.amendable}


def next_step(case: Case) -> Step[Any]:
    return next(step for step in STEPS if step.needed(case))
