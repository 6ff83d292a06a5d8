"""Items close, go stale and follow renames. Other branches close nothing."""

import subprocess
import sys
import time

import pytest

from tests.support.cli import Cli

SOURCE = "import os\n\n\ndef total(rows):\n    result = 0\n    return sum(rows) + 1\n"
FIXED = SOURCE.replace(" + 1", " + offset(rows)")
EDIT = {
    "file_path": "app.py",
    "edits": [{"old": "sum(rows) + 1", "new": "sum(rows) + offset(rows)"}],
}
PATCH = {
    "patch": "diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n@@ -5,2 +5,2 @@\n"
    "     result = 0\n-    return sum(rows) + 1\n+    return sum(rows) + offset(rows)\n"
}
CODEX = {
    "patch": "*** Begin Patch\n*** Update File: app.py\n@@\n"
    "-    return sum(rows) + 1\n+    return sum(rows) + offset(rows)\n*** End Patch\n"
}
RENAMING = {"file_path": "app.py", "edits": [{"old": "total", "new": "add"}]}
REMOVAL = {"file_path": "app.py", "edits": [{"old": "import os\n", "new": ""}]}
DELETION = {"type": "delete-file", "file_path": "app.py"}


@pytest.fixture(autouse=True)
def app(repo):
    repo.write("app.py", SOURCE)
    repo.commit()


def add(cli, action):
    return cli.add(action=action)["suggestion_id"]


def state(cli, identifier):
    record = cli.show(identifier)
    return record["status"], "stale" in record["metadata"]


@pytest.mark.parametrize(
    ("action", "path", "content"),
    [
        (EDIT, "app.py", FIXED),
        (EDIT, "app.py", FIXED.replace("\n", "\r\n")),
        (RENAMING, "app.py", SOURCE.replace("total", "add")),
        (PATCH, "app.py", FIXED),
        (REMOVAL, "app.py", SOURCE.removeprefix("import os\n")),
        ({"file_path": "NOTES.md", "content": "Notes\n"}, "NOTES.md", "Notes\n"),
        (DELETION, "app.py", None),
    ],
)
def test_an_item_whose_change_was_made_closes_itself(repo, cli, action, path, content):
    identifier = add(cli, action)
    assert state(cli, identifier) == ("pending", False)
    (repo.root / path).unlink() if content is None else repo.write(path, content)
    assert cli("list", "--json").json == []
    last = cli.show(identifier)["audit_trail"][-1]
    assert (last["actor"], last["details"]["to"]) == ("byway", "resolved")
    assert cli("analytics", "--json").json["acceptance"]["rate"] is None


def test_closed_items_make_room_on_the_page(repo, cli):
    other = cli.add("An older note", impact={"confidence": 0.1})["suggestion_id"]
    add(cli, EDIT)
    repo.write("app.py", FIXED)
    assert [r["suggestion_id"] for r in cli("list", "--limit", 1, "--json").json] == [other]


@pytest.mark.parametrize("action", [EDIT, PATCH])
def test_an_edit_is_stale_while_it_does_not_apply(repo, cli, action):
    identifier = add(cli, action)
    repo.write("app.py", f"# A new first line\n{SOURCE}")
    assert state(cli, identifier) == ("pending", False)
    repo.write("app.py", "def total(rows):\n    raise NotImplementedError\n")
    assert "(stale)" in cli("list").stdout
    assert "no longer applies" in cli("show", identifier).stdout
    assert cli.show(identifier)["metadata"]["stale"].endswith(".")
    trail = cli.show(identifier)["audit_trail"]
    assert [entry["action"] for entry in trail] == ["created", "marked_stale"]
    repo.write("app.py", SOURCE)
    assert state(cli, identifier) == ("pending", False)


def test_only_a_file_that_existed_can_be_gone(repo, cli):
    note = cli.add("A note on the app", context={"related_files": ["app.py:3"]})["suggestion_id"]
    wish = cli.add("Write the tests", context={"related_files": ["test_app.py"]})["suggestion_id"]
    edit = add(cli, EDIT)
    (repo.root / "app.py").unlink()
    assert cli.show(note)["metadata"]["stale"] == "app.py is gone."
    assert [state(cli, i) for i in (edit, wish)] == [("pending", True), ("pending", False)]


@pytest.mark.parametrize(
    "action",
    [
        {"type": "delete-file", "file_path": "misspelt.py"},
        {"file_path": "app.py", "edits": [{"old": "import nothing_like_it\n", "new": ""}]},
    ],
)
def test_removing_what_was_never_there_is_stale_not_done(cli, action):
    assert state(cli, add(cli, action)) == ("pending", True)


def test_a_reopened_item_stays_open(repo, cli):
    identifier = add(cli, EDIT)
    repo.write("app.py", FIXED)
    assert state(cli, identifier)[0] == "resolved"
    cli("reopen", identifier)
    assert state(cli, identifier) == ("pending", True)


def test_an_edit_that_waits_for_another_is_not_stale(cli):
    follow_up = {"file_path": "app.py", "edits": [{"old": "offset(rows)", "new": "margin()"}]}
    context = {"prerequisites": [add(cli, EDIT)]}
    identifier = cli.add("Follow up", action=follow_up, context=context)["suggestion_id"]
    assert state(cli, identifier) == ("pending", False)


def plain_move(repo, edited=False):
    (repo.root / "app.py").unlink()
    repo.write("lib/core.py", SOURCE + "# moved\n" * edited)


def staged_move(repo):
    plain_move(repo)
    repo.git("add", "-A")


def two_moves_and_a_rewrite(repo):
    repo.git("mv", "app.py", "middle.py")
    repo.commit()
    repo.write("middle.py", SOURCE + "".join(f"value{n} = {n}\n" for n in range(60)))
    repo.commit()
    (repo.root / "lib").mkdir()
    repo.git("mv", "middle.py", "lib/core.py")
    repo.commit()


@pytest.mark.parametrize("action", [EDIT, PATCH, CODEX])
@pytest.mark.parametrize(
    "move", [plain_move, lambda repo: plain_move(repo, True), staged_move, two_moves_and_a_rewrite]
)
def test_renames_are_followed(repo, cli, action, move):
    identifier = cli.add(action=action, context={"related_files": ["app.py:6"]})["suggestion_id"]
    move(repo)
    (found,) = cli("list", "--file", "lib/core.py", "--json").json
    assert found["context"]["related_files"] == ["lib/core.py:6"]
    assert "stale" not in found["metadata"]
    cli("accept", identifier)
    assert "offset(rows)" in repo.read("lib/core.py")


def test_accepting_follows_a_rename_unasked(repo, cli):
    identifier = add(cli, EDIT)
    staged_move(repo)
    cli("accept", identifier)
    assert repo.read("lib/core.py") == FIXED


def test_renames_are_followed_outside_git(tmp_path):
    cli = Cli(folder := tmp_path / "plain")
    folder.mkdir()
    (folder / "app.py").write_text(SOURCE)
    identifier = add(cli, EDIT)
    (folder / "app.py").rename(folder / "main.py")
    assert cli.show(identifier)["action"]["file_path"] == "main.py"


def test_a_rename_on_one_branch_is_taken_back_on_the_other(repo, cli):
    identifier = add(cli, EDIT)
    repo.git("switch", "-c", "tidy")
    staged_move(repo)
    repo.commit()
    assert cli.show(identifier)["action"]["file_path"] == "lib/core.py"
    repo.git("switch", "main")
    assert cli.show(identifier)["action"]["file_path"] == "app.py"


@pytest.mark.parametrize("action", [EDIT, REMOVAL, DELETION])
@pytest.mark.parametrize("place", ["earlier commit", "later branch", "worktree"])
def test_absence_elsewhere_changes_nothing(repo, cli, tmp_path, action, place):
    identifier, there = add(cli, action), repo
    if place == "earlier commit":
        repo.git("switch", "--detach", "HEAD^")
    else:
        if place == "worktree":
            there = repo.worktree(tmp_path / "other")
        else:
            repo.git("switch", "-c", "other")
        there.git("rm", "app.py")
        there.commit()
    Cli(there.root)("cleanup")
    assert state(Cli(there.root), identifier) == ("pending", False)


def test_work_in_one_worktree_is_not_judged_by_another(repo, cli, tmp_path):
    there = repo.worktree(tmp_path / "feature")
    there.write("app.py", SOURCE + "print('debugging')\n")
    there.write("scratch.py", "x = 1\n")
    removal = {"file_path": "app.py", "edits": [{"old": "print('debugging')\n", "new": ""}]}
    add(Cli(there.root), removal)
    Cli(there.root).add("Delete it", action={"type": "delete-file", "file_path": "scratch.py"})
    assert ["stale" in r["metadata"] for r in cli("list", "--json").json] == [False, False]


def test_a_fix_on_a_branch_that_had_the_content_closes_the_item(repo, cli, tmp_path):
    identifier = add(Cli(repo.worktree(tmp_path / "feature").root), EDIT)
    repo.write("app.py", FIXED)
    assert state(cli, identifier)[0] == "resolved"


def test_uncommitted_work_carried_to_a_new_branch_is_still_checked(repo, cli):
    repo.write("app.py", f"# Never committed\n{SOURCE}")
    identifier = add(cli, EDIT)
    repo.git("switch", "-c", "feature")
    repo.write("app.py", FIXED)
    assert state(cli, identifier)[0] == "resolved"


def test_the_trunk_takes_over_from_a_merged_and_deleted_branch(repo, cli):
    repo.git("switch", "-c", "feature")
    repo.write("scratch.py", "x = 1\n")
    repo.commit()
    identifier = add(cli, {"type": "delete-file", "file_path": "scratch.py"})
    repo.git("switch", "main")
    assert state(cli, identifier) == ("pending", False)
    repo.git("merge", "feature")
    repo.git("rm", "scratch.py")
    assert state(cli, identifier) == ("pending", True)
    repo.git("branch", "-d", "feature")
    repo.commit()
    assert state(cli, identifier)[0] == "resolved"


def test_listing_starts_no_git_and_loads_no_planner_once_items_are_examined(repo, cli):
    def heavy_imports():
        command = [sys.executable, "-X", "importtime", "-m", "byway", "list"]
        log = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stderr
        return [name for name in ("subprocess", "byway.actions") if f" {name}\n" in log]

    add(cli, EDIT)
    assert heavy_imports() == []
    repo.write("app.py", "pass\n")
    time.sleep(0.05)
    assert heavy_imports() != []
    assert heavy_imports() == []


def test_changed_lists_the_items_on_the_current_diff(repo, cli):
    def titles(*more):
        return {record["title"] for record in cli("list", "--changed", "--json", *more).json}

    for path in ("app.py", "README.md", "new dir/né.py"):
        cli.add(f"About {path}", context={"related_files": [path]})
    cli.add("About nothing")
    assert titles() == set()
    repo.write("app.py", FIXED)
    repo.write("new dir/né.py", "")
    assert titles() == {"About app.py", "About new dir/né.py"}
    repo.git("add", "-A")
    assert titles("--file", "new dir") == {"About new dir/né.py"}
    repo.commit()
    assert titles() == set()


def test_changed_needs_git(tmp_path):
    Cli(tmp_path).add()
    assert "--file" in Cli(tmp_path)("list", "--changed", expect=1).stderr
