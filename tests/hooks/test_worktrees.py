"""Who hears what, with agents in several worktrees."""

import sqlite3
from contextlib import closing

import pytest

from byway import Inbox
from byway.store.local import outbox
from tests.support.cli import Cli
from tests.support.hook_driver import Agent

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
OUTDATED = "your copy is out of date"


@pytest.fixture
def linked(repo, tmp_path):
    linked = repo.worktree(tmp_path / "login")
    linked.write("login.py", "pass\n")
    linked.commit()
    return linked


@pytest.fixture
def author(agent, linked):
    return Agent(Cli(linked.root), "session-login", host="codex")


def hand_off(path):
    return {"type": "edit-file", "file_path": path}


@pytest.mark.parametrize("there", [False, True])
def test_only_agents_in_the_changed_worktree_hear_of_an_outdated_copy(agent, author, cli, there):
    name, neighbour = author.add(action=EDIT), Agent(author.cli, "session-n")
    agent.tool(), neighbour.tool()
    for command in (["accept", "--notes", "Thanks", *(["--there"] if there else [])], ["undo"]):
        cli(*command, name)
        assert Agent(cli, f"newcomer-{command[0]}").event("SessionStart").context == ""
        inside, outside = (neighbour, agent) if there else (agent, neighbour)
        heard = author.tool().context
        assert "Thanks" in heard
        assert (OUTDATED in heard) == there
        assert inside.tool().context.count(OUTDATED) == 1
        assert outside.tool().context + inside.tool().context == ""


def test_an_heir_in_another_worktree_keeps_its_copy(agent, author, cli):
    name = author.add(action=EDIT)
    author.event("SessionEnd")
    cli("accept", name, "--there")
    assert "your copy did not change" in agent.tool().context


def test_an_edit_that_no_agent_filed_and_its_quick_undoing_are_heard(agent, cli):
    name = cli.add(by="user", action=EDIT)["suggestion_id"]
    agent.tool()
    cli("accept", name)
    assert agent.event("Stop").context == ""
    assert OUTDATED in agent.tool().context
    cli("undo", name), cli("reopen", name)
    assert "restored" in agent.tool().context


@pytest.mark.parametrize("decision", [["accept"], ["revise", "Shorter"]])
@pytest.mark.parametrize("detached", [False, True])
def test_work_on_a_branchs_files_waits_for_an_agent_there(
    agent, author, linked, cli, decision, detached
):
    if detached:
        linked.git("switch", "-q", "--detach")
    name = author.add(action=hand_off("login.py"))
    author.event("SessionEnd")
    linked.commit()
    cli(decision[0], name, *decision[1:])
    assert agent.event("SessionStart").context + agent.tool().context == ""
    assert name in Agent(author.cli, "session-next").tool().context


def test_a_file_that_the_branch_changed_is_its_own_and_others_are_not(agent, author, linked, cli):
    common = author.add("Reword the heading", action=hand_off("README.md"))
    author.event("SessionEnd")
    cli("accept", common)
    assert common in agent.tool().context
    linked.write("README.md", "# Login\n")
    own = author.add("Explain logging in", action=hand_off("README.md"))
    author.event("SessionEnd")
    cli("accept", own)
    assert agent.tool().context == ""


def test_once_the_branch_is_merged_any_agent_takes_its_work(agent, author, repo, linked, cli):
    name = author.add(action=hand_off("login.py"))
    author.event("SessionEnd")
    assert "with the next agent on login" in cli("accept", name).stdout
    repo.git("merge", "-q", "--squash", "login")
    repo.commit()
    repo.git("worktree", "remove", linked.root)
    assert "Hand-off" in agent.event("SessionStart").context


def test_an_author_that_left_the_branch_hears_the_note_but_gets_no_work(author, linked, cli):
    name = author.add(action=hand_off("login.py"))
    author.cli = cli
    author.tool()
    cli("accept", name, "--notes", "Soon, please")
    heard = author.tool().context
    assert "Soon, please" in heard
    assert "Hand-off" not in heard
    assert "Hand-off" in Agent(Cli(linked.root), "session-next").tool().context
    author.cli = Cli(linked.root)
    assert author.tool().context == ""


def test_lists_and_cards_say_who_holds_accepted_work(author, cli):
    name = author.add(action=hand_off("login.py"))
    assert cli("accept", name, "--json").json["holder"] == "codex in login, at its next step"
    author.tool()
    assert "(with codex in login)" in cli("list", "--status", "open").stdout
    author.event("SessionEnd")
    assert "nobody: its agent's session has ended" in cli("show", name).stdout
    assert "holder" not in cli("export").stdout
    mine = cli.add("A note to self", by="user")["suggestion_id"]
    assert cli("accept", mine, "--json").json["holder"] == "nobody"


@pytest.mark.parametrize(
    ("action", "command"),
    [
        (EDIT, ["accept"]),
        (EDIT, ["accept", "--no-run"]),
        ({"command": "git status"}, ["accept", "--yes"]),
        ({"command": "git no-such-verb"}, ["accept", "--yes"]),
        (hand_off("README.md"), ["accept"]),
        (EDIT, ["defer"]),
    ],
)
def test_the_author_hears_the_note_and_that_its_action_was_altered(agent, cli, action, command):
    name = agent.add(action={"command": "git log"})
    with Inbox(cli.root) as inbox:
        inbox.modify(name, action={"command": None, **action})
    cli(*command, name, "--notes", "Mind the docs", expect=None)
    heard = agent.event("Stop").context
    assert "Mind the docs" in heard
    assert "The reviewer altered" in heard


def test_work_that_is_altered_in_an_heirs_hands_goes_to_no_second_agent(agent, other, cli):
    name = agent.add(action=hand_off("README.md"))
    agent.event("SessionEnd")
    cli("accept", name)
    assert "Hand-off" in other.tool().context
    with Inbox(cli.root) as inbox:
        inbox.modify(name, action={"file_path": "docs.md"})
    assert Agent(cli, "session-c").tool().context == ""
    assert "The reviewer altered" in other.tool().context


def test_a_note_on_a_snooze_does_not_hide_that_the_acceptance_ended(agent, cli):
    name = agent.add(action=hand_off("README.md"))
    cli("accept", name), agent.tool()
    cli("reopen", name), cli("defer", name, "--notes", "After the release")
    heard = agent.tool().context
    assert "After the release" in heard
    assert "Stop any work" in heard


def test_an_outbox_from_before_worktrees_were_noted_keeps_its_messages(tmp_path):
    with closing(sqlite3.connect(tmp_path / outbox.FILE_NAME)) as old:
        old.executescript(outbox._SCHEMA)
        old.execute("INSERT INTO messages VALUES ('sug-a', 's', '', 'v', 'Hello', 1, 1, 0, 0)")
        old.commit()
    with closing(outbox.Outbox(tmp_path)) as opened:
        assert opened.messages_for("s", "", True, "", 5) == [(1, 1, "Hello", "")]


def test_an_author_hears_that_its_edit_went_to_a_branch(agent, cli):
    cli("accept", agent.add(action=EDIT), "--branch", "fix", "--notes", "Thanks")
    heard = agent.tool().context
    assert "on fix" in heard and "Thanks" in heard and OUTDATED not in heard
