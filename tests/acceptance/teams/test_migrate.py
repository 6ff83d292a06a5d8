"""`byway migrate`, in each direction."""

import json

import pytest

from byway.inbox.filing import submit
from byway.runtime.desks import open_desk
from byway.store import transfer
from byway.store.postgres.driver import PostgresDriver
from tests.support.postgres import PASSWORD, free_port, url_for

pytestmark = pytest.mark.slow
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}


@pytest.fixture
def url(postgres, database):
    return postgres.url(database)


@pytest.fixture
def history(cli):
    """More than a page of items, and one with each kind of past."""
    drafts = [{"title": f"Plain idea {n}", "description": f"Plain words {n}"} for n in range(260)]
    cli("add", "-", input=json.dumps(drafts))
    applied = cli.add("Improve the title", action=EDIT)["suggestion_id"]
    cli("accept", applied)
    cli("reject", cli.add("Résumé \U0001f600 of\u0000 it all")["suggestion_id"], "--reason", "No")
    cli.add("Résumé \U0001f600 of\u0000 it all")
    cli("mute", "add", "some-key")
    cli(
        "answer", cli("--as", "coder", "ask", "Which cache?", "--json").json["suggestion_id"], "LRU"
    )
    cli("list")
    return applied


def rows(cli):
    with open_desk(cli.root) as desk:
        driver = desk.store._driver
        return {
            table: set(
                driver.execute(
                    f"SELECT {', '.join(columns)} FROM {table} WHERE project = ?", (driver.project,)
                )
            )
            for table, columns in transfer.project_tables(driver).items()
        }


def test_there_and_back_every_row_survives(cli, repo, clone, url, history, tmp_path):
    before, tables = cli.exported(), rows(cli)
    assert all(tables.values())
    report = cli("migrate", "--to", url, "--json")
    assert (report.json["items"], report.json["merged"], report.json["verified"]) == (
        263,
        False,
        True,
    )
    assert PASSWORD not in report.stdout
    assert (cli.exported(), rows(cli)) == (before, tables)
    assert clone().exported(env={"BYWAY_STORE": url}) == before

    cli("migrate", "--to", tmp_path / "elsewhere")
    assert (cli.exported(), rows(cli)) == (before, tables)
    cli("undo", history)
    assert repo.read("README.md") == "# Sample\n"


def test_going_back_to_the_old_store_brings_it_up_to_date(cli, url):
    first = cli.add("Filed before the move")["suggestion_id"]
    cli("migrate", "--to", url)
    cli("reject", first)
    cli.add("Filed after the move")
    before = cli.exported()
    assert cli("migrate", "--to", "local", "--json").json["merged"]
    assert not (cli.root / ".git/byway/store-location").exists()
    assert cli.exported() == before


def test_a_second_person_merges_their_inbox_in(cli, clone, url):
    theirs = clone()
    cli.add("Cache the route table")
    theirs("reject", theirs.add("Split the billing module")["suggestion_id"], "--reason", "No")
    cli("migrate", "--to", url)
    theirs("migrate", "--to", url)
    assert len(cli.exported()) == 2 and cli.exported() == theirs.exported()
    assert cli.add("Split the billing module")["outcome"] == "suppressed"


def test_histories_that_disagree_are_refused_whole(cli, url):
    identifier, local = cli.add()["suggestion_id"], {"BYWAY_STORE": str(cli.root / ".git/byway")}
    cli("migrate", "--to", url)
    cli("reject", identifier)
    cli("defer", identifier, env=local)
    cli("ask", "Only in the old store?", env=local)
    before = cli.exported()
    assert (
        f"Both stores changed {identifier}"
        in cli("migrate", "--to", url, env=local, expect=1).stderr
    )
    assert cli.exported() == before


def test_private_items_stay_on_the_machine_and_come_back(cli, clone, url, postgres):
    public = cli.add("Cache the route table")["suggestion_id"]
    private = cli.add("Script the quokka chain", snooze_key="quokka", metadata={"private": True})
    cli("mute", "add", "quokka")
    before = cli.exported()
    assert cli("migrate", "--to", url, "--json").json["private"] == 1
    assert cli.exported() == before
    assert [line["suggestion_id"] for line in clone().exported(env={"BYWAY_STORE": url})] == [
        public
    ]
    assert not postgres.disk_holds("quokka")

    cli("migrate", "--to", "local")
    assert cli.exported() == before
    cli("migrate", "--to", url)
    cli("share", private["suggestion_id"], "--yes")
    assert cli.show(private["suggestion_id"])["audit_trail"][0]["action"] == "created"


def test_a_table_added_later_moves_too(cli, url, monkeypatch):
    from byway.store.migrations import v2_tokens

    added = (
        "CREATE TABLE later (project {text}, n {integer}, data {blob}, PRIMARY KEY (project, n))"
    )
    monkeypatch.setattr(v2_tokens, "STATEMENTS", (*v2_tokens.STATEMENTS, added))
    with open_desk(cli.root) as desk, desk.transaction():
        driver = desk.store._driver
        driver.execute("INSERT INTO later VALUES (?, 1, ?)", (driver.project, b"\0\xff"))
    cli("migrate", "--to", url)
    assert rows(cli)["later"] == {(1, b"\0\xff")}


def test_a_copy_that_differs_is_caught_and_nothing_changes(
    cli, url, postgres, database, monkeypatch
):
    cli.add("Cache the route table")
    cli.add("Kept private", metadata={"private": True})
    before, execute = cli.exported(), PostgresDriver.execute

    def garble(self, sql, values=()):
        return execute(
            self, sql, [v.replace("route", "root") if isinstance(v, str) else v for v in values]
        )

    monkeypatch.setattr(PostgresDriver, "execute", garble)
    assert "differs from the original" in cli("migrate", "--to", url, expect=1).stderr
    assert postgres.sql("SELECT count(*) FROM byway.audit", database) == [(0,)]
    assert cli.exported() == before


def test_a_process_that_still_has_the_old_store_loses_nothing(cli, url):
    cli.add("Filed before the move")
    with open_desk(cli.root, "coder") as stale:
        cli("migrate", "--to", url)
        [reply] = submit.file(
            stale, [{"title": "Filed too late", "description": "By an old server."}]
        )
    assert reply["outcome"] == "spooled"
    assert cli.show(reply["suggestion_id"])["title"] == "Filed too late"


def test_refusals_leave_the_inbox_where_it_is(cli, url):
    cli.add()
    assert "Only the user" in cli("--as", "coder", "migrate", "--to", url, expect=1).stderr
    assert "already in" in cli("migrate", "--to", "local", expect=1).stderr
    assert "refused" in cli("migrate", "--to", url_for([free_port()], "gone"), expect=1).stderr
    cli("migrate", "--to", " ", expect=2)
    assert "libpq keywords" in cli("migrate", "--to", "host=db dbname=inbox", expect=2).stderr
    cli("migrate", "--to", cli.root / "README.md", expect=1)
    assert not (cli.root / ".git/byway/store-location").exists()
    assert len(cli.exported()) == 1


def test_a_mute_lifted_in_the_team_does_not_return_with_the_old_store(cli, url):
    cli("mute", "add", "noise")
    cli("migrate", "--to", url)
    cli("mute", "lift", "noise")
    cli("migrate", "--to", "local")
    assert cli("mute", "list", "--json").json == []
