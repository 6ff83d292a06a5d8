"""A confirmation that is really killed: no handler runs, and locks and temporary files are left."""

import os
import subprocess
import sys

import pytest

from byway.decisions import audit, engine
from byway.decisions.files.decision_index import MasterIndex
from byway.documents.decision_records import read_decision
from tests.decisions.sample import SLUG, crowd_the_index

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")]

DIE_AT = """
import os, runpy, signal, sys
name = sys.argv.pop(1)
def die(event, args):
    if event in ("os.rename", "os.remove") and any(str(a).endswith(name) for a in args[:2]):
        if (event == "os.remove") == (name == "session.json"):
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
runpy.run_module("byway", run_name="__main__")
"""


@pytest.mark.parametrize(
    "file", [f"{SLUG}/adr.md", "history.md", ".decisions/CLAUDE.md", "checklist.md", "session.json"]
)
def test_a_kill_loses_no_row_and_a_rerun_finishes(driver, repo, cli, file):
    rows = crowd_the_index(repo, accepted=7)
    driver.reach("deliberation")
    confirm = ["decide", "confirm", SLUG, "--yes"]
    killed = subprocess.run([sys.executable, "-c", DIE_AT, file, *confirm], cwd=repo.root)
    assert killed.returncode == -9

    def kept():
        index = MasterIndex(repo.root)
        return {*index.page.outline.lines, *index.archive.outline.lines}

    assert set(rows) <= kept()
    cli(*confirm)
    assert set(rows) <= kept()
    assert read_decision(repo.root, SLUG).status == "confirmed"
    assert driver.read("log.md").count("**Event:** decision-confirmed") == 1
    assert engine.under_way(driver.desk) == []
    assert [each for each in audit.check(repo.root).issues if each.severity == "error"] == []
    assert [item["status"] for item in cli("list", "--status", "all", "--json").json] == [
        "completed"
    ]
    assert list(repo.root.glob(".decisions/**/*.tmp")) == []
