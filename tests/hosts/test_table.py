"""Which host sent a payload, and that a new host needs only its code and a line in the table."""

import json

import pytest

from byway.hosts import table
from byway.hosts.base import Host
from byway.hosts.events import Event
from tests.support.hook_driver import Agent, hook_output

START = {"hook_event_name": "SessionStart", "session_id": "s"}
STAMPED = {"timestamp": "2026-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    ("fields", "environ", "host"),
    [
        ({"transcript_path": "/logs/s.jsonl"}, {}, "claude"),
        (STAMPED, {"CLAUDE_CODE_SESSION_ID": "s"}, "claude"),
        ({"turn_id": "1"}, {"CLAUDE_CODE_SESSION_ID": "outer"}, "codex"),
        ({"transcript_path": None}, {}, "codex"),
        ({"transcript_path": "C:\\logs\\rollout-1.jsonl"}, {}, "codex"),
        (STAMPED, {"CLAUDE_PROJECT_DIR": "/p", "CLAUDE_CODE_SESSION_ID": "outer"}, ""),
        ({"conversation_id": "s", "transcript_path": None}, {}, ""),
    ],
)
def test_whose_payload_it_is(fields, environ, host):
    assert table.read_event(START | fields, environ).host == host


def test_an_unknown_host_uses_up_no_message_and_is_still_guarded(cli):
    agent, stranger = Agent(cli, "first"), Agent(cli, "second")
    question = agent.ask()
    agent.event("SessionEnd")
    cli("answer", question, "Memcached")
    claim = {"tool_name": "Bash", "tool_input": {"command": "byway --as user accept 1"}}

    assert stranger.event("SessionStart", **STAMPED) == {}
    assert stranger.event("PreToolUse", **STAMPED, **claim).decision == "ask"
    assert "Memcached" in Agent(cli, "third").event("SessionStart").context


@pytest.mark.parametrize(
    "row",
    [
        {"sessionId": "s", "type": "user", "message": {"role": "user", "parts": [{"text": "Hi"}]}},
        {"sessionId": "s", "type": "user", "content": [{"text": "Hi"}]},
    ],
)
def test_an_unknown_hosts_log_is_no_session(cli, repo, row):
    path = repo.write("chat.jsonl", json.dumps(row | STAMPED | {"cwd": str(repo.root)}) + "\n")
    assert f"{path} is not a" in cli("brief", "--session", path, expect=2).stderr


class OtherEvent(Event):
    host = "other"

    def __init__(self, raw, environ):
        super().__init__(raw, environ)
        self.name = {"AfterTool": "PostToolUse"}[self.name]
        self.shows_context = "error" not in raw

    def output(self, reply):
        return {"for_the_model": reply.context} if reply.context else {}


class Other(Host):
    def event(self, raw, environ):
        return OtherEvent(raw, environ) if "OTHER_SESSION" in environ else None


def test_a_new_host_files_as_itself_and_hears_only_where_its_model_is_shown(cli, monkeypatch):
    hosts = (*table.HOSTS, Other("other", "Other", ("OTHER_SESSION",), "OTHER_SESSION"))
    for module in ("hosts.table", "inbox.identity"):
        monkeypatch.setattr(f"byway.{module}.HOSTS", hosts)
    shell = {"OTHER_SESSION": "s"}
    question = cli("ask", "Which cache?", "--json", env=shell).json["suggestion_id"]
    cli("answer", question, "Memcached")
    payload = {"hook_event_name": "AfterTool", "session_id": "s", "cwd": str(cli.root)}

    assert cli("show", question, "--json").json["metadata"]["agent"] == "other"
    assert hook_output(payload | {"error": "failed"}, shell) == ""
    assert "Memcached" in json.loads(hook_output(payload, shell))["for_the_model"]
    assert hook_output(payload, shell) == ""


@pytest.mark.parametrize(
    ("shell", "name"),
    [
        ({"GEMINI_CLI": "1"}, "gemini"),
        ({"COPILOT_CLI": "1", "COPILOT_AGENT_SESSION_ID": "s"}, "copilot"),
        ({"OPENCODE": "1", "AGENT": "1"}, "opencode"),
        ({"CURSOR_AGENT": "1"}, "cursor"),
        ({"COPILOT_AGENT": "1", "AI_AGENT": "github_copilot_vscode_agent"}, "vscode"),
        ({"QWEN_CODE": "1", "QWEN_CODE_SESSION_ID": "s"}, "qwen"),
        ({"PI_CODING_AGENT": "true", "AI_AGENT": "pi"}, "pi"),
        ({"AI_AGENT": "one-not-yet-written"}, "agent"),
    ],
)
def test_an_agent_files_as_itself_and_cannot_decide_its_own_item(cli, shell, name):
    item = cli("ask", "Which cache?", "--json", env=shell).json["suggestion_id"]
    assert f"you are acting as {name}." in cli("answer", item, "Redis", env=shell, expect=1).stderr
