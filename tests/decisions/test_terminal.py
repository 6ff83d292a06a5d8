"""Deciding, triage and revisiting by prompts, at a real terminal and with no model."""

import sys
import time

import pytest

from byway.decisions.answers import DIMENSIONS
from byway.documents.decision_records import read_decision, read_decisions
from tests.decisions import established, sample

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.slow


def talk(repo, arguments, exchanges, status=0):
    """Each exchange is a piece of a prompt, then the line to type at it."""
    command = ["-m", "byway", *arguments]
    child = pexpect.spawn(sys.executable, command, cwd=repo.root, encoding="utf-8", timeout=30)
    child.delaybeforesend = None
    for prompt, reply in exchanges:
        child.expect_exact(prompt)
        child.expect(r": $")
        if reply is None:
            time.sleep(0.5)  # Python misses an interrupt that comes just before it starts to wait
            child.sendintr()
        else:
            child.sendline(str(reply))
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == status, child.before
    return child.before


def constraints():
    for name, weight in zip(DIMENSIONS, sample.WEIGHTS, strict=True):
        yield "text", f"The {name} limt\x1b[Di"  # the left arrow, to mend a slip
        if name == "scale":
            yield "weight", 9
        yield "weight", weight
    yield "binding", "sc, fit"


def framing():
    yield from [("choice: take these in", "k"), ("reason", "Storage is settled.")]
    yield from constraints()
    yield from [("checked", "vector-indexing/"), ("2", ""), ("Add one", ""), ("complete", "")]
    for number, name in enumerate(established.MARKS, 1):
        yield from [(f"candidates {number}", name), ("source", name.lower())]
    yield "no more", ""


def scoring():
    for name in sorted(established.MARKS, key=str.casefold):
        for dimension, mark in zip(DIMENSIONS, established.MARKS[name], strict=True):
            yield f"{name} > {dimension}: The {dimension} limit", mark
            typo = (name, dimension) == ("ACORN", "fit")
            yield "evidence", "#typo" if typo else "#tradeoffs" if dimension == "scale" else ""
            yield "note", "As the entry says."
            if mark >= 4:
                yield "would be 2 if", "Filters match almost nothing."
        if name == "ACORN":
            yield "evidence [#typo]", "#summary"  # only the faulty field is asked again


def arguing(challenged, rivals):
    yield from [("evidence against", "One data set."), ("verdict", "h")] * challenged
    for field in ("scenario", "likelihood", "assumption (", "if wrong", "search terms"):
        yield field, "Considered."
    yield "names (", ""
    for field in ("summary (", "why (", *rivals):
        yield field, "Plainly put."
    for field in ("assumptions (", "revise if ("):
        yield from [(field, "One thing."), ("2", "")]
    for field in ("weakest", "thinnest", "least useful", "likeliest"):
        yield field, "It will do."
    yield from [("concern", ""), ("guidance (", ""), ("files (", "")]


def reweighting():
    yield from [("Your decision", "reweight"), ("words", "Scale matters less.")]
    yield from ((name, 2 if name == "scale" else "") for name in DIMENSIONS)
    yield "[REWEIGHTED]", "confirm"


def test_a_first_decision_needs_no_knowledge_base_and_can_be_amended(repo):
    def score(name, mark):
        yield f"Evidence for {name}", ""
        yield from [("score", mark), ("note", "From experience.")] * 6

    exchanges = [
        *constraints(),
        *[("checked", ""), ("Add one", ""), ("complete", ""), ("choice", "")],
        *[("name", "Cron"), ("name", "Redis"), ("no more", "")],
        *(*score("Cron", 2), *score("Redis", 3), ("choice", "")),
        *arguing(0, ["Cron"]),
        *[("Your decision", "c"), ("enough of its start", "amend"), ("Which", "con")],
        *[("text", "Ten jobs a day"), *[("[", "")] * 12],
        ("[REVISED]", "confirm"),
    ]
    assert "Confirmed Redis" in talk(repo, ["decide", "Job queue"], exchanges)
    assert "**Scale**: Ten jobs a day\n- **Fit**: The fit limit\n" in repo.read(
        ".decisions/job-queue/adr.md"
    )


def test_with_its_output_redirected_it_prints_a_worksheet_and_asks_nothing(repo):
    script = f"'{sys.executable}' -m byway decide Queue > step.txt"
    _, status = pexpect.run(f'sh -c "{script}"', cwd=repo.root, withexitstatus=True)
    assert status == 0 and "Fill this in" in repo.read("step.txt")


def test_a_whole_decision_by_prompts_survives_an_interruption(grown):
    stopped = talk(
        grown, ["decide", established.PROBLEM], [*framing(), ("score (1-5", None)], status=130
    )
    assert "Finished steps are saved" in stopped
    rest = [*scoring(), *arguing(6, ["SIEVE", "Compass"]), *reweighting()]
    assert "Confirmed ACORN" in talk(grown, ["decide", established.SLUG], rest)
    assert read_decision(grown.root, established.SLUG).status == "confirmed"
    assert "| Scale | 2 | 5 | 10 |" in grown.read(f".decisions/{established.SLUG}/evaluation.md")


def test_an_override_at_the_prompt(driver, repo):
    driver.reach("deliberation")
    exchanges = [("Your decision", "override"), ("Which approach", "LFU"), ("Why?", "")]
    assert "Confirmed LFU" in talk(repo, ["decide", sample.SLUG], exchanges)
    assert "Override reason: not stated" in driver.read("adr.md")


def test_research_and_a_field_of_disqualified_candidates_have_a_way_out(driver, repo):
    driver.reach("thin-coverage", scores=sample.scores(dict.fromkeys(sample.MARKS, (1, *[3] * 5))))
    exchanges = [
        *[("choice", "r"), ("name", "ARC"), ("place", "caching"), ("why", "It adapts.")],
        *[("no more", ""), ("place", "systems/caching")],  # the first one named no topic
        *[("byway kb add systems/caching/arc", "continue"), ("abandoned", "arc"), ("2", "")],
        *[("Keep LRU", ""), ("name", ""), ("source", ""), ("Keep LFU", ""), ("name", "")],
        *[("source", ""), ("Keep FIFO", "n"), ("no more", ""), ("choice", "")],
        *[("Next", "amend"), ("Which", "s"), ("Whose", "lru"), ("score", 3), *[("[", "")] * 17],
        ("scenario", None),
    ]
    talk(repo, ["decide", sample.SLUG], exchanges, status=130)
    assert [(row.name, row.total) for row in driver.case.dossier.matrix().ranking] == [
        ("LRU", 36),
        ("LFU", 30),
    ]


def test_triage_closes_updates_deletes_and_evaluates(cli, repo):
    for name in ("alpha", "beta", "delta", "gamma"):
        cli("decisions", "defer", name)
    exchanges = [
        *[("1 of 4", "close"), ("Reason", "Not needed.")],
        *[("2 of 4", "update"), ("Resume when", "2031-01-20")],
        *[("3 of 4", "delete"), ("Delete .decisions/delta", "y")],
        *[("4 of 4", "evaluate"), ("text (", None)],
    ]
    talk(repo, ["decisions", "triage"], exchanges, status=130)
    outcomes = {each.slug: each.outcome for each in read_decisions(repo.root)}
    assert outcomes == {"alpha": "Not needed.", "beta": "2031-01-20", "gamma": "not specified"}
    assert "delta" not in repo.read(".decisions/CLAUDE.md")
    assert cli("decide", "--json").json[0]["slug"] == "gamma"


def test_a_revisit_rates_each_condition(repo):
    text = sample.record("storage", "confirmed", body="## Conditions for Revision\n- Too big\n")
    repo.write(".decisions/storage/adr.md", text)
    exchanges = [("What prompted", "A year on."), ("Too big (", "not"), ("Outcome", "")]
    assert "still holds" in talk(repo, ["decisions", "revisit", "storage"], exchanges)
    assert "**Condition 1, not triggered:** Too big" in repo.read(".decisions/storage/log.md")
