"""Every gate of the procedure, each with an attempt to get past it."""

import json

import pytest

from byway.core.actors import Actor
from byway.core.errors import ContentChanged, InvalidInput, NotPermitted, Refused
from byway.decisions import confirmation, engine, library, opening, stubs
from byway.decisions.answers import DIMENSIONS
from tests.decisions import sample
from tests.decisions.sample import MARKS, PROBLEM, SLUG

ORDER = list(sample.answers())
CONTINUE = {"choice": "continue"}


def faults(driver, step, data, **options):
    with pytest.raises(InvalidInput) as caught:
        driver.answer(step, data, **options)
    return str(caught.value)


def research(name):
    subject = {"name": name, "place": "systems/caching", "why": "It may do better."}
    return {"choice": "research", "subjects": [subject]}


def test_no_step_can_be_skipped_and_nothing_is_confirmed_early(driver):
    for position, step in enumerate(ORDER):
        driver.reach(step)
        for later in [*ORDER[position + 1 :], "deliberation"]:
            with pytest.raises(Refused, match=f"`{step}` comes first"):
                driver.answer(later, sample.answers().get(later, {}))
        with pytest.raises(Refused, match=f"`{step}` is still open"):
            confirmation.confirm(driver.desk, SLUG)
        assert not (driver.root / ".decisions" / SLUG / "adr.md").exists()


def test_amending_is_no_way_round_the_order(driver):
    driver.reach("constraint-check")
    with pytest.raises(Refused, match="has not been reached"):
        driver.answer("scores", sample.scores(), amend=True)
    driver.reach("defence")
    with pytest.raises(Refused, match="cannot be amended"):
        driver.answer("falsification", sample.falsification(), amend=True)


def test_cutting_a_step_out_of_the_session_file_reopens_it(driver):
    driver.reach("deliberation")
    file = driver.root / ".decisions" / SLUG / "session.json"
    file.write_text(json.dumps({**json.loads(file.read_bytes()), "attacks": []}))
    with pytest.raises(Refused, match="`falsification` is still open"):
        confirmation.confirm(driver.desk, SLUG)


def test_a_damaged_session_file_is_named(driver):
    driver.reach("constraints")
    (driver.root / ".decisions" / SLUG / "session.json").write_text("<<<<<<< HEAD")
    with pytest.raises(Refused, match=r"session\.json is damaged"):
        engine.resume(driver.desk, SLUG)


def test_a_recorded_problem_is_a_revision_or_a_new_one(driver):
    stubs.close(driver.desk, PROBLEM, "Too early.")
    with pytest.raises(opening.AlreadyRecorded, match="Too early"):
        engine.start(driver.desk, PROBLEM)
    assert engine.start(driver.desk, PROBLEM, "new").session.slug == f"{SLUG}-2"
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
    assert engine.need(engine.start(driver.desk, SLUG)).facts == {"Still open": ["disks"]}
    with pytest.raises(Refused, match="`dependencies` comes first"):
        driver.answer("constraints", sample.constraints())
    assert driver.answer("dependencies", {"choice": choice}).step == step
    assert [case.session.slug for case in engine.under_way(driver.desk)] == under_way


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
    assert "scope.reason: is missing" in faults(driver, "scope", {"choice": "keep"})
    driver.answer("scope", {"choice": "keep", "reason": "Freshness is separate."})
    assert "— scope-narrowed" in driver.read("log.md")


def test_a_widened_scope_reaches_the_papers_and_the_survey(driver, repo):
    repo.write(".spec/domains/tiles.md", "R1. Cached tiles are never stale.\n")
    library.add(driver.desk, "web/http/etags", "# Invalidation by ETag\n\n## summary\nTags.\n")
    need = driver.reach("candidates", scope={"choice": "widen", "addition": "invalidation"})
    assert "Also in scope: invalidation" in driver.read("constraints.md")
    assert 'etags.md: Invalidation by ETag (keyword "invalidation")' in str(need.facts)


def test_all_six_constraints_need_a_weight_from_one_to_three(driver):
    driver.reach("constraints")
    answer = sample.constraints((4, 0, 2.5, 1, 1, 1))
    del answer["dimensions"]["fit"]
    message = faults(driver, "constraints", answer)
    assert message.count("must be a whole number from 1 to 3") == 3
    assert "dimensions.fit: is missing" in message
    assert "at least one" in faults(driver, "constraints", sample.constraints(unknown=DIMENSIONS))


@pytest.mark.parametrize(("unknown", "level"), [(0, "High"), (1, "Medium"), (3, "Low")])
def test_unknowns_lower_the_confidence(driver, unknown, level):
    profile = sample.constraints(unknown=DIMENSIONS[1 : 1 + unknown])
    assert f"Confidence: {level}" in driver.reach("deliberation", constraints=profile).facts


def test_the_constraint_check_needs_real_sources_and_every_dimension(driver):
    driver.reach("constraint-check")
    step, everything = "constraint-check", {"complete": list(DIMENSIONS)}
    assert "at least one of the" in faults(driver, step, everything)
    assert "no readable file" in faults(driver, step, {**everything, "checked": ["made-up.md"]})
    assert "nothing is said about scale" in faults(driver, step, {"checked": ["README.md"]})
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


def test_research_must_be_filed_or_abandoned_and_is_followed_by_a_new_survey(driver):
    listed = [*sample.answers()["candidates"], {"name": "ARC"}]
    driver.reach("unresearched", candidates=listed)
    driver.answer("unresearched", research("ARC"))
    assert "`.kb/systems/caching/arc.md`" in driver.read("research-brief.md")
    assert "arc.md is not there yet" in faults(driver, "research", {})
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
    assert "needs at least 2" in faults(driver, "candidates", [{"name": "LRU"}])
    message = faults(driver, "candidates", [{"name": "LRU"}, {"name": "lru", "source": "nope"}])
    assert "listed twice" in message and "nope.md is not one entry" in message


def earlier_decision(repo, slug, marks):
    tables = "".join(
        f"## Candidate: {name}\n**KB source:** `{sample.source(name)}`\n\n"
        f"| Constraint | Weight | Score |\n|-|-|-|\n| Scale | 1 | {mark} |\n\n"
        for name, mark in marks.items()
    )
    repo.write(f".decisions/{slug}/adr.md", sample.record(slug, "confirmed", date="2020-01-01"))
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
    assert "never evidence" in faults(driver, "scores", borrowed)
    quoted = sample.scores(row)
    quoted["P9"]["scale"]["note"] = "It scored 5 in a previous ADR."
    assert "never evidence" in faults(driver, "scores", quoted)
    assert "'P0' is not one of" in faults(driver, "scores", sample.scores({"P0": MARKS["LRU"]}))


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
        ({"score": 6}, "from 1 to 5"),
        ({"weighted": 15}, "is computed, never supplied"),
    ]:
        answer = sample.scores()
        answer["LRU"]["scale"] |= change
        assert complaint in faults(driver, "scores", answer)
    answer = sample.scores()
    answer["LRU"]["Total"] = 60
    del answer["LFU"]["fit"]
    message = faults(driver, "scores", answer)
    assert "LRU.total: is computed" in message and "LFU.fit: is missing" in message
    assert driver.case.session.scores == {}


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
    assert "boundary: is missing" in faults(driver, "composites", [pair])
    pair["boundary"] = "LRU for zoom levels above 12."
    idle = {**pair, "handled_by": dict.fromkeys(DIMENSIONS, "LRU")}
    assert "must share the work" in faults(driver, "composites", [idle])
    driver.answer("composites", [pair])
    leader = driver.case.leader
    assert (leader.name, tuple(leader.marks.values())) == ("LRU + LFU", (5, 3, 3, 3, 3, 5))
    driver.reach(
        "deliberation",
        falsification=sample.falsification((5, 3, 3, 3, 3, 5), scale=4),
        defence=sample.defence(MARKS),
        **{"thin-coverage": CONTINUE},
    )
    assert driver.case.session.scores["LRU"]["scale"].score == 4
    confirmation.confirm(driver.desk, SLUG)
    assert "LRU for zoom levels above 12." in driver.read("adr.md")


def test_falsification_needs_all_four_sections_and_every_high_score(driver):
    driver.reach("falsification")
    for section in sample.falsification():
        answer = sample.falsification()
        del answer[section]
        assert f"falsification.{section}: is missing" in faults(driver, "falsification", answer)
    answer = sample.falsification(scale=5)
    del answer["challenged_scores"]["fit"]
    message = faults(driver, "falsification", answer)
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
    assert "why_not.FIFO: is missing" in faults(driver, "defence", sample.defence(["LFU"]))


@pytest.mark.parametrize("role", [{}, {"is_orchestrator": True, "is_executor": True}])
def test_no_agent_can_confirm_or_override(driver, role):
    driver.reach("deliberation")
    agent = driver.desk.acting_as(Actor("planner", **role))
    for options in ({}, {"override": "LFU", "reason": "I like it."}):
        with pytest.raises(NotPermitted):
            confirmation.confirm(agent, SLUG, **options)
    assert not (driver.root / ".decisions" / SLUG / "adr.md").exists()


def test_an_override_needs_a_reason(driver):
    driver.reach("deliberation")
    with pytest.raises(InvalidInput, match="needs a reason"):
        confirmation.confirm(driver.desk, SLUG, override="LFU")


def test_a_confirmation_is_bound_to_what_was_shown(driver):
    shown = driver.reach("deliberation")
    driver.answer("defence", sample.defence(summary="Something else."), amend=True)
    with pytest.raises(ContentChanged):
        confirmation.confirm(driver.desk, SLUG, expect=shown.digest)


def test_evidence_is_checked_again_at_confirmation(driver):
    driver.reach("deliberation")
    (driver.root / sample.source("LFU")).unlink()
    with pytest.raises(Refused, match=r"LFU\.scale\.evidence: there is no readable file"):
        confirmation.confirm(driver.desk, SLUG)
