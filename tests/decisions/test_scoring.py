"""The gates from scoring to the defence."""

import pytest

from byway.core.errors import Refused
from byway.decisions import confirmation
from byway.decisions.answers import DIMENSIONS
from tests.decisions import sample
from tests.decisions.sample import CONTINUE, MARKS, SLUG


def earlier_decision(repo, slug, marks):
    tables = "".join(
        f"## Candidate: {name}\n**KB source:** `{sample.source(name)}`\n\n"
        f"| Constraint | Weight | Score |\n|-|-|-|\n| Scale | 1 | {mark} |\n\n"
        for name, mark in marks.items()
    )
    sample.write_record(repo, slug, "confirmed", date="2020-01-01")
    repo.write(f".decisions/{slug}/evaluation.md", tables)


def test_earlier_decisions_order_the_reading_and_are_never_evidence(driver, repo):
    names = [f"P{number}" for number in range(10)]
    sample.stock(driver.desk, names)
    earlier_decision(repo, "first", {"P9": 5, "P0": 1, "P1": 2})
    earlier_decision(repo, "second", {"P0": 2})
    need = driver.reach("load-order", candidates=[{"name": n, "source": n.lower()} for n in names])
    assert need.facts["Loaded"][:2] == ["P9: 5 on scale in first", "P1: 2 on scale in first"]
    assert need.facts["Waiting"] == ["P8: not scored before", "P0: 1 on scale in first"]
    need = driver.answer("load-order", {"choice": "proceed"})
    assert "first (2020-01-01) predates 10 newer entries" in str(need.facts)
    row = {"P9": MARKS["LRU"]}
    borrowed = sample.scores(row, ".decisions/first/evaluation.md#candidate-p9")
    assert "never evidence" in driver.faults("scores", borrowed)
    quoted = sample.scores(row)
    quoted["P9"]["scale"]["note"] = "It scored 5 in a previous ADR."
    assert "never evidence" in driver.faults("scores", quoted)
    assert "'P0' is not one of" in driver.faults("scores", sample.scores({"P0": MARKS["LRU"]}))


def test_more_candidates_can_be_loaded(driver):
    driver.reach("unresearched", candidates=[{"name": f"P{number}"} for number in range(10)])
    driver.answer("unresearched", CONTINUE)
    assert driver.answer("load-order", {"choice": "more"}).worksheet.count("  scale:") == 10


def test_bad_scores_are_refused(driver):
    driver.reach("scores")
    for change, complaint in [
        ({"evidence": ".kb/systems/caching/none.md#summary"}, "no readable file"),
        ({"evidence": "#tradeofs"}, "no heading #tradeofs. Did you mean tradeoffs?"),
        ({"evidence": sample.source("LRU")}, "must be file#heading"),
        ({"evidence": "README.md#L9"}, "README.md has 1 lines"),
        ({"evidence": "../outside.md#top"}, "not inside the project"),
        ({"evidence": "general knowledge"}, "this candidate has an entry"),
        ({"would_be_2_if": " "}, "would_be_2_if: is missing"),
        ({"score": 6}, "between 1 and 5"),
        ({"weighted": 15}, "is computed, never supplied"),
    ]:
        answer = sample.scores()
        answer["LRU"]["scale"] |= change
        assert complaint in driver.faults("scores", answer)
    answer = sample.scores()
    answer["LRU"]["Total"] = 60
    del answer["LFU"]["fit"]
    message = driver.faults("scores", answer)
    assert "LRU.total: is computed" in message and "LFU.fit: is missing" in message
    assert driver.case.dossier.scores == {}


def test_every_candidate_has_to_be_scored(driver):
    driver.reach("scores")
    need = driver.answer("scores", sample.scores({"LRU": MARKS["LRU"]}))
    assert need.step == "scores" and "LRU" not in need.worksheet
    assert "Recommendation" not in driver.read("evaluation.md")


def test_a_one_disqualifies_the_highest_total(driver):
    marks = {**MARKS, "LRU": (5, 5, 5, 1, 5, 5), "LFU": (4, 4, 3, 4, 3, 4)}
    need = driver.reach("falsification", scores=sample.scores(marks), **{"thin-coverage": CONTINUE})
    assert need.facts["Leader and runner-up"] == ["LFU, then FIFO"]


def test_nothing_is_recommended_when_all_are_disqualified(driver):
    driver.reach("thin-coverage", scores=sample.scores(dict.fromkeys(MARKS, (1, 3, 3, 3, 3, 3))))
    assert "Every candidate scores 1" in driver.answer("thin-coverage", CONTINUE).instruction
    with pytest.raises(Refused, match="is still open"):
        confirmation.confirm(driver.desk, SLUG)


def test_a_composite_needs_a_boundary_and_takes_its_components_scores(driver):
    marks = {"LRU": (5, 3, 3, 3, 3, 2), "LFU": (2, 3, 4, 3, 3, 5), "FIFO": (3,) * 6}
    driver.reach("composites", scores=sample.scores(marks))
    handlers = {**dict.fromkeys(DIMENSIONS, "both"), "scale": "LRU", "fit": "lfu"}
    pair = {"components": ["LRU", "LFU"], "integration_cost": "A router.", "handled_by": handlers}
    assert "boundary: is missing" in driver.faults("composites", [pair])
    pair["boundary"] = "LRU for zoom levels above 12."
    idle = {**pair, "handled_by": dict.fromkeys(DIMENSIONS, "LRU")}
    assert "must share the work" in driver.faults("composites", [idle])
    driver.answer("composites", [pair])
    leader = driver.case.leader
    assert (leader.name, tuple(leader.marks.values())) == ("LRU + LFU", (5, 3, 3, 3, 3, 5))
    driver.reach(
        "deliberation",
        falsification=sample.falsification((5, 3, 3, 3, 3, 5), scale=4),
        defence=sample.defence(MARKS),
        **{"thin-coverage": CONTINUE},
    )
    assert driver.case.dossier.scores["LRU"]["scale"].score == 4
    confirmation.confirm(driver.desk, SLUG)
    assert "LRU for zoom levels above 12." in driver.read("adr.md")


def test_falsification_needs_all_four_sections_and_every_high_score(driver):
    driver.reach("falsification")
    for section in sample.falsification():
        answer = sample.falsification()
        del answer[section]
        assert f"falsification.{section}: is missing" in driver.faults("falsification", answer)
    answer = sample.falsification(scale=5)
    del answer["challenged_scores"]["fit"]
    message = driver.faults("falsification", answer)
    assert "fit: a score of 5 must be challenged" in message and "lower than 5" in message


def test_a_weakened_score_reranks_and_the_new_leader_is_falsified_too(driver):
    driver.reach("falsification")
    need = driver.answer("falsification", sample.falsification(scale=2, fit=2))
    assert need.step == "falsification" and "LFU now leads" in need.notes[0]
    assert "[REVISED]" in driver.read("evaluation.md")
    with pytest.raises(Refused, match="`falsification` comes first"):
        driver.answer("defence", sample.defence(["LRU", "FIFO"]))


def test_restoring_a_weakened_score_invites_another_falsification(driver):
    driver.reach("defence", falsification=sample.falsification(scale=4))
    assert driver.answer("scores", sample.scores(), amend=True).step == "falsification"


def test_candidates_named_as_missing_are_offered_for_research(driver):
    driver.reach("missing-candidates", falsification=sample.falsification(missing=["ARC"]))
    need = driver.reach("deliberation", **{"missing-candidates": CONTINUE})
    assert need.facts["Confidence: Medium"] == ["Not scored: ARC."]


def test_the_defence_has_to_answer_every_rival(driver):
    driver.reach("defence")
    assert "why_not.FIFO: is missing" in driver.faults("defence", sample.defence(["LFU"]))
