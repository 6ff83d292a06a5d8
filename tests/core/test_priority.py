import pytest

from byway.core import priority
from byway.core.clock import HOUR, parse_when
from byway.core.errors import InvalidInput


@pytest.mark.parametrize(
    ("kind", "confidence", "risk", "complexity", "score", "level"),
    [
        ("critical-fix", 0.95, "critical", "simple", 2.672, "P0"),
        ("optimization", 0.85, "low", "simple", 0.850, "P1"),
        ("architecture", 0.7, "medium", "complex", 0.635, "P2"),
        ("feature", 0.8, "low", "trivial", 1.2, "P0"),
        ("feature", 0.8, "low", "moderate", 0.8, "P1"),
        ("learning", 0.3, "low", "very-complex", 0.06, "P3"),
    ],
)
def test_score_and_level(cli, kind, confidence, risk, complexity, score, level):
    impact = {"confidence": confidence, "risk_level": risk}
    filed = cli.add(type=kind, impact=impact, effort={"complexity": complexity})
    assert (filed["score"], filed["priority"]) == (pytest.approx(score, abs=1e-3), level)


@pytest.mark.parametrize(("hours", "urgency"), [(-5, 1.5), (0, 1.5), (10, 1.3), (25, 1), (900, 1)])
def test_urgency_decays_within_bounds(hours, urgency):
    assert priority.urgency(hours * HOUR) == pytest.approx(urgency)


def test_a_question_is_at_least_p1(cli):
    filed = cli.add(type="learning", action={"type": "clarification"}, impact={"confidence": 0.1})
    assert filed["priority"] == "P1"


def test_weights_are_tunable_and_cleanup_rescores_without_moving_the_level(cli, repo):
    before = cli.add("Filed before tuning", type="cleanup")
    repo.write("byway.toml", "[priority.weights]\ncleanup = 2.5\n")
    assert cli.add("Filed after tuning", type="cleanup")["priority"] == "P0"
    assert cli("cleanup", "--json").json["rescored"] == 1
    after = cli.show(before["suggestion_id"])
    assert after["score"] == pytest.approx(before["score"] * 5, rel=1e-3)
    assert after["priority"] == "P3"


@pytest.mark.parametrize(("text", "seconds"), [("3d", 259200), ("90 min", 5400), ("1W", 604800)])
def test_spans(text, seconds):
    assert parse_when(text, 1000) == 1000 + seconds


@pytest.mark.parametrize("text", ["", "soon", "-3d", "2031-02-30", "9" * 400 + "d"])
def test_unreadable_times(text):
    with pytest.raises(InvalidInput, match="3d"):
        parse_when(text, 1000)
