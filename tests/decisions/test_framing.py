"""The gates from stating a problem to listing its candidates."""

import pytest

from byway.core.errors import Refused
from byway.decisions import engine, knowledge_base, opening, stubs
from byway.decisions.answers import DIMENSIONS
from byway.documents.decision_records import read_decision
from tests.decisions import sample
from tests.decisions.sample import CONTINUE, MARKS, PROBLEM, SLUG


def research(name):
    subject = {"name": name, "place": "systems/caching", "why": "It may do better."}
    return {"choice": "research", "subjects": [subject]}


def test_a_recorded_problem_is_a_revision_or_a_new_one(driver):
    stubs.close(driver.desk, PROBLEM, "Too early.")
    with pytest.raises(opening.AlreadyRecorded, match="Too early"):
        engine.start(driver.desk, PROBLEM)
    assert engine.start(driver.desk, PROBLEM, "new").dossier.slug == f"{SLUG}-2"
    assert "It was closed" in engine.start(driver.desk, PROBLEM, "revision").notes[0]


@pytest.mark.parametrize(
    ("choice", "step", "under_way"),
    [
        ("proceed", "constraints", [SLUG]),
        ("switch", "constraints", ["disks"]),
        ("cancel", "stopped", []),
    ],
)
def test_an_open_dependency_is_put_to_the_person(driver, choice, step, under_way):
    stubs.defer(driver.desk, "Disks")
    stubs.defer(driver.desk, PROBLEM, depends_on=["disks"])
    assert engine.need(engine.start(driver.desk, SLUG)).facts["Still open"] == ["disks"]
    with pytest.raises(Refused, match="`dependencies` comes first"):
        driver.answer("constraints", sample.constraints())
    assert driver.answer("dependencies", {"choice": choice}).step == step
    assert [case.dossier.slug for case in engine.under_way(driver.desk)] == under_way


def test_the_scope_check_shows_specs_and_logs_a_narrowed_scope(driver, repo):
    repo.write(
        ".spec/domains/a/b/tiles.md", "## Requirements\nR3g. Cached tiles are never stale.\n"
    )
    repo.write(".spec/domains/_archive/old.md", "R1. The tile cache is small.\n")
    need = driver.reach("scope")
    assert need.facts["Cross-references"] == [
        ".spec/domains/a/b/tiles.md: R3g. Cached tiles are never stale."
    ]
    with pytest.raises(Refused, match="`scope` comes first"):
        driver.answer("constraints", sample.constraints())
    assert "scope.reason: is missing" in driver.faults("scope", {"choice": "keep"})
    driver.answer("scope", {"choice": "keep", "reason": "Freshness is separate."})
    assert "— scope-narrowed" in driver.read("log.md")


def test_a_widened_scope_reaches_the_papers_and_the_survey(driver, repo):
    repo.write(".spec/domains/tiles.md", "R1. Cached tiles are never stale.\n")
    knowledge_base.add(
        driver.desk, "web/http/etags", "# Invalidation by ETag\n\n## summary\nTags.\n"
    )
    need = driver.reach("candidates", scope={"choice": "widen", "addition": "invalidation"})
    assert "Also in scope: invalidation" in driver.read("constraints.md")
    assert 'etags.md: Invalidation by ETag (keyword "invalidation")' in str(need.facts)


def test_all_six_constraints_need_a_weight_from_zero_to_three(driver):
    driver.reach("constraints")
    answer = sample.constraints((4, -1, 2.5, 1, 1, 1))
    del answer["dimensions"]["fit"]
    message = driver.faults("constraints", answer)
    assert message.count("weight: must be") == 3
    assert "dimensions.fit: is missing" in message
    assert "at least one" in driver.faults("constraints", sample.constraints(unknown=DIMENSIONS))


@pytest.mark.parametrize(("unknown", "level"), [(0, "High"), (1, "Medium"), (3, "Low")])
def test_unknowns_lower_the_confidence(driver, unknown, level):
    profile = sample.constraints(unknown=DIMENSIONS[1 : 1 + unknown])
    assert f"Confidence: {level}" in driver.reach("deliberation", constraints=profile).facts


def test_the_constraint_check_needs_real_sources_and_every_dimension(driver):
    driver.reach("constraint-check")
    step, everything = "constraint-check", {"complete": list(DIMENSIONS)}
    assert "at least one of the" in driver.faults(step, everything)
    assert "no readable file" in driver.faults(step, {**everything, "checked": ["made-up.md"]})
    assert "nothing is said about scale" in driver.faults(step, {"checked": ["README.md"]})
    implied = [
        {"dimension": "fit", "source": "README.md", "constraint": text, "outcome": outcome}
        for text, outcome in [("Pure Python", "added"), ("No threads", "declined")]
    ]
    driver.answer(step, {**everything, "checked": ["README.md"], "implied": implied})
    stated, check = driver.read("constraints.md").split("## Constraint Falsification")
    assert "Pure Python" in stated and "No threads" not in stated
    assert "| No threads | [`README.md`](../../README.md) | declined |" in check


def test_without_a_knowledge_base_scores_are_marked_as_general_knowledge(desk):
    driver = sample.Driver(desk)
    bare = {"constraint-check": {"complete": list(DIMENSIONS)}}
    assert driver.reach("coverage", **bare).facts["Gaps"] == ["The knowledge base is empty."]
    with pytest.raises(Refused, match="`coverage` comes first"):
        driver.answer("candidates", [{"name": name} for name in MARKS])
    need = driver.reach(
        "deliberation",
        coverage=CONTINUE,
        candidates=[{"name": name} for name in MARKS],
        scores=sample.scores(evidence="General knowledge"),
    )
    assert need.facts["Confidence: Medium"] == ["18 of 18 scores rest on general knowledge."]
    assert driver.read("evaluation.md").count("(general knowledge)") == 18


def test_a_coverage_gap_can_park_the_decision_and_it_resumes_there(desk):
    driver = sample.Driver(desk)
    driver.reach("coverage", **{"constraint-check": {"complete": list(DIMENSIONS)}})
    assert driver.answer("coverage", {"choice": "defer", "until": "2031-01-20"}).step == "stopped"
    assert 'status: "deferred"' in driver.read("adr.md")
    assert "The knowledge base is empty." in driver.read("adr.md")
    assert engine.step_name(engine.start(desk, SLUG)) == "coverage"


@pytest.mark.parametrize(
    ("status", "outcome", "event"),
    [("deferred", "2031-01-20", "deferred-updated"), ("confirmed", "", "revision-deferred")],
)
def test_parking_again_keeps_the_record_that_is_there(desk, repo, status, outcome, event):
    sample.write_record(repo, SLUG, status)
    driver = sample.Driver(desk)
    driver.reach("coverage", "revision", **{"constraint-check": {"complete": list(DIMENSIONS)}})
    driver.answer("coverage", {"choice": "defer", "until": "2031-01-20"})
    record = read_decision(repo.root, SLUG)
    assert (record.status, record.version, record.outcome) == (status, 1, outcome)
    assert f"— {event}" in driver.read("log.md")


def test_research_must_be_filed_or_abandoned_and_is_followed_by_a_new_survey(driver):
    listed = [*sample.answers()["candidates"], {"name": "ARC"}]
    driver.reach("unresearched", candidates=listed)
    driver.answer("unresearched", research("ARC"))
    assert "`.kb/systems/caching/arc.md`" in driver.read("research-brief.md")
    assert "arc.md is not there yet" in driver.faults("research", {})
    sample.stock(driver.desk, ["ARC"])
    need = driver.answer("research", {})
    assert need.step == "candidates"
    assert "arc.md" in need.facts["Knowledge base, in path order"][0]
    assert 'source: ".kb/systems/caching/arc.md"' in need.worksheet


def test_there_is_no_fourth_round_of_research(driver):
    close = sample.scores({**MARKS, "LFU": (5, 4, 5, 4, 3, 5)})
    driver.reach("thin-coverage", scores=close)
    for name in ("ARC", "2Q", "CLOCK"):
        driver.answer("thin-coverage", research(name))
        driver.answer("research", {"abandoned": [name]})
        need = driver.answer("candidates", sample.answers()["candidates"])
    assert need.step == "falsification"
    with pytest.raises(Refused, match="three research rounds are used"):
        driver.answer("thin-coverage", research("SIEVE"))
    assert "thin after 3 rounds" in str(driver.reach("deliberation").facts["Confidence: Medium"])


def test_candidates_are_at_least_two_distinct_and_from_real_entries(driver):
    driver.reach("candidates")
    assert "needs at least 2" in driver.faults("candidates", [{"name": "LRU"}])
    message = driver.faults("candidates", [{"name": "LRU"}, {"name": "lru", "source": "nope"}])
    assert "listed twice" in message and "nope.md is not one entry" in message
