"""A project that has decisions of every standing, a crowded index and a knowledge base."""

import json
from collections import Counter

from byway.decisions.files.evaluations import Evaluation
from tests.decisions import established, sample


def index_lines(repo):
    files = [repo.root / ".decisions" / name for name in ("CLAUDE.md", "history.md")]
    return {line for file in files if file.exists() for line in file.read_text("utf-8").split("\n")}


def decide(cli):
    cli("decide", established.PROBLEM)
    answers = json.dumps(established.answers())
    need = cli("decide", "answer", established.SLUG, "--json", input=answers).json
    return cli("decide", "confirm", established.SLUG, "--expect", need["digest"], "--json").json


def test_all_records_are_listed_and_reading_changes_no_byte(grown, cli):
    before = sample.snapshot(grown.root / ".decisions")
    counts = Counter(row["status"] for row in cli("decisions", "list", "--json").json)
    assert counts == {"confirmed": 1, "accepted": 1, "deferred": 1, "closed": 1}
    assert cli("decisions", "search", "pooling", "--json").json[0]["slug"] == "connection-pooling"
    assert "About Connection Pooling" in cli("decisions", "show", "connection-pooling").stdout
    assert [row["slug"] for row in cli("decisions", "triage", "--json").json] == ["group-commit"]
    cli("decisions", "check", expect=None)
    assert sample.snapshot(grown.root / ".decisions") == before


def test_a_whole_decision_by_worksheet_keeps_every_line_of_the_indexes(grown, cli):
    before = index_lines(grown)
    assert "cannot bring it down to 80" in decide(cli)["warnings"][0]
    cli("decisions", "close", "group-commit", "--reason", "Measured: no gain.")

    assert before <= index_lines(grown)
    recent = grown.read(".decisions/CLAUDE.md").split("## Recently Accepted")[1].split("## ")[0]
    assert established.SLUG in recent and recent.count("\n| ") == 1 + 5
    issues = cli("decisions", "check", "--json", expect=None).json["issues"]
    assert [each for each in issues if established.SLUG in each["file"]] == []


def test_a_wrong_total_is_caught_in_every_table_that_has_one(grown, cli):
    decide(cli)
    lines = grown.read(f".decisions/{established.SLUG}/evaluation.md").split("\n")
    totals = {number for number, line in enumerate(lines, 1) if line.startswith("| **Total**")}
    planted = [
        line.replace("| **", "| **1").replace("1Total", "Total") if number in totals else line
        for number, line in enumerate(lines, 1)
    ]
    wrong = {each.line for each in Evaluation("\n".join(planted)).sums() if not each.is_right}
    assert wrong == totals and len(totals) == len(established.MARKS)
