"""An item follows a real move made after it was filed, and nothing that only looks like one."""

import os

import pytest

from byway.inbox.staleness import checkout

SOURCE = "".join(f"value{n} = {n}\n" for n in range(30))
EDIT = {"file_path": "app.py", "edits": [{"old": "value7 = 7", "new": "value7 = 70"}]}
DELETIONS = [
    {"type": "delete-file", "file_path": "app.py"},
    {"patch": "*** Begin Patch\n*** Delete File: app.py\n*** End Patch\n"},
    {
        "patch": "--- a/app.py\n+++ /dev/null\n@@ -1,30 +0,0 @@\n-"
        + "-".join(SOURCE.splitlines(True))
    },
]


def add(cli, action):
    return cli.add(action=action)["suggestion_id"]


def twin(repo, name):
    os.utime(repo.write(name, SOURCE), (1e9, 1e9))


def committed_twin(repo):
    twin(repo, "lib/twin.py")
    repo.commit()
    repo.write("app.py", SOURCE)
    yield
    repo.write("lib/twin.py", SOURCE + "# uncommitted work\n")


def twin_staged_as_a_rename(repo):
    repo.write("app.py", SOURCE)
    repo.commit()
    twin(repo, "lib/twin.py")
    yield
    repo.git("rm", "--cached", "app.py")
    repo.git("add", "lib")


def twin_written_again(repo):
    repo.write("app.py", SOURCE)
    repo.commit()
    twin(repo, "twin.py")
    yield
    repo.git("stash", "-u")
    repo.git("stash", "pop")


def twin_moved(repo):
    repo.write("app.py", SOURCE)
    twin(repo, "lib/twin.py")
    yield
    (repo.root / "lib/twin.py").rename(repo.root / "lib/other.py")


def moved_before_the_filing(repo):
    repo.write("app.py", SOURCE)
    repo.commit()
    repo.git("mv", "app.py", "twin.py")
    repo.commit()
    repo.git("pack-refs", "--all")
    repo.write("app.py", SOURCE + "# a new file under the old name\n")
    yield
    repo.write("twin.py", SOURCE + "# more\n")


@pytest.mark.parametrize(
    "story",
    [
        committed_twin,
        twin_staged_as_a_rename,
        twin_written_again,
        twin_moved,
        moved_before_the_filing,
    ],
)
def test_a_file_that_was_there_already_is_never_taken_for_the_moved_one(repo, cli, story):
    steps = story(repo)
    next(steps)
    edit = add(cli, EDIT)
    deletion = cli.add("Delete the copy", action=DELETIONS[0])["suggestion_id"]
    next(steps, None)
    (repo.root / "app.py").unlink()
    cli("accept", edit, expect=1)
    assert cli.show(edit)["action"]["file_path"] == "app.py"
    assert cli.show(deletion)["status"] == "resolved"


@pytest.mark.parametrize("action", DELETIONS)
def test_a_delete_keeps_its_target_and_says_where_the_file_went(repo, cli, action):
    repo.write("app.py", SOURCE)
    repo.commit()
    identifier = add(cli, action)
    repo.git("mv", "app.py", "core.py")
    record = cli.show(identifier)
    assert record["status"] == "pending" and "moved to core.py" in record["metadata"]["stale"]
    cli("accept", identifier, "--yes", expect=1)
    assert repo.read("core.py") == SOURCE


def test_a_new_file_under_the_old_name_is_not_the_file_moved_back(repo, cli):
    repo.write("app.py", SOURCE)
    repo.commit()
    identifier = add(cli, EDIT)
    (repo.root / "app.py").rename(repo.root / "core.py")
    assert cli.show(identifier)["action"]["file_path"] == "core.py"
    repo.write("app.py", "value7 = 7\n")
    (repo.root / "core.py").unlink()
    assert cli.show(identifier)["action"]["file_path"] == "core.py"


def test_two_possible_places_are_both_named_and_neither_is_followed(repo, cli):
    repo.write("app.py", SOURCE)
    identifier = add(cli, EDIT)
    (repo.root / "app.py").rename(repo.root / "one.py")
    repo.write("two.py", SOURCE)
    record = cli.show(identifier)
    assert record["action"]["file_path"] == "app.py"
    assert "one.py" in record["metadata"]["stale"] and "two.py" in record["metadata"]["stale"]


def test_a_file_is_not_taken_for_deleted_when_git_runs_out_of_time(repo, cli, monkeypatch):
    repo.write("app.py", SOURCE)
    repo.commit()
    identifier = add(cli, DELETIONS[0])
    repo.git("mv", "app.py", "core.py")
    monkeypatch.setattr(checkout, "_GIT_SECONDS", 1e-9)
    assert cli.show(identifier)["status"] == "pending"
