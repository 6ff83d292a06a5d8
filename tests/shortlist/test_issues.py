"""Issues, through the real `gh` against a server on loopback."""

import shutil

import pytest

from byway.shortlist.atoms import atom_files
from tests.building.conftest import atom, do  # noqa: F401
from tests.support.adviser import EDIT, ID, PLAN, idea, task
from tests.support.github_server import HOST, GitHub

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("gh"), reason="gh is not installed"),
]


def issue(number, title, body=None, state="OPEN"):
    return {"number": number, "title": title, "body": body, "state": state}


@pytest.fixture
def github(shop, monkeypatch):
    with GitHub() as server:
        server.issues = [issue(7, "Till freezes"), issue(8, "Old", state="CLOSED")]
        shop.git("remote", "add", "origin", f"http://{HOST}/someone/shop.git")
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def suggest(cli, **env):
    return cli("suggest", "--json", "--n-judges", 1, env=env)


def test_only_open_issues_are_anchors_whatever_the_terminal_settings(cli, adviser, github):
    adviser.ideas = [idea("Fix the freeze", "#7"), idea("Redo the old", "#8")]
    report = suggest(cli, GH_FORCE_TTY="1", GH_PAGER="sed s/^/x/", CLICOLOR_FORCE="1").json
    assert [item["anchor"] for item in report["items"]] == ["#7"] and not report["warnings"]


def test_an_ask_in_an_issue_is_triaged_and_dies_with_the_issue(cli, do, adviser, github, shop):  # noqa: F811
    shop.write("docs/plan.md", PLAN + "- **Issue:** #9\n")
    shop.commit()
    github.issues += [
        issue(9, "Pair the reader", "**Type:** operator"),
        issue(10, "Stale prices", "It is merged.\r\n\r\nPlease run the import."),
    ]
    adviser.tasks = [task("Download the prices", "#10"), task("Pair the reader", "#9")]
    (item,) = cli("suggest", "--uat", "--json").json["items"]
    assert do(item["id"], EDIT, "--dry-run").json["outcome"] == "dry-run"
    github.issues[-1]["state"] = "CLOSED"
    assert "issue #10 is closed" in do(item["id"], EDIT, expect=1).stderr


def test_an_issue_of_unknown_state_is_still_built(do, atom, github):  # noqa: F811
    atom_files.update(atom, {"anchor": "#7"})
    github.status = 502
    assert do(ID, EDIT).json["outcome"] == "proposed"


def test_listing_asks_stays_off_the_network(cli, github):
    github.status = 502
    listed = cli("suggest", "--uat", "--list-asks", "--json")
    assert listed.json and not listed.stderr


def test_having_no_issues_to_read_is_no_fault(cli, adviser, shop, github):
    github.has_issues = False
    assert not suggest(cli).json["warnings"]
    assert not suggest(cli, GH_TOKEN="", GH_HOST="").json["warnings"]
    shop.git("remote", "set-url", "origin", "http://forge.localhost/someone/shop.git")
    assert not suggest(cli).json["warnings"]
    shop.git("remote", "remove", "origin")
    assert not suggest(cli).json["warnings"]


@pytest.mark.parametrize("status", [401, 502])
def test_a_failure_is_not_taken_for_no_issues(cli, adviser, github, status):
    github.status = status
    assert f"Open issues were not read: gh failed: HTTP {status}" in suggest(cli).stderr


def test_more_issues_than_are_read(cli, adviser, github):
    github.issues = [issue(n, f"Drill {n} fails") for n in range(150, 0, -1)]
    result = suggest(cli)
    assert "newest 100" in result.stderr and result.json["grounding"]["open_issues"] == 100
