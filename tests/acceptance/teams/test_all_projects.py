"""Projects on a team store, in the list of all projects."""

import contextlib
from urllib.parse import urlsplit

import pytest

from byway.core.actors import PERSON
from byway.project.project import Project
from byway.runtime.pool import DeskPool
from byway.runtime.projects import Projects
from tests.support.cli import Cli
from tests.support.projects import EDIT, listed, project
from tests.support.relay import Relay
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_clones_show_shared_items_once_and_each_its_private_ones(
    postgres, database, tmp_path, home
):
    first, outside = project(tmp_path / "first"), Cli(home)
    first.repo.git("clone", "-q", ".", tmp_path / "second")
    second = Cli(tmp_path / "second")
    for clone in (first, second):
        clone("migrate", "--to", postgres.url(database))
    shared = second.add("Shared", action=EDIT)["suggestion_id"]
    second.add("Private", metadata={"private": True})
    first("list")
    assert sorted(listed(outside)) == [("first", "Shared"), ("second", "Private")]
    assert outside("analytics", "--json").json["filed"] == 2
    outside("accept", shared)
    assert first.repo.read("README.md") == "# Example\n"


def test_a_password_in_the_environment_is_not_written_down(postgres, database, tmp_path, home):
    url = postgres.url(database)
    assert urlsplit(url).password
    team = project(tmp_path / "team")
    team("add", "--title", "Shared", "--description", "The reasons", env={"BYWAY_STORE": url})
    (entry,) = (home / ".local/state/byway/projects").iterdir()
    assert f":{urlsplit(url).password}@" not in entry.read_text()
    assert listed(Cli(home), env={"BYWAY_STORE": url}) == [("team", "Shared")]


def test_a_silent_server_is_left_out_until_it_answers(postgres, database, tmp_path, home):
    local, team = project(tmp_path / "local"), project(tmp_path / "team")
    item = local.add("Local")["suggestion_id"]
    with Relay(postgres.port) as relay, contextlib.closing(DeskPool()) as pool:
        team("migrate", "--to", postgres.url(database).replace(str(postgres.port), str(relay.port)))
        team.add("Shared")
        relay.silent = True
        out, err = team.start("list", "--all").communicate(timeout=60)
        assert "Local" in out
        assert "team is left out. Its store does not answer." in err
        out, _ = Cli(home).start("reject", item).communicate(timeout=60)
        assert "Rejected" in out
        projects = Projects(Project.find(home), pool)

        def readable():
            with projects.overview(PERSON) as view:
                return [member.name for member in view.members]

        assert readable() == ["local"]
        relay.silent = False
        wait_until(lambda: readable() == ["local", "team"], 60)
