"""An agent hears each decision once, however many asked and whatever became of the outbox."""

import pytest

from byway.store.local.outbox import FILE_NAME


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_each_agent_of_a_session_that_asked_hears_the_answer(agent, cli, host):
    agent.host = host
    askers = [agent.child("sub-1"), agent.child("sub-2"), agent]
    [question] = {asker.ask() for asker in askers}
    cli("answer", question, "Memcached")
    assert [asker.tool().context.count("Memcached") for asker in askers] == [1, 1, 1]


def test_a_subagent_that_asks_after_the_answer_gets_it_at_once(agent, cli):
    cli("answer", agent.child("sub-1").ask(), "Memcached")
    second = agent.child("sub-2")
    reply = second.byway("ask", "Which cache should we use?", "--assume", "Redis").json
    assert reply["user_response"]["answer"] == "Memcached"

    cli("answer", reply["suggestion_id"], "Varnish")

    assert "Varnish" in second.tool().context


@pytest.mark.parametrize("together", [False, True])
def test_a_parent_hears_once_what_several_finished_subagents_asked(agent, cli, together):
    first, second = agent.child("sub-1"), agent.child("sub-2")
    question = first.ask()
    second.ask()
    second.event("SubagentStop")
    first.event("SubagentStop" if together else "PostToolUse")
    cli("answer", question, "Memcached")
    assert agent.tool().context.count("Memcached") == 1

    agent.event("SessionEnd")

    assert agent.event("SessionStart", source="resume") == {}


def test_a_session_that_asked_too_does_not_also_inherit_the_answer(agent, other, cli):
    question = agent.ask()
    other.ask()
    agent.event("SessionEnd")
    cli("answer", question, "Memcached")

    told = other.tool().context

    assert told.count("Memcached") == 1 and "earlier session" not in told
    assert other.tool().context == ""


@pytest.mark.parametrize("damage", [b"not a database" * 500, None], ids=["corrupt", "deleted"])
def test_a_rebuilt_outbox_neither_repeats_nor_loses_a_message(agent, cli, repo, damage):
    heard, unheard = agent.ask(), agent.ask("Which queue?")
    cli("answer", heard, "Memcached")
    assert "Memcached" in agent.tool().context
    cli("answer", unheard, "RabbitMQ")
    outbox = repo.root / ".git/byway" / FILE_NAME
    outbox.write_bytes(damage) if damage else outbox.unlink()

    told = agent.tool().context

    assert "RabbitMQ" in told and "Memcached" not in told


def test_damaged_receipts_do_not_stop_a_rebuild(agent, cli, repo):
    cli("answer", agent.ask(), "Memcached")
    agent.tool()
    for path in repo.root.glob(".git/byway/outbox-*"):
        path.write_bytes(b"\xff[[1" * 500)
    assert "Memcached" in agent.tool().context


def test_a_batch_stays_under_codexs_limit_which_counts_bytes(agent, cli):
    for question in [agent.ask(f"Question number {number}?") for number in range(4)]:
        cli("answer", question, "缓存" * 450)
    assert 0 < len(agent.tool().context.encode()) < 4000
