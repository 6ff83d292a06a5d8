"""Each reader's limit, and input that was made to be slow or to break it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.errors import InvalidInput
from byway.core.shapes import shape_of
from byway.decisions import forms, worksheet
from byway.decisions.files.evaluations import Evaluation
from byway.decisions.steps import STEPS
from tests.decisions import sample
from tests.decisions.sample import PROBLEM, SLUG
from tests.decisions.test_yaml import BOMB

HUGE = "x" * 2_000_001


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("#" * 300_000, "larger than the limit"),
        ('{"candidates": [%s]}' % ('{"a":' * 600 + "1" + "}" * 600), "levels deep"),
        ("candidates: " + "[" * 60 + "]" * 60, "nested too deeply"),
        (BOMB, "alias"),
        (json.dumps({"candidates": [{"name": "x"}] * 41}), "41 entries; the limit is 40"),
        (json.dumps({"candidates": [{"name": "x" * 121}, {"name": "y"}]}), "at most 120"),
    ],
    ids=["size", "json depth", "yaml depth", "aliases", "list", "text"],
)
def test_a_worksheet_past_a_limit_is_refused(cli, driver, text, complaint):
    driver.reach("candidates")
    assert complaint in cli("decide", "answer", SLUG, input=text, expect=2).stderr


def test_a_long_problem_and_reason_are_kept_whole(cli, repo):
    problem, reason = "Shard the " + "big " * 3000 + "table", "Not " + "very " * 3000 + "soon"
    (record,) = cli("decisions", "defer", problem, "--reason", reason, "--json").json
    text = repo.read(f".decisions/{record['slug']}/adr.md")
    assert problem in text and reason in text


def test_an_entry_past_the_limit_is_refused(cli):
    assert "limit of 1 MB" in cli("kb", "add", "a/b/c", input=HUGE, expect=2).stderr


def test_pages_too_large_to_read_are_named(cli, repo):
    paths = [".decisions/a/adr.md", ".decisions/a/evaluation.md", ".kb/a/b/CLAUDE.md"]
    for path in [*paths, ".spec/domains/big.md"]:
        repo.write(path, HUGE)
    assert "over 2 MB" in cli("decisions", "list").stderr
    issues = cli("decisions", "check", "--json", expect=1).json["issues"]
    assert sorted(each["file"] for each in issues if "over 2 MB" in each["message"]) == paths
    cli("decide", PROBLEM)
    answer = json.dumps({"constraints": sample.constraints()})
    facts = cli("decide", "answer", SLUG, "--json", input=answer).json["facts"]
    assert facts["Not searched: unreadable or over 2 MB"] == [".spec/domains/big.md", paths[2]]


def test_an_index_too_large_to_edit_is_refused(cli, repo):
    repo.write(".decisions/CLAUDE.md", HUGE * 9)
    assert "limit of 16 MB" in cli("decisions", "defer", "Sharding", expect=2).stderr


def test_a_dossier_past_a_limit_is_named(cli, repo):
    repo.write(".decisions/a/session.json", '{"x": ' + "[" * 100_000)
    assert "session.json is damaged" in cli("decide", expect=1).stderr
    repo.write(".decisions/a/session.json", HUGE * 9)
    assert "session.json is larger than the limit" in cli("decide", expect=2).stderr


def test_a_name_that_no_file_can_have_is_a_missing_file(cli, repo):
    repo.write(".kb/a/b/CLAUDE.md", f"| File |\n|-|\n| {'n' * 300}.md |\n")
    (issue,) = cli("decisions", "check", "--json", expect=1).json["issues"]
    assert issue["code"] == "BROKEN_LINK"


KEYS = st.sampled_from(["choice", "dimensions", "scale", "kind", "name", "score", "weights", ""])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "keep", "3"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(ANYTHING)
def test_any_answer_is_taken_or_has_its_faults_listed(value):
    for step in STEPS:
        try:
            data = worksheet.parse(json.dumps({"x": value}), "It")["x"]
            forms.read(step.form, shape_of(step.form), data, step.name)
        except InvalidInput as error:
            assert error.faults


CELLS = ["Scale", "**Total**", "3", "4 → 2", "(", "~~", "", "1,5", "Score", "Weight", "candidate"]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), min_size=1, max_size=4))
def test_a_sum_in_any_table_points_at_one_of_its_rows(rows):
    head, *body = ("| " + " | ".join(row) + " |" for row in rows)
    paper = Evaluation("\n".join([head, "|-|", *body]))
    assert all(3 <= each.line <= len(rows) + 1 for each in paper.sums())
    assert paper.scores_by_source() == {}
