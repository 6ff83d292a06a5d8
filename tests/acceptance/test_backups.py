"""An inbox outlives its clone, a wrong clock and `git init`, and never passes to a fork."""

import os
import shutil
import time

import pytest

from tests.support.cli import Cli
from tests.support.repo import Repo

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Changed"}]}


def titles(cli):
    return sorted(record["title"] for record in cli.everything())


@pytest.fixture
def clone(repo, tmp_path):
    def make(name, address="https://example.com/team/app.git"):
        repo.git("clone", "-q", repo.root, tmp_path / name)
        Repo(tmp_path / name).git("remote", "set-url", "origin", address)
        return Cli(tmp_path / name)

    return make


@pytest.fixture
def deleted(clone):
    first = clone("first")
    first.add("From before")
    first.add("From before too")
    first("backup")
    shutil.move(first.root, first.root.with_name("bin"))


@pytest.mark.usefixtures("deleted")
@pytest.mark.parametrize("filed_first", [[], ["Meanwhile"]])
def test_a_new_clone_hears_of_the_inbox_and_restores_it(clone, filed_first):
    new = clone("new", "git@example.com:team/app")
    for title in filed_first:
        new.add(title)
    assert "`byway restore` brings it back" in new("list").stderr
    new("restore")
    assert titles(new) == ["From before", "From before too", *filed_first]
    assert new("list", "--json").stderr == ""


@pytest.mark.usefixtures("deleted")
@pytest.mark.parametrize("folder", ["first", "elsewhere"])
def test_a_fork_is_not_offered_the_originals_backups(clone, folder):
    fork = clone(folder, "https://example.com/other/app.git")
    assert fork("list", "--json").stderr == ""
    assert "no backup" in fork("restore", expect=1).stderr


def test_a_copy_made_while_the_state_folder_was_closed_follows_later(cli, home):
    blocker = home / ".local"
    blocker.touch()
    cli.add()
    blocker.unlink()
    cli("list")
    assert len(list(home.rglob("*-daily.db"))) == 1


@pytest.mark.parametrize("error", [-1e9, 1e9])
def test_the_clock_does_not_choose_the_backup(cli, monkeypatch, error):
    for title, shift in (("First one", 0), ("Second one", error), ("Third one", 0)):
        cli.add(title)
        wrong = time.time() + shift
        with monkeypatch.context() as clock:
            clock.setattr(time, "time", lambda now=wrong: now)
            saved = cli("backup", "--json").json["path"]
            os.utime(saved, (time.time(), time.time()))
        before = titles(cli)
        cli.add("Not in any backup")
        cli("restore")
        assert titles(cli) == before


def test_restore_passes_over_the_daily_backup_that_it_sets_off(cli, repo):
    cli.add("In the backup")
    cli.add("After the backup")
    (backup,) = (repo.root / ".git/byway/backups").iterdir()
    os.utime(backup.rename(backup.with_name("20000101-daily.db")), (0, 0))
    cli("restore")
    assert titles(cli) == ["In the backup"]


@pytest.mark.parametrize("in_backup", [True, False])
@pytest.mark.parametrize("corrupt", [True, False])
def test_an_edit_applied_since_the_backup_can_be_undone(cli, repo, in_backup, corrupt):
    cli.add("Sets off the daily backup")
    name = cli.add(action=EDIT)["suggestion_id"]
    if in_backup:
        cli("backup")
    cli("accept", name)
    if corrupt:
        (repo.root / ".git/byway/byway.db").write_bytes(b"garbage" * 999)
    else:
        cli("restore")
        assert cli.show(name)["title"] == "A plain suggestion"
    cli("undo", name)
    assert (repo.root / "README.md").read_text() == "# Sample\n"


def test_an_edit_undone_since_the_backup_stays_undone(cli):
    name = cli.add(action=EDIT)["suggestion_id"]
    cli("accept", name)
    cli("backup")
    cli("undo", name)
    cli("restore")
    assert cli.show(name)["status"] == "undone"


@pytest.fixture
def early(tmp_path):
    (tmp_path / "early/app").mkdir(parents=True)
    cli = Cli(tmp_path / "early/app")
    (cli.root / "README.md").write_text("# Sample\n")
    cli.name = cli.add("Before git", action=EDIT)["suggestion_id"]
    return cli


def test_an_inbox_begun_before_git_init_moves_into_git(early):
    import byway

    early("accept", early.name)
    with byway.Inbox(early.root) as running:
        running.list()
        Repo.create(early.root).commit()
        early("undo", early.name)
        running.ask("From a process that was running?")
    assert not (early.root / ".byway").exists()
    assert len(titles(early)) == 2


@pytest.mark.parametrize("in_subfolder", [True, False])
def test_an_inbox_that_is_not_read_is_named_and_can_be_taken_in(early, in_subfolder):
    early("accept", early.name, "--no-run")
    Repo.create(early.root.parent if in_subfolder else early.root).commit()
    if not in_subfolder:
        (early.root / ".byway/origin").chmod(0o400)
    early.add("After git")
    assert ".byway holds an inbox" in early("list").stderr
    assert ".byway holds an inbox" in early("doctor", expect=1).stdout
    early("restore", ".byway")
    assert (titles(early), early.show(early.name)["status"]) == (
        ["After git", "Before git"],
        "pending",
    )
