"""An agent that heard of a go-ahead hears when it is taken back. No other agent does."""

import pytest

HAND_OFF = {"type": "spawn-agent", "agent": "qa"}


@pytest.fixture
def handed_off(agent, cli):
    """Filed by no agent, so it goes to whichever comes next."""
    name = cli.add(by="user", action=HAND_OFF)["suggestion_id"]
    cli("accept", name)
    return name


@pytest.mark.parametrize("steps", [["reopen"], ["reopen", "defer"], ["reopen", "accept", "reopen"]])
def test_whoever_took_up_a_hand_off_is_told_once(agent, other, cli, handed_off, steps):
    assert "Hand-off" in agent.tool().context
    for step in steps:
        cli(step, handed_off)
    assert other.tool().context == ""
    assert "was taken back. Stop" in agent.tool().context
    assert agent.tool().context == ""


def test_whoever_took_it_up_hears_of_a_rejection(agent, cli, handed_off):
    assert "Hand-off" in agent.tool().context
    cli("reject", handed_off)
    assert "declined" in agent.tool().context


def test_an_acceptance_taken_back_in_time_is_never_heard(agent, cli, handed_off):
    cli("reopen", handed_off)
    assert agent.tool().context == ""


def test_an_answer_can_be_taken_back(agent, cli):
    question = agent.ask()
    cli("answer", question, "Memcached")
    assert "Memcached" in agent.tool().context
    cli("reopen", question)
    assert "open again" in agent.tool().context
