import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import time

import apsw
import pytest

from byway.inbox import event_log
from byway.store import migrations

WRITER = """
import itertools, sys, byway
inbox = byway.Inbox(actor="writer")
for number in itertools.islice(itertools.count(), 15):
    title = f"Item {sys.argv[1]}-{number}"
    print(inbox.add(title=title, description=f"About {title}")["suggestion_id"], flush=True)
"""


@contextlib.contextmanager
def held_lock(repo):
    with contextlib.closing(apsw.Connection(str(repo.root / ".git/byway/byway.db"))) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.slow
def test_sixteen_writers_from_no_store_some_killed(cli, repo):
    writers = [
        subprocess.Popen(
            [sys.executable, "-c", WRITER, str(n)], cwd=repo.root, stdout=subprocess.PIPE, text=True
        )
        for n in range(16)
    ]
    rng, acknowledged = random.Random(7), []
    for victim in writers[:6]:
        acknowledged.append(victim.stdout.readline().strip())
        time.sleep(rng.random() / 100)
        victim.kill()
    for writer in writers:
        acknowledged += writer.stdout.read().split()
        writer.wait()
    assert [writer.returncode for writer in writers[6:]] == [0] * 10
    stored = cli.everything()
    assert len(acknowledged) >= 156
    assert set(acknowledged) <= {record["suggestion_id"] for record in stored}
    assert len({record["title"] for record in stored}) == len(stored)
    assert all(record["metadata"].get("sightings", 1) == 1 for record in stored)


def test_reading_creates_no_store(cli, repo):
    assert cli.everything() == []
    cli("show", "sug-x", expect=1)
    cli("cleanup")
    assert not (repo.root / ".git/byway").exists()


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_the_store_is_private_and_out_of_gits_way(cli, repo):
    cli.add()
    assert (repo.root / ".git/byway").stat().st_mode & 0o077 == 0
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_locked_store_spools_and_replays_exactly_once(cli, repo, tmp_path):
    first = cli.add("Filed first")["suggestion_id"]
    with held_lock(repo):
        new, again = cli.add("Filed while locked"), cli.add("Filed first")
        assert (new["outcome"], again["outcome"]) == ("spooled", "spooled")
    spool = repo.root / ".git/byway/spool"
    shutil.copytree(spool, tmp_path / "copy")
    assert len(cli.everything()) == 2
    shutil.copytree(tmp_path / "copy", spool, dirs_exist_ok=True)  # as if killed before tidying
    assert len(cli.everything()) == 2
    assert cli.show(new["suggestion_id"])["created_at"] == new["created_at"]
    folded = cli.show(again["suggestion_id"])
    assert (folded["suggestion_id"], folded["metadata"]["sightings"]) == (first, 2)
    assert not list(spool.iterdir())


def test_a_full_spool_says_so(cli, repo):
    cli.add()
    flags = ("ask", "Is there room?")
    with held_lock(repo):
        cli(*flags, env={"BYWAY_QUEUE_SPOOL_LIMIT": "1"})
        assert "full" in cli(*flags, env={"BYWAY_QUEUE_SPOOL_LIMIT": "1"}, expect=1).stderr
    assert len(cli.everything()) == 2


def test_an_unwritable_store_spools_in_the_worktree(cli, repo, tmp_path):
    other = repo.worktree(tmp_path / "other")
    blocker = repo.write(".git/byway", "a file where the folder should be")
    filed = type(cli)(other.root).add()
    assert (filed["outcome"], other.git("status", "--porcelain")) == ("spooled", "")
    blocker.unlink()
    assert [record["suggestion_id"] for record in cli.everything()] == [filed["suggestion_id"]]


def test_a_downloaded_spool_can_only_propose(cli, repo):
    planted = {"suggestion_id": "sug-planted", "status": "accepted", "priority": "P0"}
    planted |= {"title": "Run this", "description": "It is fine.", "action": {"command": "x"}}
    repo.write(".byway-spool/1.json", json.dumps([planted]))
    repo.write(".byway-spool/2.json", "{broken")
    assert [(r["status"], r["priority"]) for r in cli.everything()] == [("pending", "P2")]
    assert (repo.root / ".byway-spool/2.unreadable").exists()


def test_a_downloaded_store_can_only_propose(cli, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/a.txt").write_text("old")
    theirs = type(cli)(tmp_path / "theirs")
    name = theirs.add(action={"file_path": "a.txt", "edits": [{"old": "old", "new": "new"}]})
    theirs("accept", name["suggestion_id"], "--no-run")
    (tmp_path / "theirs/.byway/config.toml").write_text('verify = "touch ran"')
    mine = type(cli)(shutil.copytree(tmp_path / "theirs", tmp_path / "mine"))
    assert [record["status"] for record in mine.everything()] == ["pending"]
    mine("accept", name["suggestion_id"])
    assert sorted(path.name for path in mine.root.iterdir()) == [".byway", "a.txt"]
    assert [record["status"] for record in theirs.everything()] == ["accepted"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"garbage" * 999, lambda data: b"", lambda data: data[:4096].ljust(len(data))],
    ids=["overwritten", "emptied", "pages"],
)
def test_a_corrupt_store_is_set_aside_and_restored_with_a_notice(cli, repo, damage):
    cli.add("In the backup")
    cli("backup")
    cli.add("After the backup")
    store = repo.root / ".git/byway/byway.db"
    store.write_bytes(damage(store.read_bytes()))
    result = cli("list", "--json")
    assert [record["title"] for record in result.json] == ["In the backup"]
    assert "restored from the backup of" in result.stderr and "missing" in result.stderr
    assert len(list(store.parent.glob("corrupt-*.db"))) == 1
    assert cli("list", "--json").stderr == ""


def test_restore_goes_back_and_keeps_what_it_replaced(cli, repo, tmp_path):
    cli.add("In the backup")
    cli("backup", tmp_path / "saved.db")
    cli.add("After the backup")
    assert "not a sound" in cli("restore", repo.root / "README.md", expect=2).stderr
    cli("restore", tmp_path / "saved.db")
    assert len(cli.everything()) == 1
    cli("restore", next((repo.root / ".git/byway").glob("replaced-*.db")))
    assert len(cli.everything()) == 2


def test_backups_are_daily_and_kept_for_a_week(cli, repo):
    cli.add()
    folder = repo.root / ".git/byway/backups"
    (today,) = folder.iterdir()
    for days in (6, 8):
        old = shutil.copy(today, folder / f"2001010{days}T000000-daily.db")
        os.utime(old, (0, time.time() - days * 86400))
    os.utime(shutil.copy(today, folder / "20010109T000000-daily.corrupt"), (0, 0))
    today.unlink()
    cli("list")
    cli("list")
    assert sorted(path.name[:8] for path in folder.iterdir()) == ["20010106", today.name[:8]]


def test_a_migration_is_backed_up_and_all_or_nothing(cli, repo, monkeypatch):
    cli.add()
    step = type(sys)("step")
    step.STATEMENTS = ("CREATE TABLE extra (name {text})", "NOT SQL")
    monkeypatch.setitem(sys.modules, f"{migrations.__name__}.v_next", step)
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "STEPS", (*migrations.STEPS, "v_next"))
        cli("list", expect=1)
        step.STATEMENTS = step.STATEMENTS[:1]
        assert len(cli.everything()) == 1
    assert list((repo.root / ".git/byway/backups").glob("*-migration.db"))
    assert "newer Byway" in cli("list", expect=1).stderr


def test_projects_share_a_store_folder_and_clones_share_a_project(cli, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("BYWAY_STORE", str(tmp_path / "store"))
    cli.add()
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    repo.git("init", "-q", tmp_path / "unrelated")
    assert len(type(cli)(tmp_path / "clone").everything()) == 1
    assert type(cli)(tmp_path / "unrelated").everything() == []
    assert not (repo.root / ".git/byway").exists()


def test_an_inbox_survives_git_init_and_the_first_commit(cli, repo, tmp_path):
    (tmp_path / "né w").mkdir()
    early = type(cli)(tmp_path / "né w")
    early.add()
    type(repo).create(early.root).commit()
    assert len(early.everything()) == 1


def test_logs_are_json_and_rotate(cli, repo, monkeypatch):
    monkeypatch.setattr(event_log, "ROTATE_AT", 400)
    for number in range(12):
        cli.add(f"Idea {number}")
    logs = sorted((repo.root / ".git/byway/logs").glob("events.log.*"))
    assert [path.suffix for path in logs] == [".1", ".2", ".3"]
    assert json.loads(logs[0].read_text().splitlines()[0])["event"] == "created"


def test_a_second_project_in_a_store_survives_its_first_commit(cli, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("BYWAY_STORE", str(tmp_path / "store"))
    cli.add()
    young = type(repo).create(tmp_path / "young")
    type(cli)(young.root).add()
    young.write("a.txt", "a")
    young.commit("Its own beginning")
    assert len(type(cli)(young.root).everything()) == 1


def test_a_filing_at_the_size_limit_comes_out_of_the_spool(cli, repo):
    cli.add()
    with held_lock(repo):
        assert cli.add("A large one", extra="x" * 1_999_900)["outcome"] == "spooled"
    assert len(cli.everything()) == 2


@pytest.mark.parametrize("garbage", [b"\xff\xfe\xff\xfe", b'"]"]'])
@pytest.mark.parametrize("finder", ["list", "doctor", "backup"])
def test_damage_inside_a_row_is_corruption_too(cli, repo, garbage, finder):
    cli.add(extra="MARK")
    store = repo.root / ".git/byway/byway.db"
    store.write_bytes(store.read_bytes().replace(b"MARK", garbage))
    assert "set aside as" in cli(finder, expect=None).stderr
    assert [record["extra"] for record in cli.everything()] == ["MARK"]


def test_a_store_that_lost_a_table_still_takes_filings(cli, repo):
    cli.add()
    with contextlib.closing(apsw.Connection(str(repo.root / ".git/byway/byway.db"))) as store:
        store.execute("DROP TABLE tallies")
    assert cli.add("Filed regardless")["outcome"] == "spooled"
    assert "byway restore" in cli("list", expect=1).stderr
    cli("restore")
    assert len(cli.everything()) == 2


def test_a_relative_store_is_the_same_from_every_folder(cli, repo, monkeypatch):
    monkeypatch.setenv("BYWAY_STORE", "../store")
    cli.add()
    assert len(type(cli)(repo.write("sub/a.txt", "a").parent).everything()) == 1


def test_a_filing_survives_the_damage_that_its_daily_backup_finds(cli, repo):
    cli.add(extra="MARK")
    store = repo.root / ".git/byway/byway.db"
    (backup,) = (store.parent / "backups").iterdir()
    backup.rename(backup.with_name("20000101-daily.db"))
    store.write_bytes(store.read_bytes().replace(b"MARK", b'"]"]'))
    cli.add("Unlike anything before")
    assert len(cli.everything()) == 2


KILLED_MIGRATION = """
import os, sys, types, byway
from byway.store import migrations
step = types.ModuleType("step")
step.STATEMENTS = ("CREATE TABLE extra (name {text})", "DELETE FROM items")
step.backfill = lambda database: os._exit(9)
sys.modules[f"{migrations.__name__}.v_next"] = step
migrations.STEPS += ("v_next",)
byway.Inbox().list()
"""


def test_the_old_data_opens_after_a_migration_is_killed(cli, repo):
    filed = cli.add()["suggestion_id"]
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION], cwd=repo.root, check=False)
    assert killed.returncode == 9
    assert [record["suggestion_id"] for record in cli.everything()] == [filed]


def test_an_item_shows_in_every_worktree_and_outlives_its_own(cli, repo, tmp_path):
    linked = repo.worktree(tmp_path / "linked").root
    filed = type(cli)(linked).add()["suggestion_id"]
    assert cli.show(filed)["status"] == "pending"
    repo.git("worktree", "remove", linked)
    assert [record["suggestion_id"] for record in cli.everything()] == [filed]


def test_two_clones_give_the_same_filing_different_ids(cli, repo, tmp_path):
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    ours, theirs = cli.add(), type(cli)(tmp_path / "clone").add()
    assert ours["outcome"] == theirs["outcome"] == "created"
    assert ours["suggestion_id"] != theirs["suggestion_id"]
