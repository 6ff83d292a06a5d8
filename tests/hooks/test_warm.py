"""The hook inside the MCP server, and what happens when the server is slow or gone."""

import json
import os
import signal
import sys

import pytest

from byway.hooks import warm
from byway.hosts import checks
from byway.hosts.claude.install import _command_groups
from byway.hosts.install import entries
from byway.project.project import Project
from tests.hosts.test_install import BOTH, LOCAL, THEIR_SETTINGS, load, put
from tests.support.mcp_driver import McpClient
from tests.support.waiting import wait_until

CLAIM = ("--as", "user", "list")


def arguments(agent, name="PostToolUse", command="true"):
    given = {"command": command}
    given = json.dumps(given) if agent.host == "claude" else given
    return agent.payload(name, host=agent.host, tool_name="Bash", tool_input=given)


def test_a_reply_that_the_host_gave_up_on_is_said_again_once(agent, cli):
    cli("answer", agent.ask(), "Memcached")
    text, give_back = warm.answer(arguments(agent), {})
    assert "Memcached" in text and not agent.tool().context

    give_back()

    assert "Memcached" in agent.event("Stop").context and not agent.tool().context


def test_an_inherited_message_that_is_given_back_waits_for_any_session(agent, other, cli):
    question = agent.ask()
    agent.event("SessionEnd")
    cli("answer", question, "Memcached")
    text, give_back = warm.answer(arguments(other), {})
    give_back()
    assert "Memcached" in text and "Memcached" in other.tool().context


def test_giving_back_does_not_replace_a_newer_answer(agent, cli):
    question = agent.ask()
    cli("answer", question, "Memcached")
    _, give_back = warm.answer(arguments(agent), {})
    cli("answer", question, "Valkey")
    assert "Valkey" in agent.tool().context
    give_back()
    assert not agent.tool().context


@pytest.mark.parametrize("given", [{}, {"host": "pi"}, {"host": "claude", "tool_input": [1]}])
def test_odd_arguments_get_an_empty_reply(given):
    assert warm.answer(given, {})[0] == ""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="pauses a process")
def test_a_cancelled_call_loses_no_message_before_or_after_its_reply(agent, cli, repo):
    cli("answer", agent.ask(), "Memcached")
    call = {"name": "hook", "arguments": arguments(agent)}

    def says_it():
        return "Memcached" in client.attempt("hook", arguments(agent))[1]

    with McpClient(repo.root) as client:
        assert '"hook"' not in json.dumps(client.request("tools/list"))
        client._send(id="late", method="tools/call", params=call)
        assert b"Memcached" in client._process.stdout.readline()
        client._send(method="notifications/cancelled", params={"requestId": "late"})
        client.request("tools/list")
        client._process.send_signal(signal.SIGSTOP)
        client._send(id="early", method="tools/call", params=call)
        client._send(method="notifications/cancelled", params={"requestId": "early"})
        client._process.send_signal(signal.SIGCONT)
        wait_until(says_it)
        assert not says_it()


def test_in_codexs_shell_only_a_claim_that_the_hook_passed_counts(agent, cli, monkeypatch):
    cli("init", "--host", "codex", "--yes")
    agent.host, shell = "codex", {"CODEX_SESSION_ID": agent.session}
    monkeypatch.setattr(sys, "argv", ["byway", *CLAIM])
    assert "did not check" in cli(*CLAIM, env=shell, expect=1).stderr
    cli("list", env=shell | {"BYWAY_ACTOR": "user"}, expect=1)
    cli("list", env=shell)

    _, give_back = warm.answer(arguments(agent, "PreToolUse", "byway --as user list"), {})
    cli(*CLAIM, env=shell)
    give_back()
    cli(*CLAIM, env=shell, expect=1)


def test_hooks_that_start_a_process_are_healthy_and_init_replaces_them(cli, repo, home):
    def remedies():
        found = checks.check(Project.find(repo.root))
        return [(one.ok, one.remedy) for one in found if one.name in ("Claude Code", "Codex")]

    cli("init", *BOTH)
    command, codex = entries.command_line("byway-hook"), home / ".codex/hooks.json"
    current = load(codex), load(repo.root / LOCAL)
    put(repo.root / LOCAL, current[1] | {"hooks": _command_groups(command)})
    put(codex, {"hooks": {name: [one] for name, one in entries.usual_groups(command).items()}})
    assert [ok and "faster" in remedy for ok, remedy in remedies()] == [True, True]

    cli("init", *BOTH)

    assert (load(codex), load(repo.root / LOCAL)) == current and remedies() == [(True, "")] * 2


def test_the_persons_hooks_stay_in_a_file_that_copilot_can_load(cli, repo, home, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    path = put(repo.root / LOCAL, THEIR_SETTINGS)
    cli("init", "--host", "claude", "--yes")
    assert "mcp_tool" in path.read_text("utf-8")
    (home / ".copilot/session-state").mkdir(parents=True)
    assert "out of date: hooks" in cli("doctor", expect=1).stdout

    cli("init", "--host", "claude", "--yes")

    assert "mcp_tool" not in path.read_text("utf-8") and "faster" not in cli("doctor").stdout
    cli("uninstall", "--yes")
    assert load(path) == THEIR_SETTINGS
