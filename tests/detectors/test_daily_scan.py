"""`scan.daily`, from the real hook to the card that its background scan files."""

import pytest

from tests.support.drift import commit
from tests.support.hook_driver import Agent, run_hook
from tests.support.waiting import wait_until


@pytest.mark.slow
def test_a_new_session_starts_a_scan_that_files_new_drift_and_resolves_old(repo, cli):
    text = "Start at `src/app.py`.\n\nRead [the guide](docs/guide.md).\n"
    commit(repo, {"src/app.py": "a", "src/cart.py": "b", "CLAUDE.md": text})

    def pending():
        return [card["metadata"]["kind"] for card in cli("list", "--json").json]

    cli("scan")
    commit(repo, {"src/app.py": None, "docs/guide.md": "# Guide\n"})
    assert pending() == ["BROKEN_LINK"]

    done = run_hook(Agent(cli, "morning").payload("SessionStart"), env={"BYWAY_SCAN_DAILY": "1"})

    assert (done.returncode, done.stderr) == (0, b"")
    wait_until(lambda: pending() == ["MISSING_PATH"])
