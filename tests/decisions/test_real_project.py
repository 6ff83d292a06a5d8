"""The 138 decisions and the knowledge base of the public jlsm sample."""

import json
from collections import Counter

import pytest

from byway.decisions.files.evaluations import Evaluation
from tests.decisions import real, sample


def index_lines(repo):
    names = ("CLAUDE.md", "history.md")
    return Counter(line for name in names for line in repo.read(f".decisions/{name}").splitlines())


def test_all_records_are_listed_and_reading_changes_no_byte(jlsm, cli):
    before = sample.snapshot(jlsm.root)
    counts = Counter(row["status"] for row in cli("decisions", "list", "--json").json)
    assert counts == {"confirmed": 56, "accepted": 20, "deferred": 48, "closed": 14}
    assert cli("decisions", "search", "pooling", "--json").json[0]["slug"] == "connection-pooling"
    assert "Multiplexing" in cli("decisions", "show", "connection-pooling").stdout
    assert len(cli("decisions", "triage", "--json").json) == 48
    report = cli("decisions", "check", "--json").json
    assert report["sums"] > 1200 and "WRONG_SUM" not in {each["code"] for each in report["issues"]}
    assert sample.snapshot(jlsm.root) == before


def test_a_wrong_total_is_caught_in_every_table_that_has_one(pristine_jlsm):
    caught = 0
    for file in pristine_jlsm.glob(".decisions/*/evaluation.md"):
        lines = file.read_text("utf-8").split("\n")
        totals = {n + 1 for n, line in enumerate(lines) if line.startswith("| **Total**")}
        planted = [
            line.replace("| **", "| **1").replace("1Total", "Total") if n in totals else line
            for n, line in enumerate(lines, 1)
        ]
        assert {s.line for s in Evaluation("\n".join(planted)).sums() if not s.is_right} == totals
        caught += len(totals)
    assert caught == 176


@pytest.mark.slow
def test_a_whole_decision_by_worksheet_keeps_every_line_of_the_indexes(jlsm, cli):
    before = index_lines(jlsm)
    cli("decide", real.PROBLEM)
    need = cli("decide", "answer", real.SLUG, "--json", input=json.dumps(real.answers())).json
    assert need["step"] == "deliberation"
    result = cli("decide", "confirm", real.SLUG, "--expect", need["digest"], "--json").json
    assert "cannot bring it down to 80" in result["warnings"][0]
    cli("decisions", "close", "wal-group-commit", "--reason", "Measured: no gain.")

    assert set(before) <= set(index_lines(jlsm))
    recent = jlsm.read(".decisions/CLAUDE.md").split("## Recently Accepted")[1].split("## ")[0]
    assert [line.split(" | ")[1] for line in recent.splitlines() if line.startswith("| ")][1:3] == [
        real.SLUG,
        "transport-module-placement",
    ]
    assert recent.count("\n| ") == 1 + 5
    assert "# ADR-077 — " in jlsm.read(f".decisions/{real.SLUG}/adr.md")
    issues = cli("decisions", "check", "--json").json["issues"]
    assert [each for each in issues if real.SLUG in each["file"] or "ROW" in each["code"]] == []
