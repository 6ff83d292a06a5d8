"""Deciding, triage and revisiting by prompts, at a real terminal and with no model."""

import sys

import pytest

from byway.decisions.answers import DIMENSIONS
from byway.documents.decision_records import read_decision, read_decisions
from tests.decisions import real, sample

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.slow


def talk(repo, arguments, exchanges, status=0):
    """Each exchange is a piece of a prompt, then the line to type at it."""
    command = ["-m", "byway", *arguments]
    child = pexpect.spawn(sys.executable, command, cwd=repo.root, encoding="utf-8", timeout=30)
    child.delaybeforesend = None
    for prompt, reply in exchanges:
        child.expect_exact(prompt)
        child.expect(r"(: |\?)$")
        if reply is None:
            child.sendintr()
        else:
            child.sendline(str(reply))
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == status, child.before
    return child.before


def framing():
    yield from [("choice: take these in", "k"), ("reason", "Storage is settled.")]
    for name, weight in zip(DIMENSIONS, sample.WEIGHTS, strict=True):
        yield f"{name} > text", f"The {name} limit"
        if name == "scale":
            yield "scale > weight", 9
        yield from [(f"{name} > weight", weight), (f"{name} > why", "")]
    yield "binding", "scale, fit"
    yield from [
        ("checked", "vector-indexing/"),
        ("2", ""),
        ("Add to implied", "n"),
        ("complete", "all"),
    ]
    for number, name in enumerate(real.MARKS, 1):
        if number > 2:
            yield "Add to candidates", "y"
        yield from [(f"{number} > name", name), (f"{number} > source", name.lower())]
    yield "Add to candidates", "n"


def scoring():
    for name in sorted(real.MARKS, key=str.casefold):
        for dimension, mark in zip(DIMENSIONS, real.MARKS[name], strict=True):
            yield f"{name} > {dimension} > score", mark
            yield "> evidence", "#typo" if (name, dimension) == ("ACORN", "fit") else "#tradeoffs"
            yield "> note", "As the entry says."
            if mark >= 4:
                yield "> would be 2 if", "Filters match almost nothing."
        if name == "ACORN":
            yield "ACORN > fit > evidence", "#summary"  # only the faulty field is asked again


def arguing():
    for dimension in DIMENSIONS:
        yield from [(f"{dimension} > evidence for", "Measured."), ("against", "One data set.")]
        yield "verdict", "holds"
    for field in ("scenario", "likelihood", "> assumption", "if wrong", "search terms"):
        yield field, "Considered."
    yield "names", ""
    for field in ("summary (", "why (", "why not > SIEVE", "why not > Compass"):
        yield field, "Plainly put."
    for field in ("assumptions (", "revise if ("):
        yield from [(field, "One thing."), ("2", "")]
    for field in ("weakest", "thinnest", "least useful", "likeliest"):
        yield f"> {field}", "It will do."
    yield from [("Add to does not solve", "n"), ("guidance (", ""), ("files (", "")]
    yield from [("Your decision", "reweight"), ("words", "Scale matters less.")]
    yield from ((f"weights > {name}", 2 if name == "scale" else "") for name in DIMENSIONS)
    yield "[REWEIGHTED]", "confirm"


def test_a_whole_decision_by_prompts_survives_an_interruption(jlsm):
    stopped = talk(jlsm, ["decide", real.PROBLEM], [*framing(), ("> score", None)], status=130)
    assert "Finished steps are saved" in stopped
    assert "Confirmed ACORN" in talk(jlsm, ["decide", real.SLUG], [*scoring(), *arguing()])
    assert read_decision(jlsm.root, real.SLUG).status == "confirmed"
    assert "| Scale | 2 | 5 | 10 |" in jlsm.read(f".decisions/{real.SLUG}/evaluation.md")


def test_an_override_at_the_prompt(driver, repo):
    driver.reach("deliberation")
    exchanges = [("Your decision", "override"), ("Which approach", "LFU"), ("Why?", "")]
    assert "Confirmed LFU" in talk(repo, ["decide", sample.SLUG], exchanges)
    assert "Override reason: not stated" in driver.read("adr.md")


def test_triage_closes_updates_deletes_and_evaluates(cli, repo):
    for name in ("alpha", "beta", "delta", "gamma"):
        cli("decisions", "defer", name)
    exchanges = [
        *[("1 of 4", "close"), ("Reason", "Not needed.")],
        *[("2 of 4", "update"), ("Resume when", "2031-01-20")],
        *[("3 of 4", "delete"), ("Delete .decisions/delta", "y")],
        *[("4 of 4", "evaluate"), ("scale > text", None)],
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
