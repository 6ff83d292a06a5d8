"""Undo among branches and stashes."""

import pytest

BASE = "one\ntwo\nthree\nfour\nfive\n"


def accept(cli, *edits):
    edits = [{"file_path": path, "old": old, "new": new} for path, old, new in edits]
    name = cli.add(action={"edits": edits})["suggestion_id"]
    cli("accept", name)
    return name


@pytest.fixture(autouse=True)
def on_a_feature_branch(repo):
    repo.write("f", BASE)
    repo.commit()
    repo.git("branch", "trunk")
    repo.git("switch", "-qc", "feature")


@pytest.mark.parametrize("committed", [True, False])
def test_a_branch_that_never_had_a_line_does_not_gain_it(cli, repo, committed):
    repo.write("f", BASE + "trace()\n")
    if committed:
        repo.commit()
    name = accept(cli, ("f", "trace()\n", ""))
    repo.write("other", "work\n")
    repo.commit()
    repo.git("switch", "-q", "trunk")
    assert "branch feature" in cli("undo", name, expect=1).stderr
    assert repo.read("f") == BASE
    repo.git("switch", "-q", "feature")
    cli("undo", name)
    assert repo.read("f") == BASE + "trace()\n"


@pytest.mark.parametrize("arrives", [("merge", "-q"), ("merge", "--squash"), ("cherry-pick", "-x")])
def test_undo_waits_for_the_change_to_reach_a_branch(cli, repo, arrives):
    repo.write("other", "work\n")
    repo.commit()
    name = accept(cli, ("f", "two", "2"))
    repo.commit()
    repo.git("switch", "-q", "trunk")
    assert "branch feature" in cli("undo", name, expect=1).stderr
    assert cli.show(name)["status"] == "completed"
    repo.git(*arrives, "feature")
    cli("undo", name)
    assert repo.read("f") == BASE


@pytest.mark.parametrize("flags", [(), ("--include-untracked",)])
def test_a_stashed_change_is_undone_once_it_is_back(cli, repo, flags):
    name = accept(cli, ("new", "", "made\n"), ("f", "two", "2"))
    repo.git("stash", *flags)
    assert "stash@{0}" in cli("undo", name, expect=1).stderr
    repo.git("stash", "pop")
    cli("undo", name)
    assert repo.git("status", "--porcelain") == ""


def test_a_line_of_stashed_work_is_not_put_into_the_clean_file(cli, repo):
    repo.write("f", "mine\n" + BASE + "trace()\n")
    name = accept(cli, ("f", "trace()\n", ""))
    repo.git("stash")
    assert "stash@{0}" in cli("undo", name, expect=1).stderr
    assert repo.read("f") == BASE


def test_undo_survives_a_rebase(cli, repo):
    repo.write("f", BASE + "trace()\n")
    repo.commit()
    name = accept(cli, ("f", "trace()\n", ""))
    repo.commit()
    repo.git("switch", "-q", "trunk")
    repo.write("other", "work\n")
    repo.commit()
    repo.git("rebase", "trunk", "feature")
    cli("undo", name)
    assert repo.read("f") == BASE + "trace()\n"


def test_a_file_put_back_by_hand_does_not_hold_up_the_rest(cli, repo):
    name = accept(cli, ("new", "", "made\n"), ("f", "two", "2"))
    repo.write("f", BASE)
    cli("undo", name)
    assert repo.git("status", "--porcelain") == ""
