"""A reviewer sends an item back, and its author files the next version."""

import json

import pytest

from byway import Inbox
from byway.core import outcomes
from byway.core.errors import ContentChanged, StoreUnavailable
from byway.inbox.filing import submit
from tests.support.cli import Cli


def edit(new):
    return {"file_path": "README.md", "edits": [{"old": "Sample", "new": new}]}


def refile(cli, name, *, by="developer", expect=0, **fields):
    draft = {"title": "Name the project", "description": "It has no name yet.", **fields}
    arguments = ("--as", by, "add", "-", "--json", "--revises", name)
    return cli(*arguments, input=json.dumps(draft), expect=expect)


@pytest.fixture
def name(cli):
    return cli.add(action=edit("First"), rationale={"why": "Old reasons"})["suggestion_id"]


def test_a_request_leaves_the_item_open_and_is_no_verdict(cli, name):
    assert f"byway do {name}" in cli("revise", name, "Call", "it", "Second").stdout
    record = cli.show(name)
    assert (record["status"], outcomes.verdict(record)) == ("pending", None)
    assert record["metadata"]["revision_request"]["text"] == "Call it Second"
    assert "waiting for author" in cli("list").stdout
    cli("reopen", name)
    assert "waiting" not in cli("list").stdout


def test_the_next_version_replaces_the_content_and_the_card_shows_how(cli, repo, name):
    cli("revise", name, "Call it Second")
    reply = refile(cli, name[:9], action=edit("Second"), metadata={"what_changed": "Done"}).json
    assert (reply["outcome"], reply["suggestion_id"]) == ("revised", name)
    [record] = cli.everything()
    assert not {"rationale", "revises"} & set(record)
    assert "revision_request" not in record["metadata"]
    card = cli("show", name).stdout
    for text in ("Call it Second", "filed version 2", "Done", "now  adds    Second"):
        assert text in card
    cli("accept", name)
    assert repo.read("README.md") == "# Second\n"


def test_the_order_of_fields_is_no_change(cli, name):
    refile(cli, name, action=dict(reversed(edit("First").items())))
    assert "Why" in (said := since(cli, name)) and "Edit" not in said


def since(cli, name):
    said = cli("show", name).stdout.partition("Since the last version:\n")[2]
    return [line[2:] for line in said.partition("\n\n")[0].splitlines()]


def test_the_difference_is_in_the_words_of_the_card(cli):
    first = {"description": "It is long. It is vague.", "impact": {"risk_level": "low"}}
    name = cli.add(action=edit("First"), **first)["suggestion_id"]
    cli.add(
        revises=name,
        description="It is long. It is wrong.",
        action=edit("Second\nThird"),
        rationale={"alternatives": [{"pros": ["Free"], "description": "Leave it"}]},
        impact={"risk_level": "high", "breaking_change": True},
    )
    assert since(cli, name) == [
        "Description",
        "       It is long.",
        "  was  It is vague.",
        "  now  It is wrong.",
        "Edit",
        "       in README.md",
        "       removes Sample",
        "  was  adds    First",
        "  now  adds    Second",
        "  now  adds    Third",
        "Other ways",
        "  now  Leave it",
        "  now  Pros: Free",
        "Risk: low → high",
        "Breaking: none → yes",
    ]


def test_approvals_of_the_old_version_are_void(cli, repo, name):
    digest = cli.show(name)["digest"]
    cli("accept", name, "--no-run")
    assert refile(cli, name, action=edit("Second")).json["status"] == "pending"
    cli("execute", name, expect=1)
    cli("accept", name, "--expect", digest, expect=1)
    assert repo.read("README.md") == "# Sample\n"


def test_a_request_binds_to_what_was_shown(cli, repo, name):
    with Inbox(repo.root) as inbox:
        digest = inbox.preview(name)["digest"]
        refile(cli, name, action=edit("Second"))
        with pytest.raises(ContentChanged, match="developer changed its"):
            inbox.revise(name, "Too short", expect=digest)
    assert "revision_request" not in cli.show(name)["metadata"]


def test_a_retry_does_not_answer_a_later_request(cli, name):
    refile(cli, name, action=edit("Second"))
    cli("revise", name, "Once more")
    assert refile(cli, name, action=edit("Second")).json["outcome"] == "repeat"
    assert "revision_request" in cli.show(name)["metadata"]


def test_only_a_reviewer_sends_back_and_only_the_author_revises_what_is_open(cli, name):
    cli("--as", "developer", "revise", name, "Mine", expect=1)
    cli("revise", name, " ", expect=2)
    cli("revise", name, "Call it Second")
    assert "Only its author" in refile(cli, name, by="other", expect=1).stderr
    cli("reject", name, "-m", "Never mind")
    assert "Never mind" in refile(cli, name, expect=1).stderr
    cli("reopen", name)
    [record] = cli.everything()
    assert not {"revision_request", "version"} & set(record["metadata"])


def test_an_author_cannot_open_the_gate(cli):
    urgent = {"impact": {"risk_level": "critical", "confidence": 1}}
    name = cli.add(type="security", effort={"complexity": "trivial"}, **urgent)["suggestion_id"]
    reply = refile(cli, name, type="refactor", impact={"confidence": 0.1}).json
    assert (reply["type"], reply["priority"]) == ("security", "P0")


def test_the_same_key_answers_a_request(cli):
    name = cli.add(snooze_key="k", action=edit("First"))["suggestion_id"]
    cli("revise", name, "Call it Second")
    assert cli.add(snooze_key="k", action=edit("Second"))["outcome"] == "revised"


@pytest.mark.parametrize("closed", [False, True])
def test_a_spooled_version_is_never_lost(cli, name, monkeypatch, closed):
    def unavailable(*_):
        raise StoreUnavailable("It is locked.")

    if closed:
        cli("reject", name)
    with monkeypatch.context() as patch:
        patch.setattr(submit, "_store", unavailable)
        reply = refile(cli, name, action=edit("Second")).json
    assert reply["outcome"] == "spooled"
    record = cli.show(reply["suggestion_id"])
    assert record["action"]["edits"][0]["new"] == "Second"
    assert (record["suggestion_id"] == name, len(cli.everything())) == (not closed, 1 + closed)


def test_review_sends_back_with_one_key_and_can_take_that_back(cli, name):
    second = cli.add("Another suggestion")["suggestion_id"]
    assert "1 sent back" in cli("review", input="v\nOops\nu\nv\nShorter\nq\n").stdout
    requests = [cli.show(each)["metadata"].get("revision_request") for each in (name, second)]
    assert [request["text"] for request in requests if request] == ["Shorter"]


def test_a_version_filed_away_from_its_files_still_applies_there(cli, repo, tmp_path):
    linked = repo.worktree(tmp_path / "login")
    linked.write("own.txt", "Sample\n")
    name = Cli(linked.root).add(action=edit("First") | {"file_path": "own.txt"})["suggestion_id"]
    reply = refile(cli, name, action=edit("Second") | {"file_path": "own.txt"}).json
    assert "stale" not in reply["metadata"]
    cli("accept", name, "--there")
    assert linked.read("own.txt") == "Second\n"
