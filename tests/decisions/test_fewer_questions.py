"""Dimensions that are irrelevant, and asking the person everything at once."""

import pytest

from byway.core.errors import InvalidInput
from byway.decisions import audit, confirmation, engine, worksheet
from tests.decisions import sample
from tests.decisions.sample import PROBLEM, SLUG

REASON = "A cache never changes an answer."


def constraints(reason=REASON, dimension="accuracy"):
    given = sample.constraints()
    given["dimensions"][dimension] = {"text": reason, "weight": 0}
    return given


def without_accuracy():
    scores, falsification = sample.scores(), sample.falsification()
    for table in (*scores.values(), falsification["challenged_scores"]):
        del table["accuracy"]
    return {"constraints": constraints(), "scores": scores, "falsification": falsification}


def test_an_irrelevant_dimension_needs_a_reason_and_cannot_bind(driver):
    driver.reach("constraints")
    for reason in ("unknown", "N/A", "Irrelevant."):
        assert "say why it is irrelevant" in driver.faults("constraints", constraints(reason))
    assert "cannot bind" in driver.faults("constraints", constraints(dimension="fit"))


def test_it_needs_no_scores_and_the_record_says_why(driver, desk, repo):
    assert "accuracy" not in driver.reach("scores", **without_accuracy()).worksheet
    need = driver.reach("deliberation", **without_accuracy())
    assert need.facts["Scores"][0].startswith("LRU: 52 of 55 ")
    assert f"accuracy (irrelevant): {REASON}" in need.facts["Constraints"]
    move = {"kind": "reweight", "words": "More.", "weights": {"accuracy": 2}}
    assert "'accuracy' is not one of" in driver.faults("deliberation", move)
    confirmation.confirm(desk, SLUG)
    assert all(REASON in driver.read(f"{n}.md") for n in ("adr", "constraints", "evaluation"))
    assert audit.check(repo.root) == audit.Report(2, 21, [])


def test_amending_drops_its_scores_or_asks_for_them(driver):
    driver.reach("deliberation")
    assert driver.answer("constraints", constraints(), amend=True).step == "deliberation"
    assert driver.case.leader.total == 52
    need = driver.answer("constraints", sample.constraints(), amend=True)
    sheet = worksheet.parse(need.worksheet, "")["scores"]["LRU"]
    assert (need.step, sheet["scale"]["score"], sheet["accuracy"]["score"]) == ("scores", "5", "")
    assert driver.answer("scores", sample.scores()).step == "deliberation"


def test_the_opening_questions_come_in_one_worksheet(driver, desk, repo):
    sample.write_record(repo, "tile-cache-size", "confirmed")
    need = engine.need(engine.start(desk, PROBLEM))
    sheet = worksheet.parse(need.worksheet, "")
    assert list(sheet) == ["scope", "constraints", "constraint-check"]
    assert {"Cross-references", "Dimensions", "For `on_gaps`"} <= need.facts.keys()
    with pytest.raises(InvalidInput, match="`scope` was not taken"):
        engine.answer(desk, SLUG, sheet)
    sheet |= {"scope": {"choice": "keep", "reason": "Apart."}, "constraints": sample.constraints()}
    assert engine.step_name(engine.answer(desk, SLUG, sheet)) == "constraint-check"


@pytest.mark.parametrize("on_gaps", ["continue", "research"])
def test_one_answer_serves_for_every_later_gap(desk, on_gaps):
    driver, marks = sample.Driver(desk), {"LRU": sample.MARKS["LRU"], "LFU": sample.MARKS["LFU"]}
    answers = {
        "constraints": {**sample.constraints(), "on_gaps": on_gaps},
        "constraint-check": {"complete": list(sample.constraints()["dimensions"])},
        "candidates": [{"name": name} for name in marks],
        "scores": sample.scores(marks, "general knowledge"),
        "falsification": sample.falsification(missing=["ARC"]),
        "defence": sample.defence(["LFU"]),
    }
    if on_gaps == "research":
        assert (
            "without asking" in driver.reach("coverage", **answers).facts["The person has said"][0]
        )
        return
    doubts = " ".join(driver.reach("deliberation", **answers).facts["Confidence: Low"])
    assert "Not scored: ARC" in doubts and "Coverage is thin" in doubts
    assert driver.read("log.md").count("**Event:** research-declined") == 3
