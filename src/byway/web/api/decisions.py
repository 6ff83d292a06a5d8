"""An architecture decision that is under way: trying weights, keeping them, and confirming."""

from dataclasses import replace
from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from byway.core.errors import Refused
from byway.decisions import confirmation, engine, sensitivity
from byway.decisions.answers import Dimension, Weight
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()
Digest = Annotated[str, Meta(min_length=1)]


class TrialWeights(Struct):
    scale: Weight | None = None
    resources: Weight | None = None
    complexity: Weight | None = None
    accuracy: Weight | None = None
    operational: Weight | None = None
    fit: Weight | None = None


class RankedCandidate(TypedDict):
    name: str
    total: int
    disqualified: bool


class CandidateRanking(TypedDict):
    candidates: list[RankedCandidate]
    best_possible: int
    flips: list[str]


class Reweighting(Struct, forbid_unknown_fields=True):
    weights: dict[Dimension, Weight]
    expect: Digest


class NextDecisionStep(TypedDict):
    step: str


class DecisionConsent(Struct, forbid_unknown_fields=True):
    """`expect` is the digest of the summary that was shown."""

    expect: Digest
    override: str = ""
    reason: str = ""


@routes.get("/api/decisions/{slug}/ranking", needs_checkout=True)
def ranking(call: Call, slug: str, query: TrialWeights) -> CandidateRanking:
    """Rank a decision's candidates under trial weights. Nothing is saved."""
    matrix = engine.resume(call.desk, slug).dossier.matrix()
    if not matrix.singles:
        raise Refused("No candidate is scored yet.", "`byway decide` says what is needed next.")
    matrix = replace(
        matrix, weights={d: getattr(query, d) or matrix.weights[d] for d in matrix.weights}
    )
    return {
        "candidates": [
            {"name": row.name, "total": row.total, "disqualified": bool(row.disqualified_on)}
            for row in matrix.ranking
        ],
        "best_possible": matrix.best_possible,
        "flips": sensitivity.describe(matrix),
    }


@routes.post("/api/decisions/{slug}/weights", needs_checkout=True)
def reweight(call: Call, slug: str, body: Reweighting) -> NextDecisionStep:
    """Change a decision's weights. A new leader has to be falsified and defended."""
    move = {"kind": "reweight", "words": "Set on the web page.", "weights": body.weights}
    case = engine.answer(call.desk, slug, {"deliberation": move}, expect=body.expect)
    return {"step": engine.step_name(case)}


@routes.post("/api/decisions/{slug}/confirm", needs_checkout=True)
def confirm(call: Call, slug: str, body: DecisionConsent) -> confirmation.Confirmed:
    """Confirm a decision's recommendation, or override it with a reason. Only the user may."""
    return confirmation.confirm(
        call.desk, slug, override=body.override, reason=body.reason, expect=body.expect
    )
