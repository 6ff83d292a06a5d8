"""Running accepted actions when several checkouts share the store."""

import sys

import pytest

from byway.core.errors import Refused
from byway.inbox import lookup
from byway.inbox.running import execute, recovery
from byway.inbox.running.preview import preview
from byway.runtime.desks import open_desk
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("team_url")]
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}


@pytest.fixture
def running(cli, tmp_path):
    """An item whose command runs in `cli`'s checkout until its `go` file appears."""
    go = tmp_path / "go"
    script = f"import os, time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.05)\n"
    (tmp_path / "wait.py").write_text(script)
    action = {"type": "run-command", "command": f'"{sys.executable}" "{tmp_path / "wait.py"}"'}
    identifier = cli.add(action=action)["suggestion_id"]
    cli("accept", identifier, "--no-run")
    processes = []

    def start():
        processes.append(cli.start("execute", identifier, "--yes"))
        wait_until(lambda: cli.show(identifier)["status"] == "in-progress")
        return processes[-1]

    yield identifier, start, go
    go.touch()
    for process in processes:
        process.communicate()


def test_the_loser_of_a_race_leaves_the_winners_run_alone(cli, clone, running):
    identifier, start, go = running
    with open_desk(clone().root) as theirs, recovery.claim(theirs, identifier, edits_files=False):
        shown = preview(theirs, lookup.find(theirs, identifier))
        winner = start()
        with pytest.raises(Refused, match="started it"):
            execute.carry_out(theirs, shown, lambda record: None)
    assert cli.show(identifier)["status"] == "in-progress"
    go.touch()
    assert winner.wait(30) == 0
    assert cli.show(identifier)["status"] == "completed"


def test_a_marker_left_by_a_crash_does_not_requeue_another_machines_run(cli, clone, running):
    identifier, start, _ = running
    theirs = clone()
    marker = theirs.repo.write(f".git/byway/running/{identifier}.command", "")
    start()
    assert theirs.show(identifier)["status"] == "in-progress"
    assert not marker.exists()


def test_a_crash_is_recovered_by_its_own_checkout_alone(cli, clone, running):
    identifier, start, _ = running
    process = start()
    process.kill()
    process.wait()
    assert clone().show(identifier)["status"] == "in-progress"
    assert cli.show(identifier)["status"] == "accepted"


def test_a_person_can_give_up_on_a_machine_that_has_gone(cli, clone, running):
    identifier, start, _ = running
    start().kill()
    theirs = clone()
    assert "running in another checkout" in theirs("reopen", identifier, expect=1).stderr
    overdue = {"BYWAY_EXECUTION_TIMEOUT_SECONDS": "0.001"}
    theirs("--as", "coder", "reopen", identifier, env=overdue, expect=1)
    assert theirs("reopen", identifier, "--json", env=overdue).json["status"] == "accepted"


def test_an_edit_accepted_elsewhere_is_shown_first_and_undone_only_where_applied(cli, repo, clone):
    identifier, theirs = cli.add(action=EDIT)["suggestion_id"], clone()
    cli("accept", identifier, "--no-run")
    assert "+# Better" in theirs("execute", identifier).stderr
    assert (repo.read("README.md"), theirs.repo.read("README.md")) == ("# Sample\n", "# Better\n")
    assert "not in this checkout" in cli("undo", identifier, expect=1).stderr
    theirs("undo", identifier)
    assert theirs.repo.read("README.md") == "# Sample\n"
