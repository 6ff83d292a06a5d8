"""A source's run closes only what it found on its own branch."""

import json

import pytest

from byway import Inbox
from byway.inbox import turns
from byway.inbox.filing import findings
from byway.runtime.desks import open_desk

DRAFT = {"title": "A finding", "description": "It has no file.", "snooze_key": "k"}


def ingest(cli, repo, found):
    cli("ingest", "-", input=json.dumps({"runs": [{"results": [{"ruleId": "R"}] * found}]}))


def scan(cli, repo, found):
    repo.write("src/one.py", "")
    repo.write("CLAUDE.md", "The entry point is `src/gone.py`.\n" * found)
    cli("scan")


def sync(cli, repo, found):
    Inbox(repo.root).sync("source", [DRAFT] * found)


@pytest.fixture(params=[ingest, scan, sync])
def run(request, cli, repo):
    """Switches branch, reports, and says whether the finding is open."""
    repo.write("src/one.py", "")
    repo.commit()
    repo.git("branch", "-M", "main")
    repo.git("branch", "other")

    def on(branch, *, found):
        repo.git("checkout", "-q", branch)
        request.param(cli, repo, found)
        return bool(cli("list", "--json").json)

    return on


def test_it_closes_once_every_branch_that_had_it_is_clean(run):
    assert run("main", found=True)
    assert run("other", found=False)
    assert run("other", found=True)
    assert run("other", found=False)
    assert not run("main", found=False)


def test_the_trunk_answers_for_a_deleted_branch(run, repo):
    repo.git("branch", "old")
    assert run("other", found=True)
    assert run("main", found=False)
    repo.git("branch", "-D", "other")
    assert run("old", found=False)
    assert not run("main", found=False)


def test_a_finding_that_was_merged_closes_on_the_trunk(run):
    assert run("other", found=True)
    assert run("main", found=True)
    assert not run("main", found=False)


def test_a_later_commit_answers_for_a_detached_one(run, repo):
    assert run("--detach", found=True)
    repo.git("commit", "--allow-empty", "-m", "Later")
    assert not run("--detach", found=False)


def test_another_writer_gets_a_turn_during_a_long_run(cli, repo, monkeypatch):
    outcomes = []
    monkeypatch.setattr(turns, "_TURN_SECONDS", 0)
    monkeypatch.setattr(turns, "sleep", lambda seconds: outcomes.append(cli.add()["outcome"]))
    with open_desk(repo.root) as desk:
        findings.sync(desk, "source", [DRAFT, {**DRAFT, "snooze_key": "other"}])
    assert outcomes == ["created", "repeat"]
