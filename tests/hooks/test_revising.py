"""Who hears a request for a revision."""

from tests.support.hook_driver import Agent


def test_the_author_hears_once_and_nothing_more_after_it_revised(agent, other, cli):
    name = agent.add()
    assert "byway do" not in cli("revise", name, "Make it shorter").stdout
    assert other.tool().context == ""
    heard = agent.event("Stop").context
    assert "Make it shorter" in heard
    assert f'revises: "{name}"' in heard
    assert agent.add("Tidy less", revises=name) == name
    cli("defer", name)
    assert agent.last_output.context + agent.tool().context == ""
    cli("accept", name)
    assert "was accepted" in agent.tool().context


def test_a_snooze_does_not_repeat_it_and_taking_it_back_is_heard(agent, cli):
    name = agent.add()
    cli("revise", name, "Make it shorter")
    assert "Revision requested" in agent.tool().context
    cli("defer", name)
    assert agent.tool().context == ""
    cli("reopen", name)
    cli("reopen", name)
    assert "no longer stands" in agent.tool().context


def test_a_note_on_a_snooze_is_heard_once(agent, cli):
    name = agent.add()
    cli("revise", name, "Make it shorter")
    agent.tool()
    cli("defer", name, "--notes", "No hurry")
    assert "No hurry" in agent.tool().context
    cli("reopen", name)
    assert agent.tool().context == ""
    assert agent.add("Tidy less", revises=name) == name
    assert agent.last_output.context + agent.tool().context == ""


def test_an_ended_session_brings_the_offer_and_whoever_is_asked_may_answer(agent, cli):
    name = agent.add()
    agent.event("SessionEnd")
    said = cli("revise", name, "Make it shorter").stdout
    assert f"session has ended. To have it built: byway do {name}" in said
    heir = Agent(cli, "session-c", host="codex")
    assert "Make it shorter" in heir.tool().context
    assert heir.add("Tidy less", revises=name) == name
    cli("reject", name)
    assert heir.tool().context.count("declined") == 1


def test_a_request_on_what_no_agent_wrote_goes_to_none(agent, cli):
    cli("revise", cli.add(by="user")["suggestion_id"], "Make it shorter")
    assert agent.tool().context == ""
