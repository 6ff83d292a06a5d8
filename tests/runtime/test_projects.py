"""One inbox for all of a person's projects."""

import contextlib
import json
import random
import shutil
import time

import apsw
import click
import pytest

import byway
from byway.cli.commands import accept
from byway.cli.item_commands import complete_id
from byway.core import priority
from byway.core.clock import HOUR, parse_time
from byway.inbox.filing import submit
from byway.runtime.desks import open_desk
from tests.support.cli import Cli
from tests.support.projects import EDIT, listed, project

IN_CLAUDE = {"CLAUDECODE": "1"}
BOTH = [("api", "Of the api"), ("site", "Of the site")]


@pytest.fixture
def outside(home):
    return Cli(home)


@pytest.fixture
def api(tmp_path):
    cli = project(tmp_path / "api")
    cli.item = cli.add("Of the api", action=EDIT, impact={"confidence": 0.9})["suggestion_id"]
    return cli


@pytest.fixture
def site(tmp_path):
    cli = project(tmp_path / "site")
    cli.item = cli.add("Of the site", action=EDIT, impact={"confidence": 0.8})["suggestion_id"]
    return cli


def test_the_order_is_that_of_a_full_sort_on_every_page(tmp_path, outside):
    rng, blocking = random.Random(3), {"a": "security", "b": "feature", "c": "security"}
    for name, category in blocking.items():
        cli = project(tmp_path / name)
        cli.repo.write(".git/byway/config.toml", f'[priority]\nblocking_types = ["{category}"]\n')
        with open_desk(cli.root) as desk:
            for batch, hours in enumerate((60, 30, 12, 1)):
                desk.now = lambda hours=hours: time.time() - hours * HOUR
                drafts = [
                    {
                        "title": f"Item {name} {batch} {n}",
                        "description": "The reasons",
                        "type": rng.choice(["security", "feature", "documentation"]),
                        "impact": {"confidence": rng.choice([0.2, 0.5, 1, rng.random()])},
                        "effort": {"complexity": rng.choice(["trivial", "complex"])},
                    }
                    for n in range(8)
                ]
                submit.file(desk, drafts)
    every = [(n, it) for n in blocking for it in Cli(tmp_path / n).everything()]
    now = time.time()

    def rank(pair):
        name, item = pair
        blocks = item["priority"] == "P0" and item["type"] == blocking[name]
        created = parse_time(item["created_at"])
        score = priority.base(item) * priority.urgency(now - created)
        return -int(item["priority"][1]), blocks, score, created, item["suggestion_id"]

    expected = [(name, item["title"]) for name, item in sorted(every, key=rank, reverse=True)]
    assert len(expected) == 96
    assert len({rank(pair)[:2] for pair in every}) > 3
    assert listed(outside, "--limit", 0) == expected
    for offset, limit in ((0, 1), (0, 20), (7, 13), (31, 40), (90, 20)):
        page = listed(outside, "--offset", offset, "--limit", limit)
        assert page == expected[offset : offset + limit]


def test_outside_a_project_a_listing_means_all(api, site, outside, home):
    shown = outside()
    assert [line.split()[2] for line in shown.stdout.splitlines()] == ["api", "site"]
    assert "2 pending in 2 projects" in shown.stderr
    assert listed(site, "--all") == listed(outside) == BOTH
    assert outside("list", "--json").json[0]["project"] == {"name": "api", "root": str(api.root)}
    assert [set(item) & {"project"} for item in api("list", "--json").json] == [set()]
    assert all("shown_at" in cli.show(cli.item)["metadata"] for cli in (api, site))
    assert not (home / ".byway").exists()


def test_filters_narrow_each_project(api, site, outside):
    assert listed(api, "--project", "site") == listed(api, "--project", site.root) == BOTH[1:]
    assert "Did you mean site?" in outside("list", "--project", "sit", expect=1).stderr
    assert listed(outside, "--file", "README.md") == BOTH
    assert listed(outside, "--file", api.root / "README.md") == BOTH[:1]
    site.repo.write("README.md", "# Sample\nMore\n")
    assert listed(outside, "--changed") == BOTH[1:]
    outside("list", "--search", "x" * 2000, expect=2)


def test_an_id_acts_in_its_own_project_from_any_folder(api, site, outside):
    assert f"In site: {site.root}" in api("show", site.item).stdout
    applied = api("accept", site.item[:12], "--json").json
    assert applied["project"]["name"] == "site"
    assert (api.repo.read("README.md"), site.repo.read("README.md")) == (
        "# Sample\n",
        "# Example\n",
    )
    assert "(in site)" in outside("undo", site.item).stdout
    outside("reopen", site.item)
    changed = outside("modify", api.item, site.item, "--priority", "P3", "--json").json
    assert [item["project"]["name"] for item in changed] == ["api", "site"]
    outside("mute", "add", api.item, site.item[4:12])
    assert listed(outside) == []
    assert "list --all" in outside("show", "sug-none", expect=1).stderr


def test_ids_of_all_projects_are_completed_outside_one(api, site):
    offered = complete_id(click.Context(accept.command), None, "")
    assert [each.value for each in offered] == [api.item, site.item]


def test_a_script_has_the_roles_that_each_project_gives_it(api, site, outside):
    site.repo.write(".git/byway/config.toml", '[roles]\norchestrators = ["boss"]\n')
    outside("--as", "boss", "reject", api.item, site.item, expect=1)
    assert [cli.show(cli.item)["status"] for cli in (api, site)] == ["pending", "rejected"]


def test_a_command_does_not_inherit_the_store_of_the_callers_project(api, site, tmp_path):
    run = {"command": "byway add --title Followed --description Ten-letters"}
    item = site.add("Run it", action=run)["suggestion_id"]
    api("accept", item, "--yes", env={"BYWAY_STORE": str(tmp_path / "own"), "BYWAY_PROJECT": "api"})
    assert "Followed" in [it["title"] for it in site.everything()]


def test_review_decides_and_takes_back_in_each_project(api, site, outside):
    shown = outside("review", input="a\nu\nr\nNo\na\n").stdout
    assert "1 of 2  api" in shown
    assert "2 of 2  site" in shown
    assert [cli.show(cli.item)["status"] for cli in (api, site)] == ["rejected", "completed"]
    assert (api.repo.read("README.md"), site.repo.read("README.md")) == (
        "# Sample\n",
        "# Example\n",
    )


def test_analytics_pool_the_decisions(api, site):
    api("reject", api.item, api.add("Second")["suggestion_id"], api.add("Third")["suggestion_id"])
    site("accept", site.item)
    report = api("analytics", "--all", "--json").json
    assert (report["filed"], report["acceptance"]["rate"]) == (4, 0.25)
    assert api("analytics", "--project", "site", "--json").json["acceptance"]["rate"] == 1


@pytest.mark.parametrize(
    ("name", "env"), [("bot", None), (None, IN_CLAUDE), ("user", IN_CLAUDE)], ids=str
)
def test_an_agent_is_never_shown_another_projects_items(api, site, outside, name, env):
    acting = ["--as", name] if name else []
    for command in ("list --all", "list --project site", "analytics --all", "serve --all"):
        assert "only the project" in api(*acting, *command.split(), env=env, expect=1).stderr
    for command in ("projects", "projects drop site", f"show {site.item}"):
        refused = api(*acting, *command.split(), env=env, expect=1)
        assert "Of the site" not in refused.stdout + refused.stderr
    assert outside(*acting, "list", "--json", env=env).json == []


def test_projects_are_listed_dropped_and_known_again(api, site, outside, tmp_path):
    project(tmp_path / "unused")("list")
    found = outside("projects", "--json").json
    assert [(it["name"], it["pending"]) for it in found] == [("api", 1), ("site", 1)]
    site("projects", "drop", "site")
    assert listed(outside) == BOTH[:1]
    site("list")
    assert listed(outside) == BOTH


def test_names_tell_like_folders_apart(tmp_path, outside):
    for folder in ("work", "play"):
        project(tmp_path / folder / "api").add(f"At {folder}")
    assert sorted(listed(outside)) == [("play/api", "At play"), ("work/api", "At work")]
    assert "play/api, work/api" in outside("list", "--project", "api", expect=2).stderr


def test_worktrees_are_one_project_that_outlives_them(tmp_path, outside):
    main = project(tmp_path / "main")
    linked = Cli(main.repo.worktree(tmp_path / "linked").root)
    linked.add("From a worktree")
    assert listed(linked, "--all") == [("main", "From a worktree")]
    shutil.rmtree(linked.root)
    assert listed(outside) == [("main", "From a worktree")]


def test_a_moved_project_is_named_until_it_is_used_in_its_new_place(api, site, outside, tmp_path):
    site.root.rename(tmp_path / "www")
    shown = outside("list")
    assert "Of the api" in shown.stdout
    assert [line for line in shown.stderr.splitlines() if "site is left out" in line]
    assert "site is left out" in outside("show", site.item, expect=1).stderr
    assert not site.root.exists()
    Cli(tmp_path / "www")("list")
    assert [it["name"] for it in outside("projects", "--json").json] == ["api", "www"]


def test_a_locked_store_holds_up_nothing(api, site, outside):
    with contextlib.closing(apsw.Connection(str(site.root / ".git/byway/byway.db"))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "Of the site" in outside("list").stdout
        other.execute("ROLLBACK; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").fetchall()
        shown = outside("list", "--json")
        assert [item["title"] for item in shown.json] == ["Of the api"]
        assert "site is left out" in shown.stderr
        assert "locked" in shown.stderr
        outside("reject", api.item)


def test_a_copied_clone_makes_an_id_ambiguous(api, outside, tmp_path):
    copy = Cli(shutil.copytree(api.root, tmp_path / "copy"))
    copy("list")
    refusal = outside("accept", api.item, expect=2).stderr
    assert f"{api.item} in api, {api.item} in copy" in refusal
    copy("accept", api.item)
    assert api.repo.read("README.md") == "# Sample\n"


def test_a_store_named_in_the_environment_belongs_to_its_project(api, outside, tmp_path):
    own = {"BYWAY_STORE": str(tmp_path / "store")}
    site = project(tmp_path / "site")
    site("add", "--title", "Of the site", "--description", "The reasons", env=own)
    assert sorted(listed(outside)) == sorted(listed(site, "--all", env=own)) == BOTH
    (tmp_path / "store").rename(tmp_path / "unmounted")
    assert "site is left out. Its store is no longer at" in outside("list").stderr
    assert not (tmp_path / "store").exists()


def test_a_damaged_or_unwritable_list_stops_nothing(api, site, outside, home):
    folder = home / ".local/state/byway/projects"
    for path, text in zip(folder.iterdir(), ("{", json.dumps({"root": 1})), strict=True):
        path.write_text(text)
    api("list")
    assert listed(outside) == BOTH[:1]
    shutil.rmtree(folder)
    folder.touch()
    assert site.add("Still filed")["outcome"] == "created"


def test_python_covers_all_projects(api, site, tmp_path):
    with byway.Inbox(api.root) as inbox:
        assert [(it["project"]["name"], it["title"]) for it in inbox.list(all=True)] == BOTH
        assert [it["title"] for it in inbox.list(project="site")] == ["Of the site"]
        inbox.accept(site.item, expect=inbox.preview(site.item)["digest"])
        assert site.repo.read("README.md") == "# Example\n"
        assert inbox.analytics(all=True)["filed"] == 2
        with byway.Inbox(api.root, actor="bot") as agent:
            with pytest.raises(byway.NotPermitted):
                agent.list(all=True)
            with pytest.raises(byway.NotFound):
                agent.get(site.item)
        site.root.rename(tmp_path / "www")
        with pytest.warns(RuntimeWarning, match="site is left out"):
            assert len(inbox.list(all=True)) == 1
        assert [bool(it["problem"]) for it in inbox.projects()] == [False, True]
        inbox.drop_project("site")
        assert len(inbox.projects()) == 1
