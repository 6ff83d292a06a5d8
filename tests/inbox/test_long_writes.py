"""A long import or batch commits in turns, and still ends up whole or not there at all."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from byway.core.errors import NotFound, StoreUnavailable
from byway.inbox import turns
from byway.inbox.filing import submit
from byway.store.query import Query
from tests.support.waiting import wait_until

COUNT = 30
SECRET = "ghp_" + "a" * 30
# Dies at its first pause, without tidying up, while its workers are still there.
DYING = """
import os, sys
from byway.cli.main import main
from byway.inbox import turns
from byway.store import query
query.PAGE, turns._TURN_SECONDS, turns.sleep = 2, -1, lambda seconds: os._exit(9)
main()
"""


def drafts():
    return [
        {"title": f"Idea number {n}", "description": f"It needs {SECRET}", "snooze_key": f"k{n}"}
        for n in range(COUNT)
    ]


@pytest.fixture
def pauses(monkeypatch):
    """Turns of two items. Each function in the list is called in one pause."""
    monkeypatch.setattr("byway.store.query.PAGE", 2)
    monkeypatch.setattr(turns, "_TURN_SECONDS", -1)
    calls = []
    monkeypatch.setattr(turns, "sleep", lambda seconds: calls and calls.pop(0)())
    return calls


@pytest.fixture(params=["add", "import"])
def command(request, cli, tmp_path):
    """Arguments that bring in COUNT items."""
    entries = drafts()
    if request.param == "import":
        first = cli.add()
        template = cli.exported()[0]
        cli("forget", first["suggestion_id"], "--yes")
        entries = [template | it | {"suggestion_id": f"sug-{n}"} for n, it in enumerate(entries)]
        mute = {"kind": "mute", "name": "noisy", "value": {"reason": f"It shows {SECRET}"}}
        entries.append({"byway_state": mute})
    (tmp_path / "input.json").write_text(json.dumps(entries))
    return [request.param, str(tmp_path / "input.json")]


def assert_whole(cli, command):
    found = [it for it in cli.exported() if it.get("title", "").startswith("Idea")]
    assert sorted(it["snooze_key"] for it in found) == sorted(f"k{n}" for n in range(COUNT))
    assert {len(it["audit_trail"]) for it in found} == {1}
    assert ("noisy" in cli("mute").stdout) == (command[0] == "import")
    assert not list(cli.root.glob(".git/byway/unfinished/*"))


def test_others_read_and_write_between_turns_and_leave_the_rest_to_it(cli, command, pauses):
    seen = []
    pauses.append(lambda: seen.append((cli.add()["outcome"], len(cli.everything()))))
    cli(*command)
    assert seen == [("created", 3)]
    assert_whole(cli, command)


def test_the_next_command_finishes_what_a_crash_cut_off(cli, desk, command):
    assert subprocess.run([sys.executable, "-c", DYING, *command], cwd=cli.root).returncode == 9
    assert desk.store.count(Query()) == 2
    kept = b"".join(path.read_bytes() for path in desk.project.unfinished_folder.iterdir())
    assert b"Idea number 29" in kept and SECRET.encode() not in kept

    wait_until(lambda: len(cli.everything()) == COUNT)  # its workers hold the lock until they end
    assert_whole(cli, command)


def test_a_store_that_fails_half_way_gets_the_rest_later(cli, command, pauses):
    def fail():
        raise StoreUnavailable("The disk is full.")

    pauses.append(fail)
    result = cli(*command, expect=None)
    assert "later command" in result.stderr
    assert result.exit_code == (1 if command[0] == "import" else 0)
    assert not list(cli.root.glob(".git/byway/spool/*"))  # a full disk has no room for two copies
    assert_whole(cli, command)


def test_ctrl_c_says_that_it_cancels_nothing(cli, command, pauses):
    def interrupt():
        raise KeyboardInterrupt

    pauses.append(interrupt)
    assert "later command will save the rest" in cli(*command, expect=130).stderr
    assert_whole(cli, command)


def test_nothing_is_taken_out_of_the_store_between_turns(cli, command, pauses):
    """A restore would leave only the later turns. A crash would bring back what was forgotten."""
    cli.add()
    cli("backup")
    refusals = []

    def take_out():
        early = next(it for it in cli.everything() if it["title"].startswith("Idea"))
        for arguments in (["forget", early["suggestion_id"]], ["restore"]):
            refusals.append(cli(*arguments, "--yes", expect=1).stderr)

    pauses.append(take_out)
    cli(*command)
    assert ["only partly saved" in text for text in refusals] == [True, True]
    assert_whole(cli, command)


@pytest.mark.parametrize("command", ["import"], indirect=True)
def test_private_items_are_imported_in_turns_too(cli, command, pauses):
    *records, mute = json.loads(Path(command[1]).read_text())
    for record in records:
        record["metadata"]["private"] = True
    Path(command[1]).write_text(json.dumps([*records, mute]))
    seen = []
    pauses.append(lambda: seen.append(len(cli.everything())))
    cli(*command)
    assert seen == [2]
    assert_whole(cli, command)


def test_a_copy_that_was_still_being_written_is_dropped(cli, desk):
    cli.add()
    desk.project.unfinished_folder.mkdir()
    (desk.project.unfinished_folder / "1-ab.partial").write_text('[{"title": "Cut o')
    assert len(cli.everything()) == 1
    assert not list(desk.project.unfinished_folder.iterdir())


def test_a_refused_revision_at_the_end_leaves_out_the_whole_batch(cli, desk, pauses):
    with pytest.raises(NotFound):
        submit.file(desk, [*drafts(), {**drafts()[0], "revises": "sug-missing"}])
    assert cli.everything() == []


def test_an_agents_filing_does_not_wait_for_a_large_batch_in_the_spool(cli, desk):
    cli.add()
    with desk.transaction():
        assert cli.add("A long one", rationale={"why": "so " * 400_000})["outcome"] == "spooled"
        assert cli.add("A short one")["outcome"] == "spooled"
    cli.add("A later one")
    assert desk.store.count(Query()) == 3
    assert len(cli.everything()) == 4
