"""`byway init --global`, alone and beside a project's own set-up."""

import json

import pytest

from byway.hosts import checks, table
from byway.project.project import Project
from tests.hosts.test_install import BOTH, LOCAL, THEIR_SETTINGS, load, put, snapshot
from tests.support.cli import Cli
from tests.support.hook_driver import Agent
from tests.support.repo import Repo

EVERY_HOST = [word for host in table.HOSTS if host.installer() for word in ("--host", host.name)]


def doctor(root):
    return [one for one in checks.check(Project.find(root)) if one.name in ("Claude Code", "Codex")]


@pytest.mark.parametrize("flags", [[], ["--global"]])
def test_no_host_touches_or_names_the_project_and_uninstall_is_exact(cli, repo, home, flags):
    put(home / ".claude/settings.json", THEIR_SETTINGS)
    put(home / ".claude.json", b'{"theme":"dark"}')
    at_home, in_project = snapshot(home), snapshot(repo.root)

    cli("init", "--global", *EVERY_HOST, "--yes")

    assert snapshot(repo.root) == in_project
    assert not any(bytes(repo.root) in data for data in snapshot(home).values() if data)
    assert cli("init", "--global", *EVERY_HOST, "--yes", "--json").json["changes"] == []
    assert "for every project" in cli("uninstall", *flags, "--yes").stdout
    assert (snapshot(home), snapshot(repo.root)) == (at_home, in_project)


def test_a_later_project_is_connected_and_stays_untouched_until_a_filing(cli, tmp_path):
    cli("init", "--global", *BOTH)
    later = Cli(Repo.create(tmp_path / "later").root)
    before, agent = snapshot(later.root), Agent(later, "first")

    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        agent.event(event)
    agent.byway("list")
    later("statusline", input=json.dumps(agent.payload("Status")))
    later("doctor", "--json", expect=None)

    assert snapshot(later.root) == before
    assert table.is_connected(Project.find(later.root))
    assert [one.ok and "every project" in one.detail for one in doctor(later.root)] == [True] * 2


@pytest.mark.parametrize("first_in", [[], ["--global"]])
@pytest.mark.parametrize("first_out", [[], ["--global"]])
def test_either_set_up_outlasts_the_other(cli, repo, home, first_in, first_out):
    put(home / ".claude.json", b'{"theme":"dark"}')
    before = snapshot(repo.root, home)
    cli("init", *first_in, *BOTH)
    cli("init", *([] if first_in else ["--global"]), *BOTH)
    # Claude Code runs a handler once, however many of its files name it.
    assert load(repo.root / LOCAL)["hooks"] == load(home / ".claude/settings.json")["hooks"]

    assert "still used by" in cli("uninstall", *first_out, "--yes").stdout

    left = [(one.ok, "in place" in one.detail, "every" in one.detail) for one in doctor(repo.root)]
    assert left == [(True, True, not first_out)] * 2
    cli("uninstall", "--yes")
    assert snapshot(repo.root, home) == before


def test_doctor_names_the_command_that_mends_it(cli, repo, home):
    cli("init", "--global", *BOTH)
    (home / ".claude.json").unlink()
    (home / ".codex/hooks.json").unlink()
    assert [(one.ok, "init --global" in one.remedy) for one in doctor(repo.root)] == [
        (False, True)
    ] * 2


def test_the_persons_status_line_and_later_edits_are_kept(cli, home):
    theirs = {"statusLine": {"type": "command", "command": "my-line"}}
    path = put(home / ".claude/settings.json", theirs)
    cli("init", "--global", *BOTH)
    put(path, load(path) | {"model": "x"})
    cli("uninstall", "--global", "--yes")
    assert load(path) == theirs | {"model": "x"}


def test_rules_that_the_person_wrote_are_not_taken_for_a_global_set_up(cli, repo, home):
    put(home / ".claude/settings.json", {"permissions": {"allow": ["Bash(byway add:*)"]}})
    put(home / ".codex/hooks.json", b"{broken")
    before = snapshot(home)
    cli("uninstall", "--yes")
    assert snapshot(home) == before and doctor(repo.root)[0].detail == "not set up"
