"""Databases as their administrators set them up: other settings, roles, limits and poolers."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from byway.runtime.desks import open_desk
from tests.support.postgres import PASSWORD, USER, Postgres, url_for

pytestmark = pytest.mark.slow


def as_role(url, role):
    return url.replace(f"//{USER}:", f"//{role}:")


def test_the_databases_own_defaults_change_nothing(cli, postgres, database):
    for setting in (
        "extra_float_digits = 0",
        "default_transaction_isolation = serializable",
        "standard_conforming_strings = off",
        "bytea_output = escape",
    ):
        postgres.sql(f"ALTER DATABASE {database} SET {setting}")
    cli.add(impact={"confidence": 0.1 + 0.2})
    before = cli.exported()
    cli("migrate", "--to", postgres.url(database))
    assert cli.exported() == before
    named = {"BYWAY_PROJECT": "it's a \\ 100% ?"}
    assert cli("ask", "Is this kept?", "--json", env=named).json["outcome"] == "created"


def test_a_second_role_is_told_what_to_be_granted(cli, team_url, postgres, database):
    cli.add()
    role = f"ada_{database}"
    postgres.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'")
    theirs = {"BYWAY_STORE": as_role(team_url, role)}
    assert "GRANT" in cli("list", env=theirs, expect=1).stderr
    postgres.sql(
        f"GRANT USAGE ON SCHEMA byway TO {role}; "
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA byway TO {role}",
        database,
    )
    assert cli("ask", "May I?", "--json", env=theirs).json["outcome"] == "created"


def test_a_full_server_is_shared_by_the_connections_that_it_has(cli, monkeypatch):
    with Postgres("max_connections = 4", "superuser_reserved_connections = 3") as server:
        server.sql(f"CREATE ROLE ada LOGIN PASSWORD '{PASSWORD}'")
        server.sql("CREATE DATABASE inbox OWNER ada")
        monkeypatch.setenv("BYWAY_STORE", as_role(server.url("inbox"), "ada"))
        cli.add()
        found = []
        with open_desk(cli.root) as other, open_desk(cli.root) as desk, desk.transaction():
            waiting = threading.Thread(target=lambda: found.extend(other.store.everything()))
            waiting.start()
            waiting.join(1.5)
        waiting.join()
        assert len(found) == 1


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_it_works_behind_pgbouncer(cli, postgres, database, mode, monkeypatch):
    if not shutil.which("pgbouncer"):
        pytest.skip("PgBouncer is not installed")
    work = (
        "import byway, sys\n"
        "inbox = byway.Inbox()\n"
        "for number in range(8):\n"
        "    title = f'Idea {sys.argv[1]} number {number}'\n"
        "    inbox.reject(inbox.add(title=title, description=title)['suggestion_id'])\n"
    )
    with postgres.pooler(mode) as port:
        monkeypatch.setenv("BYWAY_STORE", url_for([port], database))
        command = [sys.executable, "-c", work]
        writers = [subprocess.Popen([*command, name], cwd=cli.root) for name in "abc"]
        assert [writer.wait() for writer in writers] == [0, 0, 0]
        listing = cli.start("list", "--json", "--status", "rejected", "--limit", 0).communicate()
        assert len(json.loads(listing[0])) == 24


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_leaves_its_parents_connections_alone(cli, team_url):
    work = (
        "import byway, os, sys\n"
        "inbox = byway.Inbox()\n"
        "inbox.list()\n"
        "if child := os.fork():\n"
        "    os.wait()\n"
        "print(inbox.ask(f'Is {child} here?')['outcome'])\n"
    )
    ran = subprocess.run([sys.executable, "-c", work], cwd=cli.root, capture_output=True)
    assert (ran.stdout.split(), ran.stderr) == ([b"created"] * 2, b"")
