"""What was closed because of the files comes back with its cause, and the gate sees it."""

import json

import pytest

from byway.inbox.review import gates, listing
from byway.runtime.desks import open_desk
from tests.support.cli import Cli

CLEAN = "def log_in():\n    verify_all()\n    return True\n"
LEAK = "    print(password)\n"
LEAKY = CLEAN.replace("    return", LEAK + "    return")
REMOVAL = {"file_path": "app.py", "edits": [{"old": LEAK, "new": ""}]}
BLOCKING = {
    "type": "security",
    "impact": {"confidence": 0.95, "risk_level": "critical"},
    "effort": {"complexity": "trivial"},
}


@pytest.fixture
def leak(repo, cli):
    repo.write("app.py", LEAKY)
    repo.commit()
    return cli.add(action=REMOVAL, **BLOCKING)["suggestion_id"]


def listed(cli):
    return [record["suggestion_id"] for record in cli("list", "--json").json]


def by_stash(repo):
    repo.git("stash")
    return repo


def by_revert(repo):
    repo.commit()
    repo.git("revert", "--no-edit", "HEAD")
    return repo


def by_switch(repo):
    repo.git("switch", "-c", "fix")
    repo.commit()
    repo.git("switch", "main")
    return repo


def by_worktree(repo):
    return repo.worktree(repo.root.parent / "other")


def by_stash_and_move(repo):
    repo.git("stash")
    repo.git("mv", "app.py", "auth.py")
    return repo


LOSSES = [by_stash, by_revert, by_switch, by_worktree, by_stash_and_move]


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize("lose", LOSSES)
def test_a_resolved_item_comes_back_when_its_fix_is_lost(repo, cli, leak, lose, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    repo.write("app.py", CLEAN)
    cli("gate")
    there = Cli(lose(repo).root)
    assert listed(there) == [leak]
    there("gate", expect=1)
    there("accept", leak)
    there("gate")


@pytest.mark.parametrize("lose", LOSSES)
def test_an_applied_fix_opens_the_gate_only_where_it_is(repo, cli, leak, lose):
    cli("accept", leak)
    cli("gate")
    there = Cli(lose(repo).root)
    assert f"byway reopen {leak}" in there("gate", expect=1).stdout
    there("reopen", leak)
    there("reject", leak)
    there("gate")


def test_a_fix_on_a_branch_of_its_own_opens_the_gate_once_it_is_merged(repo, cli, leak):
    cli("accept", leak, "--branch", "mend")
    assert [it["suggestion_id"] for it in cli("gate", "--json", expect=1).json["blocking"]] == [
        leak
    ]
    assert cli.show(leak)["status"] == "completed"
    repo.git("merge", "mend")
    cli("gate")


def test_the_gate_leaves_a_stashed_fix_to_be_undone_later(repo, cli, leak):
    cli("accept", leak)
    cli("reopen", leak, expect=1)
    repo.git("stash")
    cli("gate", expect=1)
    repo.git("stash", "pop")
    cli("gate")
    cli("undo", leak)
    cli("gate", expect=1)
    repo.write("app.py", CLEAN)
    cli("gate")


@pytest.mark.parametrize("fixed", [True, False])
def test_done_holds_as_long_as_the_change_that_came_with_it(repo, cli, leak, fixed):
    cli("reject", leak)
    note = cli.add("Stop the leak", context={"related_files": ["app.py"]}, **BLOCKING)
    cli("accept", note["suggestion_id"])
    repo.write("app.py", CLEAN if fixed else LEAKY)
    cli("done", note["suggestion_id"])
    cli("gate")
    repo.git("checkout", "app.py")
    cli("gate", expect=int(fixed))


def report(cli, *paths):
    places = [{"artifactLocation": {"uri": path}, "region": {"startLine": 3}} for path in paths]
    found = {"ruleId": "B1", "level": "error", "message": {"text": "A password is printed"}}
    results = [{**found, "locations": [{"physicalLocation": place}]} for place in places]
    run = {"tool": {"driver": {"name": "bandit"}}, "results": results}
    cli("ingest", "-", input=json.dumps({"version": "2.1.0", "runs": [run]}))


@pytest.mark.parametrize("again", [LEAKY, f"import os\n{LEAKY}"])
@pytest.mark.parametrize("fixed", [True, False])
def test_a_finding_that_a_report_closed_comes_back_with_its_line(repo, cli, fixed, again):
    repo.write("app.py", LEAKY)
    repo.commit()
    report(cli, "app.py")
    repo.write("app.py", CLEAN if fixed else LEAKY)
    report(cli)
    cli("gate")
    repo.write("app.py", again)
    cli("gate", expect=int(fixed))
    assert len(listed(cli)) == int(fixed)


def test_a_finding_that_moved_with_its_file_is_listed_once(repo, cli):
    repo.write("app.py", LEAKY)
    repo.commit()
    report(cli, "app.py")
    repo.git("mv", "app.py", "auth.py")
    report(cli, "auth.py")
    (identifier,) = listed(cli)
    cli("reject", identifier)
    cli("gate")


def test_the_gate_finds_a_cause_under_the_name_that_its_file_had_before(repo, cli):
    repo.write("auth.py", LEAKY)
    repo.commit()
    repo.git("mv", "auth.py", "app.py")
    cli("accept", cli.add(action=REMOVAL, **BLOCKING)["suggestion_id"])
    cli("gate")
    repo.git("stash")
    cli("gate", expect=1)


@pytest.mark.parametrize("changed", [LEAKY.replace(LEAK, f"{LEAK[:-1]}  # debug\n"), LEAKY + LEAK])
def test_a_cause_that_changed_a_little_is_still_there(repo, cli, leak, changed):
    repo.write("app.py", changed)
    cli("gate", expect=1)
    repo.write("app.py", CLEAN)
    cli("gate")
    repo.write("app.py", changed)
    cli("gate", expect=1)


@pytest.mark.parametrize(
    ("decision", "status"),
    [(("defer", "--until", "2w"), "deferred"), (("accept", "--no-run"), "accepted")],
)
def test_a_decision_outlasts_a_stash(repo, cli, leak, decision, status):
    cli(*decision, leak)
    repo.write("app.py", CLEAN)
    assert cli.show(leak)["status"] == "resolved"
    repo.git("stash")
    assert cli.show(leak)["status"] == status


def test_an_item_that_was_filed_again_and_declined_does_not_come_back(repo, cli, leak):
    repo.write("app.py", CLEAN)
    cli("gate")
    repo.git("stash")
    cli("reject", cli.add(action=REMOVAL, **BLOCKING)["suggestion_id"])
    assert listed(cli) == []
    cli("gate")


def test_no_limit_and_no_busy_store_opens_a_gate_or_a_checkpoint(
    repo, cli, desk, leak, monkeypatch
):
    others = {
        "file_path": "app.py",
        "edits": [{"old": "return True", "new": "return is_allowed()"}],
    }
    cli.add("Ranks first, and stays fixed", action=others, **BLOCKING)
    repo.write("app.py", CLEAN.replace("return True", "return is_allowed()"))
    cli("gate")
    repo.write("app.py", LEAKY.replace("return True", "return is_allowed()"))
    monkeypatch.setattr(listing, "_MOST_CHECKED", 1)
    with open_desk(repo.root) as writer, writer.transaction():
        for found in (gates.blocking(desk), gates.awaiting_review(desk, ["P0"])):
            assert [record["suggestion_id"] for record in found] == [leak]


def test_a_fix_in_the_moved_file_does_not_cover_the_one_that_a_stash_put_back(repo, cli, leak):
    (repo.root / "app.py").rename(repo.root / "auth.py")
    cli("accept", leak)
    cli("gate")
    repo.git("stash")
    cli("gate", expect=1)


def test_a_clean_file_under_the_old_name_does_not_cover_the_moved_one(repo, cli, leak):
    (repo.root / "app.py").rename(repo.root / "auth.py")
    repo.write("app.py", CLEAN)
    cli("gate", expect=1)
    cli("reopen", leak)
    assert listed(cli) == [leak]
    cli("reject", leak)
    cli("gate")


def test_the_gate_stays_shut_when_git_cannot_search(repo, cli, leak):
    cli("accept", leak)
    by_stash_and_move(repo)
    repo.write(".git/index", "damaged")
    cli("gate", expect=1)


def test_a_blocking_item_that_expires_still_holds_the_gate(cli, leak):
    cli("cleanup", "--max-age-hours", 0)
    assert cli.show(leak)["status"] == "expired"
    cli("gate", expect=1)


def test_a_fix_in_another_worktree_counts_when_git_converts_line_endings(repo, cli, tmp_path):
    repo.git("config", "core.autocrlf", "true")
    repo.write("app.py", LEAKY.replace("\n", "\r\n"))
    repo.commit()
    identifier = cli.add(action=REMOVAL)["suggestion_id"]
    there = repo.worktree(tmp_path / "fix")
    there.write("app.py", CLEAN.replace("\n", "\r\n"))
    assert Cli(there.root).show(identifier)["status"] == "resolved"
