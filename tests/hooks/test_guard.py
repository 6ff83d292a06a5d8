"""An agent's shell cannot quietly act as the person."""

import pytest

from byway.hooks.guard import claims_person

CLAIMS = [
    "byway --as user accept sug-1",
    "byway --as=user accept sug-1",
    "byway -C ../x --as 'User' accept sug-1",
    "cd x&&/opt/bin/byway --as user accept sug-1|cat",
    "python -m byway --as \\\n user accept sug-1",
    "BYWAY_ACTOR=user byway accept sug-1",
    "export BYWAY_ACTOR=user; byway accept sug-1",
    "byway --as $WHO accept sug-1",
    "byway --as `whoami` accept sug-1",
    'bash -lc "byway --as user accept sug-1"',
    'echo "$(byway --as user accept sug-1)"',
    "# it's agreed\nbyway --as user accept sug-1",
    "true " * 5000 + "; byway --as user accept sug-1",
]
INNOCENT = [
    "byway accept sug-1",
    "byway --as reviewer add -",
    'byway --as "$ROLE" add -',
    'byway ask "Why does --as user prompt?" --assume user',
    'git commit -m "Explain byway --as user"',
    "byway list; kubectl get pods --as user",
]


@pytest.mark.parametrize("line", CLAIMS, ids=lambda line: line[:40])
def test_claims_are_seen(line):
    assert claims_person(line)


@pytest.mark.parametrize("line", INNOCENT)
def test_other_commands_pass(line):
    assert not claims_person(line)


def before(agent, command, **fields):
    return agent.event("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


def test_claude_code_is_told_to_ask_even_where_there_is_no_store(agent, repo):
    assert before(agent, CLAIMS[0]).decision == "ask"
    assert before(agent, INNOCENT[0]) == {}
    assert not (repo.root / ".git" / "byway").exists()


def test_codex_is_refused_unless_its_own_rule_will_ask(agent, cli):
    agent.host = "codex"
    assert before(agent, CLAIMS[0]).decision == "deny"

    cli("init", "--host", "codex", "--yes")

    assert before(agent, 'byway --as user answer sug-1 "Yes; do"').decision is None
    hidden_from_the_rule = [*CLAIMS[1:], 'byway --as user answer sug-1 "$X"', f"{CLAIMS[0]} >out"]
    assert {before(agent, line).decision for line in hidden_from_the_rule} == {"deny"}


def test_the_audit_trail_says_whether_the_host_asked(agent, cli):
    asked, unasked = agent.add("The first idea"), agent.add("The second idea")
    agent.byway("accept", asked, expect=1)

    agent.byway("--as", "user", "accept", asked)
    cli("--as", "user", "accept", unasked, env={"CLAUDE_CODE_SESSION_ID": agent.session})

    details = [cli.show(item)["audit_trail"][-1]["details"] for item in (asked, unasked)]
    assert [(one["host"], one["verified"]) for one in details] == [
        ("claude", True),
        ("claude", False),
    ]


def test_a_call_that_may_be_refused_carries_no_message(agent, cli):
    cli("answer", agent.ask(), "Memcached")
    assert before(agent, CLAIMS[0]).context == ""
    assert "Memcached" in agent.tool().context


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        (r"& C:\tools\byway.exe --as user accept sug-1", "ask"),
        ("byway --as `\r\n user accept sug-1", "ask"),
        ("$Env:BYWAY_ACTOR = 'user'; byway accept sug-1", "ask"),
        (r"byway add .\idea.json", None),
    ],
)
def test_powershell_is_watched_like_bash(agent, command, decision):
    reply = agent.event("PreToolUse", tool_name="PowerShell", tool_input={"command": command})
    assert reply.decision == decision
