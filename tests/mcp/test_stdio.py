"""`byway mcp` as a real process, in both eras of the protocol."""

import json
import subprocess
import sys

import pytest

from byway import Inbox
from byway.inbox.filing import submit
from byway.runtime.desks import open_desk
from tests.support.hook_driver import Agent
from tests.support.mcp_driver import YES, McpClient

IDEA = {"title": "Tidy the parser", "description": "It repeats itself in three places."}
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}


def test_any_client_can_file_but_none_is_the_person(cli, repo):
    with McpClient(repo.root, "--as", "user", name="master-orchestrator") as client:
        assert "carry on" in client.greeting["instructions"]
        assert len(json.dumps(client.request("tools/list"))) < 4000
        assert "title" in client.error("add", title="x", description="y")
        assert "The tools are" in client.error("nonsense")
        item = client.call("add", **IDEA)["suggestion_id"]
        theirs = cli.add()["suggestion_id"]

        assert "byway accept" in client.error("respond", id=item, action="accept")
        assert "cannot be asked" in client.error("respond", id=theirs, action="reject")
        assert client.call("list", wait_for_previous=True)["total"] == 2  # as Gemini CLI calls


@pytest.mark.parametrize("modern", [False, True])
def test_a_decision_counts_as_the_persons_only_after_their_yes(cli, repo, modern):
    noes = [{"action": "decline"}, {"action": "accept"}, YES | {"content": {"confirm": False}}]
    replies = iter([*noes, YES])
    with McpClient(repo.root, person=lambda _: next(replies), modern=modern) as client:
        item = client.call("add", **IDEA, action=EDIT)["suggestion_id"]
        for _ in noes:
            assert "did not confirm" in client.error("respond", id=item, action="accept")
        assert cli.show(item)["status"] == "pending"

        outcome = client.call("respond", id=item, action="accept")

    assert outcome["files_changed"] == ["README.md"] and repo.read("README.md") == "# Better\n"
    last = cli.show(item)["audit_trail"][-1]
    assert (last["actor"], last["details"]["host"]) == ("user", "some-editor")
    assert last["details"]["verified"] is True


def test_claude_codes_hook_says_who_is_calling_and_from_where(cli, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "before-clear")
    linked = repo.worktree(tmp_path / "linked")
    call = {"tool_name": "mcp__byway__add", "tool_use_id": "toolu_1", "cwd": str(linked.root)}
    Agent(cli, "after-clear", "sub-1").event("PreToolUse", **call)

    with McpClient(repo.root, name="claude-code", modern=True) as client:
        announced = client.call("add", {"claudecode/toolUseId": "toolu_1"}, **IDEA)
        unannounced = client.call("ask", {"claudecode/toolUseId": "../x"}, question="Which cache?")

    known = cli.show(announced["suggestion_id"])["metadata"]
    fields = ("agent", "host", "session_id", "subagent_id", "worktree")
    assert [known[f] for f in fields] == [
        "reviewer",
        "claude",
        "after-clear",
        "sub-1",
        str(linked.root),
    ]
    assert cli.show(unannounced["suggestion_id"])["metadata"]["session_id"] == "before-clear"


def test_filings_follow_the_inbox_to_another_store(cli, repo, tmp_path):
    with McpClient(repo.root) as client, Inbox(repo.root) as inbox, open_desk(repo.root) as desk:
        client.call("add", **IDEA)
        cli("migrate", "--to", str(tmp_path / "moved"))

        by_mcp = client.call("add", **IDEA | {"title": "Filed by MCP"})
        by_python = inbox.add(IDEA, title="Filed from Python")
        [midway] = submit.file(desk, [IDEA | {"title": "Begun before the move"}])

    assert by_mcp["outcome"] == by_python["outcome"] == "created"
    assert all(cli.show(one["suggestion_id"]) for one in (by_mcp, by_python, midway))


def test_a_client_that_tired_of_waiting_for_discovery_can_still_initialize(repo):
    hello = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "x", "version": "1"}}
    with McpClient(repo.root, modern=True) as client:
        client._meta = {}
        greeting = client.request("initialize", **hello, capabilities={})
        client._send(method="notifications/initialized")
        assert greeting["protocolVersion"] == "2025-06-18" and client.call("list")["total"] == 0
    assert not (repo.root / ".git/byway").exists()


@pytest.mark.slow
def test_a_client_that_left_before_the_answer_is_no_fault(repo):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}).encode() + b"\n"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "byway", "mcp"], cwd=repo.root, **pipes) as server:
        server.stdout.close()
        server.stdin.write(request.replace(b"ping", b"server/discover"))
        server.stdin.close()
        assert server.stderr.read() == b""
    assert server.returncode == 0 and not (repo.root / ".git/byway").exists()
