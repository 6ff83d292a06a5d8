"""Each folder here is what one release left on disk, with its export. None may ever be edited."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import apsw
import pytest

from byway.store.sqlite.driver import SqliteDriver

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/export.jsonl"))


def entries(text):
    return [json.loads(line) for line in text.splitlines()]


def holds(new, old):
    """Whether everything in `old` is still in `new`, which may have gained fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old.keys() - {"score"})
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def assert_whole(cli, release):
    now = entries(cli("export").stdout)
    for old in entries((release / "export.jsonl").read_text("utf-8")):
        assert any(holds(new, old) for new in now), old


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def test_there_is_a_stored_release():
    assert RELEASES


def test_an_old_store_opens_whole_and_works(cli, repo, release):
    shutil.copytree(release / "store", repo.root / ".git/byway")
    assert_whole(cli, release)
    assert len(cli("list", "--search", "spooled", "--json").json) == 1
    again = cli.add("Rewrite it in Rust")
    assert (again["outcome"], again["user_response"]["notes"]) == ("suppressed", "Pas cette année")
    assert cli.add("Another muted one", snooze_key="noisy")["outcome"] == "suppressed"
    assert cli("analytics", "--json").json


def test_an_old_store_that_cannot_be_written_is_still_read(cli, repo, release, monkeypatch):
    def refuse(driver):  # permissions do not stop root, who runs these tests in a container
        raise PermissionError(30, "Read-only file system")

    shutil.copytree(release / "store", repo.root / ".git/byway")
    monkeypatch.setattr(SqliteDriver, "_open_file", refuse)
    assert len(cli("list", "--status", "all", "--search", "日本語", "--json").json) == 1
    assert (repo.root / ".git/byway/byway.db").read_bytes() == (
        release / "store/byway.db"
    ).read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_an_old_store_on_a_full_disk_is_still_read(repo, release):
    shutil.copytree(release / "store", repo.root / ".git/byway")
    store = apsw.Connection(str(repo.root / ".git/byway/byway.db"))
    store.execute("CREATE TABLE padding AS SELECT zeroblob(10000000)")  # more than SQLite caches
    store.close()
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))\n"
        "from byway.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "list", "--status", "all", "--search", "日本語"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")
    assert "1 shown" in done.stderr


def test_an_old_export_imports_whole(cli, release):
    cli("import", release / "export.jsonl")
    assert_whole(cli, release)


def test_an_edit_applied_by_an_old_release_can_be_undone(cli, repo, release):
    shutil.copytree(release / "store", repo.root / ".git/byway")
    (journal,) = (repo.root / ".git/byway/undo").iterdir()
    here = json.dumps(str(repo.root))
    journal.write_text(journal.read_text("utf-8").replace('"/sample"', here), "utf-8")
    repo.write("README.md", "# Example\n")
    cli("undo", journal.stem)
    assert repo.read("README.md") == "# Sample\n"


def test_an_old_stores_fingerprints_are_worked_out_again(cli, repo, release):
    shutil.copytree(release / "store", repo.root / ".git/byway")
    with contextlib.closing(apsw.Connection(str(repo.root / ".git/byway/byway.db"))) as old:
        old.execute("UPDATE items SET fingerprint = 'by an earlier method'")
    assert cli.add("Rewrite it in Rust")["outcome"] == "suppressed"


def test_an_old_security_item_is_raised_to_p1_once_and_its_history_says_so(cli, repo):
    shutil.copytree(Path(__file__).with_name("0.1.0") / "store", repo.root / ".git/byway")
    for _ in range(2):
        (listed,) = cli("list", "--type", "security", "--priority", "P1", "--json").json
    trail = cli("show", listed["suggestion_id"], "--json").json["audit_trail"]
    reasons = [entry["details"]["reason"] for entry in trail if entry["action"] == "rescored"]
    assert reasons == ["It was P2. A security item is at least P1."]
