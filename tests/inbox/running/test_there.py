"""Deciding in one worktree on what was filed in another."""

import pytest

from byway import Inbox
from byway.core.errors import ContentChanged
from tests.support.cli import Cli


def edit(path, old="one", new="two"):
    return {"type": "edit-file", "file_path": path, "edits": [{"old": old, "new": new}]}


@pytest.fixture
def linked(repo, tmp_path):
    repo.write("shared.txt", "one\n")
    repo.commit()
    linked = repo.worktree(tmp_path / "login")
    linked.write("own.txt", "one\n")
    linked.commit()
    return linked


def file_in(tree, action):
    return Cli(tree.root).add(action=action)["suggestion_id"]


def test_lists_and_cards_name_the_origin_only_when_it_is_not_here(cli, linked):
    linked.git("branch", "-m", "sign-in")
    name = file_in(linked, {"type": "manual"})
    assert "on sign-in in login" in cli("list").stdout
    assert f"Filed on sign-in in {linked.root}" in cli("show", name).stdout.replace("\n", "")
    there = Cli(linked.root)
    assert "sign-in" not in there("list").stdout + there("show", name).stdout


def test_accept_applies_here_and_says_where_it_came_from(cli, repo, linked):
    said = cli("accept", file_in(linked, edit("shared.txt"))).stdout
    assert f"in this worktree, though it was filed on login in {linked.root}" in said
    assert (repo.read("shared.txt"), linked.read("shared.txt")) == ("two\n", "one\n")


def test_a_new_branch_is_not_said_to_be_this_worktree(cli, linked):
    said = cli("accept", file_in(linked, edit("shared.txt")), "--branch", "fix").stdout
    assert "on fix" in said
    assert "this worktree" not in said


def test_there_applies_checks_and_undoes_where_it_was_filed(cli, repo, linked):
    name = file_in(linked, edit("shared.txt"))
    said = cli("accept", name, "--there", env={"BYWAY_VERIFY": "git grep -q two"}).stdout
    assert f"That was in {linked.root}" in said
    assert (repo.read("shared.txt"), linked.read("shared.txt")) == ("one\n", "two\n")
    cli("undo", name)
    assert linked.read("shared.txt") == "one\n"


@pytest.mark.parametrize("path", ["own.txt", "shared.txt"])
def test_an_edit_that_fits_only_there_says_so_and_is_not_stale(cli, repo, linked, path):
    name = file_in(linked, edit(path))
    repo.write("shared.txt", "rewritten\n")
    refusal = cli("accept", name, expect=1).stderr
    assert "fits only where it was filed" in refusal
    assert f"byway accept {name} --there" in refusal
    assert "stale" not in cli("list").stdout
    assert "+two" in cli("show", name).stdout
    cli("review", input="a\nw\n")
    assert linked.read(path) == "two\n"


def test_there_follows_the_branch_and_not_the_folder(cli, repo, linked, tmp_path):
    name = file_in(linked, edit("own.txt"))
    linked.git("switch", "-q", "-c", "unrelated", "main")
    linked.write("own.txt", "one\n")
    assert "no worktree has that checked out" in cli("accept", name, "--there", expect=1).stderr
    assert "does not exist" not in cli("accept", name, expect=1).stderr
    repo.git("worktree", "add", "-q", tmp_path / "moved", "login")
    cli("accept", name, "--there")
    assert ((tmp_path / "moved/own.txt").read_text(), linked.read("own.txt")) == ("two\n", "one\n")


@pytest.mark.parametrize("step", [("branch", "-m", "renamed"), ("switch", "-q", "--detach")])
def test_there_is_still_the_worktree_that_carried_on(cli, linked, step):
    name = file_in(linked, edit("own.txt"))
    linked.git(*step)
    linked.commit()
    cli("accept", name, "--there")
    assert linked.read("own.txt") == "two\n"


def test_a_folder_that_is_no_worktree_is_never_there(cli, tmp_path):
    (outside := tmp_path / "own.txt").write_text("one\n")
    metadata = {"worktree": str(tmp_path), "branch": "other"}
    name = cli.add(action=edit("own.txt"), metadata=metadata)["suggestion_id"]
    cli("accept", name, "--there", expect=1)
    assert outside.read_text() == "one\n"


def test_a_command_runs_there_and_a_retry_stays_there(cli, linked):
    name = file_in(linked, {"type": "run-command", "command": "git add later.txt"})
    assert f"execute {name} --there" in cli("accept", name, "--there", "-y", expect=1).stderr
    linked.write("later.txt", "")
    cli("execute", name, "--there", "-y")
    assert linked.git("status", "--short") == "A  later.txt"


def test_an_approval_is_bound_to_the_files_there(repo, linked):
    name = file_in(linked, edit("shared.txt"))
    with Inbox(repo.root) as inbox:
        seen = inbox.preview(name)["there"]
        assert seen["worktree"] == str(linked.root)
        linked.write("shared.txt", "zero\none\n")
        with pytest.raises(ContentChanged):
            inbox.accept(name, there=True, expect=seen["digest"])
        done = inbox.accept(name, there=True, expect=inbox.preview(name)["there"]["digest"])
    assert done["execution"]["worktree"] == str(linked.root)
    assert linked.read("shared.txt") == "zero\ntwo\n"
