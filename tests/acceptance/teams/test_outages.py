"""Filing while the database is down, slow or silent, and what happens when it is back."""

import contextlib
import json
import os
import sys

import pytest

from byway.hooks.sync import sync as sync_outbox
from byway.project.files import locked
from byway.project.project import Project
from byway.runtime.desks import open_desk
from byway.store.local.outbox import Outbox
from tests.support.hook_driver import Agent, run_hook
from tests.support.postgres import PASSWORD, Postgres, free_port, url_for
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def spooled(cli):
    return list(cli.root.glob(".git/byway/spool/*.json"))


def test_filings_wait_out_a_crash_and_arrive_once(cli, postgres, monkeypatch):
    with Postgres() as server:
        monkeypatch.setenv("BYWAY_STORE", server.url("postgres"))
        before = cli.add("Filed before the crash")
        server.crash()
        during = [cli.add(f"Filed during the outage, {number}") for number in range(3)]
        assert {reply["outcome"] for reply in during} == {"spooled"}
        assert "Connection refused" in cli("list", expect=1).stderr

        server.start()
        for process in [cli.start("list", "--json") for _ in range(4)]:
            assert process.communicate()[1] == ""
        ids = sorted(reply["suggestion_id"] for reply in [before, *during])
        assert sorted(record["suggestion_id"] for record in cli.everything()) == ids
        assert [len(cli.show(each)["audit_trail"]) for each in ids] == [1] * 4
        assert spooled(cli) == []


def test_a_connection_that_died_while_idle_is_replaced_unnoticed(cli, team_url, postgres, database):
    cli.add("The first idea")
    for then in (
        lambda: cli.add("The second idea")["outcome"] == "created",
        lambda: cli.everything(),
    ):
        postgres.sql(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{database}'"
        )
        assert then()


@pytest.mark.parametrize("connected", [False, True], ids=["at connect", "in a query"])
def test_a_silent_server_is_waited_for_once(cli, relay, usual_hurry, connected):
    if connected:
        cli.add("Filed while all was well")
    relay.silent = True
    with usual_hurry():
        assert cli.add("Filed into the silence")["outcome"] == "spooled"

    attempts = relay.connections
    process = cli.start("ask", "Is anyone there?", "--json", env=_tracing_imports())
    out, imports = process.communicate(timeout=60)
    assert json.loads(out)["outcome"] == "spooled"
    assert "byway.inbox" in imports and "psycopg" not in imports
    assert relay.connections <= attempts + 1  # this process's pool may replace what it lost

    relay.silent = False
    assert len(json.loads(cli.start("list", "--json").communicate()[0])) == 2 + connected


def _tracing_imports():
    return os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}


def test_a_slow_link_spools_and_a_later_command_carries_the_filing_over(cli, relay, usual_hurry):
    cli.add("Filed while all was well")
    relay.delay = 0.2
    with usual_hurry():
        slow = cli.add("Filed over a slow link")
    assert slow["outcome"] == "spooled"
    assert cli.show(slow["suggestion_id"])["status"] == "pending"
    relay.delay = 0
    assert cli.add("Filed once it was quick again")["outcome"] == "created"


def test_another_writer_holding_the_lock_does_not_hold_a_filing(cli, team_url):
    with open_desk(cli.root) as other, other.transaction():
        reply = cli.add()
    assert reply["outcome"] == "spooled"
    assert cli.show(reply["suggestion_id"])["status"] == "pending"


@pytest.mark.parametrize("fault", ["lose reply", "hang", "lose request"])
@pytest.mark.parametrize("earlier", [None, "pending", "rejected"])
def test_an_unacknowledged_commit_counts_once(cli, relay, usual_hurry, fault, earlier):
    assert cli.everything() == []
    if earlier:
        first = cli.add()["suggestion_id"]
    if earlier == "rejected":
        cli("reject", first)
    relay.at_commit = fault
    with usual_hurry() if fault == "hang" else contextlib.nullcontext():
        reply = cli.add()
    assert (reply["outcome"], relay.at_commit, len(spooled(cli))) == ("spooled", None, 1)

    [record] = cli.everything()
    trail = [entry["action"] for entry in cli.show(reply["suggestion_id"])["audit_trail"]]
    assert (
        trail
        == {
            None: ["created"],
            "pending": ["created", "repeat"],
            "rejected": ["created", "status_change", "suppressed"],
        }[earlier]
    )
    assert record["metadata"].get("sightings", 1) == (2 if earlier else 1)
    assert spooled(cli) == []


def test_an_unacknowledged_decision_says_that_it_may_have_been_saved(cli, relay):
    assert cli.everything() == []
    # Were this filing spooled, its replay would be the commit that loses its reply.
    relay.delay = 0.2
    identifier = cli.add()["suggestion_id"]
    relay.delay, relay.at_commit = 0, "lose reply"
    assert "may or may not have been saved" in cli("reject", identifier, expect=1).stderr
    assert cli.show(identifier)["status"] == "rejected"


def test_a_filing_after_a_long_outage_replays_only_part_of_the_backlog(cli, team_url, monkeypatch):
    monkeypatch.setenv("BYWAY_STORE", url_for([free_port()], "gone"))
    for number in range(25):
        cli.add(f"Waiting idea number {number}")
    monkeypatch.setenv("BYWAY_STORE", team_url)
    assert len(spooled(cli)) == 25
    cli.add("The first after the outage")
    assert spooled(cli)
    assert len(cli.everything()) == 26


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://byway:hunter2@127.0.0.1:{port}/{database}",
        "postgresql://byway@127.0.0.1:{port}/{database}?password=hunter2",
        "postgresql://byway:hunter2@127.0.0.1:{closed}/{database}",
        "postgresql://byway:a@hunter2@127.0.0.1:{port}/{database}",
        "postgresql://127.0.0.1:hunter2/x@127.0.0.1:{port}/{database}",
        "postgresql://127.0.0.1:{port}/hunter2@127.0.0.1:{port}/{database}",
        "postgresql://byway:hunter2%zz@127.0.0.1:{port}/{database}",
        "postgresql://byway:hunter2@127.0.0.1:{port}/{database}?nonsense=1",
        "postgresql://byway:hunter2@[::1/{database}",
        "mysql://byway:hunter2@127.0.0.1:{port}/{database}",
    ],
)
def test_a_password_reaches_no_message_or_file(cli, postgres, database, url):
    url = url.format(port=postgres.port, closed=free_port(), database=database)
    commands = (
        ["ask", "Is this kept?"],
        ["list"],
        ["doctor"],
        ["token", "list"],
        ["serve", "--shared"],
    )
    results = [cli(*command, env={"BYWAY_STORE": url}, expect=None) for command in commands]
    results.append(cli("migrate", "--to", url, expect=None))
    assert all(result.exit_code for result in results[1:])
    files = [path.read_bytes() for path in cli.root.glob(".git/byway/**/*") if path.is_file()]
    said = "".join(result.stdout + result.stderr for result in results)
    assert "fault of its own" not in said
    assert "hunter2" not in said and not any(b"hunter2" in data for data in files)


def test_doctor_names_the_server_without_its_password(cli, team_url, postgres, database):
    report = cli("doctor", expect=None).stdout
    assert f"postgresql://127.0.0.1:{postgres.port}/{database}, PostgreSQL" in report
    assert PASSWORD not in report


def test_without_the_extra_a_filing_is_kept_and_the_remedy_is_named(cli, team_url, monkeypatch):
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "byway.store.postgres.statements", None)
        assert cli.add()["outcome"] == "spooled"
        assert "[postgres]" in cli("list", expect=1).stderr
    assert len(cli.everything()) == 1


def test_an_answer_from_another_machine_arrives_with_no_connection_per_tool_call(cli, clone, relay):
    agent = Agent(cli, "session-a", env={"BYWAY_HOOKS_SYNC_SECONDS": "3600"})
    question, theirs = agent.ask(), clone()
    bystander = Agent(theirs, "session-b", env=agent.env)
    theirs("answer", question, "Memcached")

    def sync(session, cursor):
        """As if an hour had passed."""
        (session.cli.root / ".git/byway/synced").unlink(missing_ok=True)
        told = session.tool().context
        _wait_for_sync(session.cli, lambda reached: reached == cursor)
        return told + session.tool().context

    _wait_for_sync(cli, bool)
    assert sync(agent, 2).count("Memcached") == 1
    assert sync(bystander, 2) == ""

    connections = relay.connections
    assert [agent.tool().context for _ in range(50)] == [""] * 50
    # Each of the three syncs started above runs in the background, and may connect late.
    assert relay.connections - connections <= 3


def test_a_decision_made_here_needs_no_sync(cli, team_url):
    agent = Agent(cli, "session-a", env={"BYWAY_HOOKS_SYNC_SECONDS": "3600"})
    shell = {"CLAUDE_CODE_SESSION_ID": agent.session}
    question = cli("ask", "Which cache?", "--json", env=shell).json["suggestion_id"]
    (cli.root / ".git/byway/synced").touch()

    for answer in ("Memcached", "Valkey"):
        cli("answer", question, answer)
        assert answer in agent.event("Stop").context
        assert agent.tool().context == ""


def test_an_agent_is_not_told_that_a_teammates_edit_changed_its_own_copy(cli, clone, team_url):
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}
    agent = Agent(cli, "session-a", env={"BYWAY_HOOKS_SYNC_SECONDS": "3600"})
    cli.add("An idea that makes the local folder")
    (cli.root / ".git/byway/synced").touch()
    clone()("accept", agent.add(action=edit))

    sync_outbox(Project.find(cli.root))

    assert "another checkout" in agent.tool().context


def _cursor(cli):
    with contextlib.closing(Outbox(cli.root / ".git/byway", patience=5)) as outbox:
        return outbox.facts().get("cursor")


def _wait_for_sync(cli, has_arrived):
    """The lock is taken only afterwards: a sync that finds it held gives up."""
    wait_until(lambda: has_arrived(_cursor(cli)))
    with locked(cli.root / ".git/byway/sync.lock", timeout=60):
        pass


def test_the_hook_never_loads_the_driver_even_when_the_server_hangs(cli, relay):
    agent = Agent(cli, "session-a")
    cli.add()
    (cli.root / ".git/byway/synced").touch()
    relay.silent = True
    for event in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"):
        ran = run_hook(
            agent.payload(event),
            cwd=cli.root,
            env={"PYTHONPROFILEIMPORTTIME": "1", "BYWAY_HOOKS_SYNC_SECONDS": "3600"},
        )
        assert ran.returncode == 0
        assert b"apsw" in ran.stderr and b"psycopg" not in ran.stderr
