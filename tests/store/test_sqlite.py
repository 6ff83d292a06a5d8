"""What SQLite's own documentation warns of."""

import contextlib
import os
import shutil
import subprocess
import sys

import apsw
import pytest

from byway.core.errors import StoreUnavailable
from byway.inbox.admin import erase
from byway.inbox.filing import submit
from byway.project.files import locked


@pytest.fixture
def kind():
    return "sqlite"


@pytest.fixture
def file(repo):
    return repo.root / ".git/byway/byway.db"


def opened(path):
    return contextlib.closing(apsw.Connection(str(path)))


FORKING = """
import os, byway
inbox = byway.Inbox()
inbox.list()
reading, writing = os.pipe()
if os.fork() == 0:
    os.read(reading, 1)
    print(inbox.add(title="From the child", description="After the parent left.")["outcome"])
    os._exit(0)
inbox.close()
os.write(writing, b".")
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_childs_filing_survives_its_parent_closing_the_store(cli):
    cli.add()
    said = subprocess.check_output([sys.executable, "-uc", FORKING], cwd=cli.root, text=True)
    assert (said, len(cli.everything())) == ("created\n", 2)


def test_a_backup_copied_into_place_by_hand_gets_its_write_ahead_log(cli, file):
    cli.add()
    shutil.copy(cli("backup", "--json").json["path"], file)
    with opened(file) as reader:
        assert len(cli.everything()) == 1
        reader.execute("BEGIN; SELECT * FROM items").fetchall()
        assert cli.add("Filed beside a reader")["outcome"] == "created"


def test_commits_are_flushed_to_the_drive_itself(store, put):
    put()
    settings = ("synchronous", "fullfsync", "journal_mode")
    assert [store._driver.execute(f"PRAGMA {s}")[0][0] for s in settings] == [2, 1, "wal"]


def test_nothing_is_saved_after_sqlite_rolls_a_transaction_back(store, put):
    put()
    driver = store._driver
    [(pages,)] = driver.execute("PRAGMA page_count")
    driver.execute(f"PRAGMA max_page_count = {pages + 2}")
    with pytest.raises(StoreUnavailable) as failure, driver.transaction():
        with pytest.raises(StoreUnavailable, match="full"):
            store.set_state("kind", "large", "x" * 100_000)
        store.set_state("kind", "small", 1)
    assert store.states() == [] and "restore" not in str(failure.value)


def test_any_error_of_sqlites_lets_a_filing_spool(cli, file):
    cli.add()
    with opened(file) as other:
        other.execute("CREATE UNIQUE INDEX only_one ON items (project)")
    assert cli.add("Breaks a constraint")["outcome"] == "spooled"


def test_a_filing_does_not_wait_for_another_process_to_recover_the_store(cli, file):
    cli.add()
    file.write_bytes(b"garbage" * 999)
    with locked(file.with_name("recovery.lock")):
        assert cli.add("Filed meanwhile")["outcome"] == "spooled"
    assert len(cli.everything()) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_a_folder_may_have_any_name(cli, repo, tmp_path):
    odd = type(cli)(type(repo).create(tmp_path / os.fsdecode(b"caf\xe9 ?#%41")).root)
    assert odd.add()["outcome"] == "created"
    odd("backup", "--json")
    odd.add("After the backup")
    odd("restore", "--json")
    assert len(odd.everything()) == 1


def test_a_file_saved_among_the_backups_does_not_pass_for_the_newest(cli, file):
    cli.add()
    cli("backup", file.parent / "backups/mine.db")
    cli.add("A second one")
    cli("backup")
    cli("restore")
    assert len(cli.everything()) == 2


def test_restoring_does_not_revive_a_revoked_token(cli):
    cli("token", "create", "leaked")
    cli("backup")
    cli("token", "revoke", "leaked")
    cli("restore")
    assert [bool(token["revoked_at"]) for token in cli("token", "list", "--json").json] == [True]


def test_erasing_names_the_files_that_it_could_not_clear(cli, desk, file):
    draft = {"title": "A secret idea", "description": "Only for me."}
    secret = submit.file(desk, [draft])[0]["suggestion_id"]
    file.with_name("corrupt-1.db").write_bytes(b"A secret idea" * 99)
    with opened(file) as reader, desk.store.impatient(0.01):
        reader.execute("BEGIN; SELECT * FROM items").fetchall()
        erase.erase(desk, [secret])
    said = cli("list").stderr
    assert "corrupt-1.db" in said and "byway.db-wal" in said


@pytest.mark.parametrize(
    "trick",
    [
        "DELETE FROM tallies WHERE status = 'accepted'",
        "CREATE TRIGGER again AFTER UPDATE ON items BEGIN "
        "UPDATE items SET record = old.record, status = old.status; END",
    ],
)
def test_a_copied_store_that_was_edited_still_only_proposes(cli, tmp_path, trick):
    (tmp_path / "theirs").mkdir()
    theirs = type(cli)(tmp_path / "theirs")
    name = theirs.add(action={"file_path": "a.txt", "content": "new"})["suggestion_id"]
    theirs("accept", name, "--no-run")
    with opened(theirs.root / ".byway/byway.db") as store:
        store.execute(trick)
    mine = type(cli)(shutil.copytree(theirs.root, tmp_path / "mine"))
    assert mine.show(name)["status"] == "pending"


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be renamed there")
def test_a_process_that_held_the_damaged_file_does_not_harm_its_replacement(cli, desk):
    cli.add()
    with desk.transaction():
        desk.store._driver.execute("UPDATE items SET record = 'not JSON'")
    assert "set aside" in cli.start("list").communicate()[1]
    crash = "import byway, os; byway.Inbox().ask('Only in the log?'); os._exit(0)"
    subprocess.run([sys.executable, "-c", crash], cwd=cli.root, check=True)
    assert len(list(desk.store.everything())) == len(cli.everything()) == 2
