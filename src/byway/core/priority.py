"""The priority formula: confidence × weight × urgency × risk ÷ effort."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from byway.core import items
from byway.core.clock import HOUR, parse_time

if TYPE_CHECKING:
    from byway.core.record import Priority, Suggestion

WEIGHTS = {
    "critical-fix": 1.5,
    "security": 1.4,
    "quick-win": 1.2,
    "architecture": 1.1,
    "next-step": 1.0,
    "feature": 1.0,
    "testing": 0.9,
    "performance": 0.9,
    "optimization": 0.8,
    "accessibility": 0.8,
    "refactor": 0.7,
    "dependency-update": 0.7,
    "documentation": 0.6,
    "cleanup": 0.5,
    "learning": 0.4,
}
EFFORT = {"trivial": 1.0, "simple": 1.2, "moderate": 1.5, "complex": 2.0, "very-complex": 3.0}
RISK = {"low": 1.0, "medium": 1.1, "high": 1.3, "critical": 1.5}
THRESHOLDS = {"P0": 1.2, "P1": 0.8, "P2": 0.5}
#: However hard they are to fix, these are at least P1.
SERIOUS = ("security", "critical-fix")
TOP_URGENCY = 1.5
SECONDS_PER_URGENCY = HOUR / 0.02
_DECIMALS = 6


class Factors(NamedTuple):
    confidence: float
    weight: float
    risk: float
    effort: float

    @property
    def fresh_score(self) -> float:
        # Rounded, or 0.8 × 1.5 could fall on the wrong side of a threshold.
        product = self.confidence * self.weight * TOP_URGENCY * self.risk / self.effort
        return round(product, _DECIMALS)


def factors(record: "Suggestion", weights: Mapping[str, float] = WEIGHTS) -> Factors:
    return Factors(
        confidence=record["impact"].get("confidence", 0.5),
        weight=weights[record["type"]],
        risk=RISK[record["impact"].get("risk_level", "medium")],
        effort=EFFORT[record["effort"].get("complexity", "moderate")],
    )


def urgency(age_seconds: float) -> float:
    return min(TOP_URGENCY, max(1.0, TOP_URGENCY - age_seconds / SECONDS_PER_URGENCY))


def base(record: "Suggestion") -> float:
    """The score without urgency. It never changes with time, so the store can index it."""
    return record["metadata"].get("priority_score", 0.0) / TOP_URGENCY


def score(record: "Suggestion", now: float) -> float:
    return round(base(record) * urgency(now - parse_time(record["created_at"])), _DECIMALS)


def level(record: "Suggestion", thresholds: Mapping[str, float] = THRESHOLDS) -> "Priority":
    """The level that a freshly filed item earns."""
    earned = level_by_score(record, thresholds)
    return "P1" if earned > "P1" and has_floor(record) else earned


def has_floor(record: "Suggestion") -> bool:
    return items.is_question(record) or record["type"] in SERIOUS


def level_by_score(record: "Suggestion", thresholds: Mapping[str, float]) -> "Priority":
    fresh = record["metadata"].get("priority_score", 0.0)
    if fresh >= thresholds["P0"]:
        return "P0"
    if fresh >= thresholds["P1"]:
        return "P1"
    return "P2" if fresh >= thresholds["P2"] else "P3"


def factors_as_filed(record: "Suggestion") -> Factors:
    """The factors behind the stored score, whose weight may since have been tuned."""
    now = factors(record)
    others = now.confidence * now.risk / now.effort
    return now._replace(weight=round(base(record) / others, 3)) if others else now
