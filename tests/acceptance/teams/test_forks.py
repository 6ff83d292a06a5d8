"""A fork has the original's root commit, but not its inbox. Nor does a secret reach the team."""

import json
import shutil

import pytest

from byway.runtime.desks import open_desk
from tests.acceptance.test_secrets import TOKEN
from tests.support.cli import Cli
from tests.support.repo import Repo

pytestmark = pytest.mark.slow
OURS, THEIRS = "https://example.com/team/app.git", "https://example.com/other/app.git"


def titles(cli):
    return sorted(record["title"] for record in cli.everything())


@pytest.fixture(params=["postgresql", "folder"])
def store(request, tmp_path, monkeypatch):
    if request.param == "postgresql":
        return request.getfixturevalue("team_url")
    monkeypatch.setenv("BYWAY_STORE", str(tmp_path / "store"))
    return str(tmp_path / "store")


@pytest.fixture
def at(clone):
    def make(name, address):
        cli = clone(name)
        cli.repo.git("remote", *(("set-url", "origin", address) if address else ("rm", "origin")))
        return cli

    return make


@pytest.mark.parametrize("address", [THEIRS, None])
def test_a_fork_has_its_own_inbox_until_it_joins(store, at, address):
    original, fork = at("original", OURS), at("fork", address)
    original.add("In the original")
    assert "--join" in fork("list").stderr
    fork.add("In the fork")
    assert titles(at("mate", "ssh://git@example.com:22/Team/app")) == ["In the original"]
    assert titles(fork) == ["In the fork"]
    fork("migrate", "--to", store, expect=1)
    fork("migrate", "--to", store, "--join")
    assert titles(fork) == titles(original) == ["In the fork", "In the original"]


def test_migrating_a_fork_does_not_merge_it(store, at):
    original, fork = at("original", OURS), at("fork", THEIRS)
    original.add("In the original")
    fork("ask", "In the fork", env={"BYWAY_STORE": ""})
    fork("migrate", "--to", store, env={"BYWAY_STORE": ""})
    assert titles(original) == ["In the original"]
    assert titles(fork) == titles(at("its-mate", THEIRS)) == ["In the fork"]


def test_a_copied_folder_is_another_project_but_a_first_remote_is_not(
    store, cli, repo, at, tmp_path
):
    cli.add("In the original")
    assert titles(Cli(shutil.copytree(repo.root, tmp_path / "copy"))) == []
    repo.git("remote", "add", "origin", OURS)
    assert titles(cli) == titles(at("mate", OURS)) == ["In the original"]
    Repo(tmp_path / "copy").git("remote", "add", "origin", THEIRS)
    assert titles(Cli(tmp_path / "copy")) == []


def test_a_team_from_before_addresses_were_kept_stays_together(store, at, tmp_path):
    first, second = at("first", OURS), at("second", OURS)
    first.add("From before")
    second.add("From before too")
    second.repo.git("remote", "set-url", "origin", "https://example.com/mine/app.git")
    with open_desk(first.root) as desk:
        desk.store._driver.execute("DELETE FROM state WHERE project = ''")
    for note in tmp_path.rglob("membership.json"):
        note.unlink()
    everyone = (at("new", OURS), first, second)
    assert [len(titles(cli)) for cli in everyone] == [2, 2, 2]
    assert titles(at("fork", THEIRS)) == []


def test_a_secret_in_a_command_never_reaches_the_team(team_url, cli, clone, postgres):
    action = {"command": f"deploy {TOKEN}"}
    private = cli.add("With a secret", action=action)["suggestion_id"]
    public = cli.add("Without one", action={"command": "deploy"})["suggestion_id"]
    change = json.dumps({"action": action})
    assert "holds a secret" in cli("modify", public, "--from", "-", input=change, expect=2).stderr
    assert cli.add("Without one", action=action)["metadata"].get("private")
    theirs = clone()
    assert titles(theirs) == ["Without one"] and not postgres.disk_holds(TOKEN)
    cli("share", private, "--yes")
    theirs("reject", private)
    assert theirs.show(private)["action"]["command"] == action["command"]
