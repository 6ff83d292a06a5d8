"""Which checkouts are one project in a team store, and what they see of each other."""

import json

import pytest

import byway
from tests.support.cli import Cli
from tests.support.repo import Repo
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("team_url")]


def titles(cli, *flags, **options):
    return sorted(record["title"] for record in cli("list", "--json", *flags, **options).json)


def test_clones_share_an_inbox_and_other_projects_see_none_of_it(cli, repo, clone, stranger):
    ours = cli.add("Cache the route table", snooze_key="routes")
    repo.commit("Go on")
    theirs = clone()
    theirs("reject", ours["suggestion_id"], "--reason", "Too early", env={"USER": "ada"})
    decision = cli.show(ours["suggestion_id"])["audit_trail"][-1]
    assert decision["details"]["reason"] == "Too early"
    assert decision["details"]["login"].startswith("ada@")
    assert cli.add("Cache the route table")["outcome"] == "suppressed"

    assert titles(stranger, "--status", "all") == []
    stranger("--as", "developer", "show", ours["suggestion_id"], expect=1)
    same = stranger.add("Cache the route table", snooze_key="routes")
    assert (same["outcome"], same["similar"]) == ("created", [])


def test_a_branch_with_its_own_root_is_still_the_same_project(cli, clone):
    cli.add("Cache the route table")
    theirs = clone()
    theirs.repo.git("checkout", "-q", "--orphan", "pages")
    theirs.repo.commit("Publish")
    assert titles(theirs) == ["Cache the route table"]


def test_a_shallow_clone_does_not_guess_its_project(cli, repo, clone):
    project = cli.add("Filed in a full clone")["metadata"]["project_id"]
    repo.commit("Go on")
    shallow = clone("shallow", "--depth", "1")
    assert "git fetch --unshallow" in shallow("list", expect=1).stderr
    assert shallow.add("Filed in a shallow clone")["outcome"] == "spooled"

    both = ["Filed in a full clone", "Filed in a shallow clone"]
    assert titles(shallow, env={"BYWAY_PROJECT": project}) == both
    shallow.repo.git("fetch", "-q", "--unshallow")
    assert titles(shallow) == both


def test_an_id_guessed_before_the_first_commit_is_not_used_in_the_team(tmp_path, team_url):
    young = Repo.create(tmp_path / "young")
    Cli(young.root)("ask", "An early idea", env={"BYWAY_STORE": ""})
    young.commit("Begin a young project")
    Cli(young.root)("migrate", "--to", team_url, env={"BYWAY_STORE": ""})
    young.git("clone", "-q", young.root, tmp_path / "copy")
    assert titles(Cli(tmp_path / "copy")) == ["An early idea"]


def test_doctor_finds_a_checkout_that_joined_before_its_first_commit(tmp_path, team_url):
    young = Repo.create(tmp_path / "young")
    cli = Cli(young.root)
    cli.add("An early idea")
    young.commit("Begin a young project")
    assert titles(cli) == ["An early idea"]
    [team] = [c for c in cli("doctor", "--json", expect=1).json["checks"] if c["name"] == "team"]
    assert not team["ok"] and "byway migrate" in team["remedy"]

    cli("migrate", "--to", team_url)
    young.git("clone", "-q", young.root, tmp_path / "copy")
    assert titles(Cli(tmp_path / "copy")) == titles(cli) == ["An early idea"]


def test_folders_outside_git_are_separate_projects(tmp_path):
    first, second = Cli(tmp_path / "first"), Cli(tmp_path / "second")
    for cli in (first, second):
        cli.root.mkdir()
    first.add("Only in the first")
    second.add("Only in the second")
    assert (titles(first), titles(second)) == (["Only in the first"], ["Only in the second"])


def test_many_first_users_set_the_database_up_once(cli, postgres, database):
    from byway.store.migrations import STEPS

    starts = [cli.start("list", "--json") for _ in range(8)]
    for process in starts:
        out, err = process.communicate()
        assert (process.returncode, json.loads(out or "null")) == (0, []), err
    assert sorted(postgres.sql("SELECT step FROM byway.migrations", database)) == [
        (step,) for step in sorted(STEPS)
    ]


def test_an_upgrade_under_many_users_is_applied_once(cli, postgres, database):
    cli.add("Filed before the upgrade")
    postgres.sql(
        "DROP TABLE byway.tokens; DELETE FROM byway.migrations WHERE step = 'v2_tokens'", database
    )
    for process in [cli.start("list", "--json") for _ in range(6)]:
        out, err = process.communicate()
        assert process.returncode == 0, err
        assert len(json.loads(out)) == 1
    assert postgres.sql("SELECT count(*) FROM byway.tokens", database) == [(0,)]


def test_a_newer_format_is_refused(cli, postgres, database):
    cli.add()
    postgres.sql("INSERT INTO byway.migrations VALUES ('v99_future')", database)
    assert "Upgrade Byway" in cli.start("list").communicate()[1]


def test_tables_of_the_same_name_in_the_database_are_left_alone(cli, postgres, database):
    postgres.sql("CREATE TABLE items (n int); CREATE TABLE migrations (n int)", database)
    assert cli.add()["outcome"] == "created"
    assert postgres.sql("SELECT * FROM public.items", database) == []


def test_every_key_but_the_catalogue_leads_with_the_project(cli, postgres, database):
    cli.add()
    indexes = postgres.sql(
        "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'byway'", database
    )
    assert {table for table, text in indexes if "btree (project" not in text} == {
        "migrations",
        "sessions",
        "tokens",
    }


def test_lookups_use_their_own_index_whatever_the_statistics_say(cli, stranger, postgres, database):
    """A wrong index reads the whole project for each item: some 500,000 entries here."""
    from byway.store.postgres.pool import close_all

    def entries_read_by_filing(where):
        postgres.sql("SELECT pg_stat_reset()", database)
        drafts = [{"title": f"Idea {n}", "description": f"Described {n}"} for n in range(600)]
        assert where("add", "-", "--json", input=json.dumps(drafts)).json[0]["outcome"] == "created"
        close_all()  # a connection reports its counts as it ends
        count = "SELECT {} FROM pg_stat_user_{} WHERE relname = 'items'"
        wait_until(lambda: postgres.sql(count.format("n_tup_ins", "tables"), database) == [(600,)])
        return postgres.sql(count.format("sum(idx_tup_read)", "indexes"), database)[0][0]

    assert entries_read_by_filing(cli) < 150_000  # no statistics yet
    postgres.sql("ANALYZE", database)
    assert entries_read_by_filing(stranger) < 150_000  # statistics that lack this project


def test_a_graft_or_a_file_named_head_does_not_change_the_project(cli, repo, clone):
    repo.write("HEAD", "Not a branch")
    repo.git("replace", "--graft", repo.commit("Go on"))
    cli.add("Cache the route table")
    assert titles(clone()) == ["Cache the route table"]


def test_the_id_of_a_first_filing_is_kept_though_a_read_came_before(tmp_path):
    young = Repo.create(tmp_path / "young")
    with byway.Inbox(young.root) as inbox:
        inbox.list()
        inbox.ask("An early idea")
    young.commit("Begin a young project")
    assert titles(Cli(young.root)) == ["An early idea"]
