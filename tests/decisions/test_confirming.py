"""Deliberation, the files that a confirmation writes, revisions, and crashes along the way."""

import shutil

import pytest

from byway.core.errors import InvalidInput, Refused
from byway.decisions import audit, confirmation, engine, revisit, stubs
from byway.decisions.files.decision_index import MasterIndex
from byway.documents import page
from byway.documents.decision_records import read_decision, read_decisions
from tests.decisions import sample
from tests.decisions.sample import MARKS, SLUG, crowd_the_index

RIVALS = {**MARKS, "LRU": (5, 3, 3, 3, 3, 4), "LFU": (3, 4, 4, 4, 4, 3)}


def confirm(driver, **options):
    return confirmation.confirm(driver.desk, SLUG, **options)


def say(driver, kind, **fields):
    return driver.answer("deliberation", {"kind": kind, "words": "So I said.", **fields})


def test_confirming_writes_a_record_that_passes_its_own_check(driver, repo):
    repo.write(".feature/tiles/status.md", "stage: scoping\nsubstage: paused-for-architect\n")
    repo.write(".feature/other/status.md", "substage: writing\n")
    driver.reach("deliberation")
    result = confirm(driver, words="Go ahead.")
    assert (result.deferred, result.paused_features) == (["warming-the-cache"], ["tiles"])
    record, stub = read_decisions(driver.root)
    assert (record.status, record.files) == ("confirmed", ("src/cache.py",))
    assert record.outcome == "LRU. Evict the tile that was used longest ago."
    assert (stub.status, stub.problem) == ("deferred", "Warming the cache after a restart")
    listed = [(row.slug, row.standing) for row in MasterIndex(driver.root).rows()]
    assert listed == [(SLUG, "confirmed"), (stub.slug, "deferred")]
    assert '**Confirmation:** "Go ahead."' in driver.read("log.md")
    assert "LFU: on total, by 14." in driver.read("checklist.md")
    assert driver.read("checklist.md").splitlines()[-1].startswith("16. **Master index budget")
    assert audit.check(driver.root) == audit.Report(2, 24, [])
    assert engine.under_way(driver.desk) == []


def test_an_unsolved_concern_that_has_a_record_is_left_alone(driver):
    closed = stubs.close(driver.desk, "Warming the cache", "Restarts are rare.")
    driver.reach("deliberation")
    assert confirm(driver).skipped == [closed.slug]
    assert read_decision(driver.root, closed.slug) == closed


def test_an_override_is_recorded_and_the_leaders_guidance_is_not_passed_off(driver):
    driver.reach("deliberation", defence=sample.defence(guidance=["Use an OrderedDict."]))
    with pytest.raises(InvalidInput, match="Did you mean FIFO"):
        confirm(driver, override="FIFOO", reason="Typo.")
    confirm(driver, override="fifo", reason="We have one already.")
    text = driver.read("adr.md")
    assert "**Chosen approach: [FIFO]" in text and "> Override reason: We have one already." in text
    assert "OrderedDict" not in text
    assert "**Override:** Yes, FIFO in place of LRU" in driver.read("log.md")


def test_a_reweight_that_changes_the_leader_needs_a_new_falsification_and_defence(driver):
    driver.reach(
        "deliberation",
        scores=sample.scores(RIVALS),
        falsification=sample.falsification(RIVALS["LRU"]),
        **{"thin-coverage": {"choice": "continue"}},
    )
    assert say(driver, "reweight", weights={"scale": 1}).step == "falsification"
    assert driver.answer("falsification", sample.falsification(RIVALS["LFU"])).step == "defence"
    need = driver.answer("defence", sample.defence(["LRU", "FIFO"]))
    assert need.facts["Recommendation [REWEIGHTED]"][0].startswith("LFU")
    confirm(driver)
    assert "The weight of scale went from 3 to 1." in driver.read("constraints.md")
    assert "**Recommendation presented:** LRU, later LFU" in driver.read("log.md")


def test_challenges_and_new_information_change_scores_only_with_evidence(driver):
    driver.reach("deliberation")
    assert "Recommendation" in say(driver, "question", response="See the entry.").facts
    change = {"candidate": "LRU", "dimension": "fit", "to": sample.score(3, "#nowhere")}
    with pytest.raises(InvalidInput, match="no heading #nowhere"):
        say(driver, "challenge", response="You are right.", rescore=[change])
    change["to"] = sample.score(3)
    need = say(
        driver, "information", response="Noted.", dimension="fit", constraint="Go", rescore=[change]
    )
    assert need.facts["Scores"][0].startswith("LRU: 50 of 60")
    assert "Recommendation [REVISED]" in need.facts
    assert "### Fit\nGo\n" in driver.read("constraints.md")


def test_tangents_become_records_at_once(driver):
    driver.reach("deliberation")
    say(driver, "tangent", topic="Vector tiles", disposition="deferred", until="2031-01-20")
    say(driver, "tangent", topic="Use a CDN", disposition="closed")
    found = {each.slug: (each.status, each.outcome) for each in read_decisions(driver.root)}
    assert found["vector-tiles"] == ("deferred", "2031-01-20")
    assert found["use-a-cdn"] == ("closed", 'The person said: "So I said."')
    assert driver.read("log.md").count("— tangent-captured") == 2
    confirm(driver)
    assert "| Vector tiles | vector-tiles | deferred | 2031-01-20 |" in driver.read("CLAUDE.md")


def test_markup_in_an_answer_stays_text(driver):
    nasty = "a | b\n---\n## Conditions for Revision\n- never\n```\n<!-- [x](gone.md) \x1b[2J"
    scores = sample.scores()
    scores["LRU"]["scale"]["note"] = nasty
    driver.reach("deliberation", scores=scores, defence=sample.defence(why=nasty, summary=nasty))
    confirm(driver, words=nasty)
    record = read_decision(driver.root, SLUG)
    assert record.revision_conditions == sample.defence()["revise_if"]
    assert "\x1b" not in driver.read("adr.md")
    assert audit.check(driver.root) == audit.Report(2, 24, [])
    assert {len(each.row.cells) for each in MasterIndex(driver.root).rows()} == {4}


def test_a_revision_supersedes_and_keeps_the_old_version(driver):
    driver.reach("deliberation")
    confirm(driver)
    papers = {name: driver.read(name) for name in ("adr.md", "evaluation.md", "constraints.md")}
    old = read_decision(driver.root, SLUG)
    revisit.revise(driver.desk, old, "Hits fell.", {1: "triggered"})
    assert 'text: "The accuracy limit"' in driver.reach("constraints").worksheet
    driver.reach("deliberation")
    assert read_decision(driver.root, SLUG) == old
    result = confirm(driver, override="LFU", reason="Scans dominate now.")

    assert (result.version, result.path) == (2, f".decisions/{SLUG}/adr-v2.md")
    assert read_decision(driver.root, SLUG).earlier == (old.path,)
    assert 'status: "superseded"' in driver.read("adr.md")
    assert 'superseded_by: "adr-v2.md"' in driver.read("adr.md")
    assert driver.read("adr.md").endswith(papers.pop("adr.md").partition("# ADR")[2])
    assert {name: driver.read(name) for name in papers} == papers
    assert 'supersedes: "adr.md"' in driver.read("adr-v2.md")
    assert "**Condition 1, triggered:** The hit rate" in driver.read("log.md")
    assert f"| {SLUG}/adr-v2.md |" in (driver.root / ".decisions/history.md").read_text("utf-8")
    assert audit.check(driver.root).issues == []


def test_deciding_a_deferred_topic_keeps_its_stub(driver):
    stubs.defer(driver.desk, sample.PROBLEM, "traffic doubles")
    driver.reach("deliberation", relation="revision")
    assert confirm(driver).path.endswith("/adr.md")
    assert "traffic doubles" in driver.read("adr-v1.md")
    assert [row.standing for row in MasterIndex(driver.root).rows() if row.slug == SLUG] == [
        "confirmed"
    ]


def test_abandoning_leaves_nothing_behind(driver):
    driver.reach("deliberation")
    engine.abandon(driver.desk, SLUG)
    assert read_decisions(driver.root) == [] and MasterIndex(driver.root).rows() == []


@pytest.mark.parametrize(
    ("deferred", "recent", "length", "warns"),
    [(0, 5, None, False), (59, 3, 80, False), (90, 5, None, True)],
)
def test_the_index_keeps_to_its_budget_or_says_why_not(
    driver, repo, deferred, recent, length, warns
):
    rows = crowd_the_index(repo, accepted=7, deferred=deferred)
    driver.reach("deliberation")
    result = confirm(driver)
    index = MasterIndex(driver.root)
    kept = [each.slug for each in index.rows("confirmed")]
    assert kept == [SLUG, *(f"old-{n}" for n in range(8 - recent, 7))]
    assert length in (None, index.length) and bool(result.warnings) == warns
    assert set(rows) <= {*index.page.outline.lines, *index.archive.outline.lines}
    assert "> A note of ours." in index.page.text and "(history.md)" in index.page.text


def crash_after(monkeypatch, writes):
    real, left = page.write_atomic, iter(range(writes))

    def write(*arguments):
        if next(left, None) is None:
            raise OSError(5, "Input/output error")
        real(*arguments)

    monkeypatch.setattr(page, "write_atomic", write)


@pytest.mark.parametrize("before", ["nothing", "deferred", "confirmed"])
@pytest.mark.slow
def test_a_crash_at_any_write_loses_no_row_and_a_rerun_finishes(driver, repo, tmp_path, before):
    if before == "deferred":
        stubs.defer(driver.desk, sample.PROBLEM)
    elif before == "confirmed":
        driver.reach("deliberation", defence=sample.defence(does_not_solve=[]))
        confirm(driver)
    rows = crowd_the_index(repo, accepted=7)
    driver.reach("deliberation", relation=None if before == "nothing" else "revision")
    folder, saved = driver.root / ".decisions", tmp_path / "saved"
    shutil.copytree(folder, saved)
    confirm(driver)
    expected = sample.snapshot(folder)
    checklists = [path for path in expected if path.name.startswith("checklist")]

    for writes in range(100):
        shutil.rmtree(folder)
        shutil.copytree(saved, folder)
        with pytest.MonkeyPatch.context() as patch:
            crash_after(patch, writes)
            try:
                confirm(driver)
                break
            except Refused as error:
                assert "Cannot write" in str(error)
        index = MasterIndex(driver.root)
        assert set(rows) <= {*index.page.outline.lines, *index.archive.outline.lines}
        confirm(driver)
        found = sample.snapshot(folder)
        # A checklist counts the rows that its own run archived.
        assert {**found, **{path: expected[path] for path in checklists}} == expected, writes
        assert set(checklists) <= set(found)
    assert 10 < writes < 99
