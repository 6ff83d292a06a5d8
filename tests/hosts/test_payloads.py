"""Each later host's payloads: who is calling, and that a message goes only where it is heard."""

import json
import sys

import pytest

from byway.hosts import table
from byway.hosts.vscode.servers import _bare
from tests.support.hook_driver import Agent, hook_output, run_hook
from tests.support.mcp_driver import McpClient

STAMPED = {"session_id": "s", "timestamp": "2026-01-01T00:00:00Z"}
IN_GEMINI = {"GEMINI_SESSION_ID": "s"}
NESTED = "hookSpecificOutput.additionalContext"
# The shell's variables, the hook's, the payload's own fields, the shell tool and its two events.
HOSTS = {
    "gemini": ("GEMINI_CLI", IN_GEMINI, STAMPED, "run_shell_command", "BeforeTool", "AfterTool"),
    "copilot": ("COPILOT_CLI", {"COPILOT_CLI": "1"}, STAMPED, "Bash", "PreToolUse", "PostToolUse"),
    "opencode": ("OPENCODE", {}, {"session_id": "s"}, "bash", "PreToolUse", "PostToolUse"),
    "cursor": ("CURSOR_AGENT", {}, {"conversation_id": "s"}, "Shell", "preToolUse", "postToolUse"),
    "vscode": ("COPILOT_AGENT", {}, STAMPED, "run_in_terminal", "PreToolUse", "PostToolUse"),
}  # fmt: skip


class Session:
    def __init__(self, cli, host):
        self.cli, self.host = cli, host
        self.marker, self.env, self.fields, self.shell, self.before, self.after = HOSTS[host]

    def event(self, name, **fields):
        payload = self.fields | {"hook_event_name": name, "cwd": str(self.cli.root)} | fields
        named = self.host if table.BY_NAME[self.host].hook_is_named else ""
        printed = hook_output(payload, self.env, named)
        assert not list(self.cli.root.glob(".git/byway/hook-error.txt"))
        return printed

    def before_command(self, command):
        return self.event(self.before, tool_name=self.shell, tool_input={"command": command})

    def answered_question(self, monkeypatch):
        words = ["ask", "Which cache?", "--json"]
        self.before_command("byway ask 'Which port?' --json")  # which the person then refused
        self.before_command("byway ask 'Which cache?' --json")
        monkeypatch.setattr(sys, "argv", ["byway", *words])
        question = self.cli(*words, env={self.marker: "1"}).json["suggestion_id"]
        self.cli("answer", question, "Memcached")
        return self.cli.show(question)


@pytest.mark.parametrize(
    ("host", "unheard", "heard", "place"),
    [
        (
            "gemini",
            ("AfterTool", {"tool_response": {"error": {"type": "x"}}}),
            ("AfterTool", {}),
            NESTED,
        ),
        ("gemini", ("SessionStart", {"source": "clear"}), ("AfterAgent", {}), "reason"),
        ("copilot", ("PreToolUse", {}), ("PostToolUseFailure", {}), "additionalContext"),
        ("opencode", ("Stop", {}), ("Stop", {"reaches_model": True}), "context"),
        ("cursor", ("preToolUse", {}), ("postToolUse", {}), "additional_context"),
        (
            "cursor",
            ("stop", {"status": "aborted"}),
            ("stop", {"status": "completed"}),
            "followup_message",
        ),
        ("vscode", ("UserPromptSubmit", {}), ("PostToolUse", {}), NESTED),
        ("vscode", ("PreToolUse", {}), ("Stop", {}), "hookSpecificOutput.reason"),
    ],
)
def test_an_answer_waits_for_an_event_that_reaches_the_model(
    cli, monkeypatch, host, unheard, heard, place
):
    session = Session(cli, host)
    known = session.answered_question(monkeypatch)["metadata"]
    assert (known["host"], known["session_id"]) == (host, "s")

    assert "Memcached" not in session.event(unheard[0], **unheard[1])
    reply = json.loads(session.event(heard[0], **heard[1]))

    for key in place.split("."):
        reply = reply[key]
    assert "Memcached" in reply and "Memcached" not in session.event(heard[0], **heard[1])


@pytest.mark.parametrize(
    ("host", "verdict"),
    [
        ("gemini", "deny"),
        ("copilot", "ask"),
        ("opencode", "deny"),
        ("cursor", "deny"),
        ("vscode", "ask"),
    ],
)
def test_acting_as_the_person_is_asked_about_or_refused(cli, host, verdict):
    assert f'"{verdict}"' in Session(cli, host).before_command("byway --as user accept 1")
    assert Session(cli, host).before_command("byway list") == ""


def test_a_hook_does_nothing_in_a_host_that_it_was_not_meant_for(cli, monkeypatch):
    Session(cli, "copilot").answered_question(monkeypatch)
    payload = STAMPED | {"hook_event_name": "PostToolUse", "cwd": str(cli.root)}
    in_copilot = {"COPILOT_CLI": "1"}

    assert hook_output(payload, in_copilot) == hook_output(payload, in_copilot, "vscode") == ""
    assert hook_output(payload, {}, "copilot") == ""
    assert b"Memcached" in run_hook(payload, "copilot", env=in_copilot).stdout


def test_the_hook_tells_the_server_which_session_calls(cli, repo):
    question = {"question": "Which cache?", "wait_for_previous": True}
    Session(cli, "gemini").event("BeforeTool", tool_name="mcp_byway_ask", tool_input=question)
    with McpClient(repo.root, name="gemini-cli-mcp-client") as client:
        items = [client.call("ask", **it) for it in (question, {"question": "Which port?"})]
    known = [cli.show(item["suggestion_id"])["metadata"] for item in items]
    assert [(it["agent"], it.get("session_id") or "") for it in known] == [
        ("gemini", "s"),
        ("gemini", ""),
    ]


def test_a_hand_off_waits_for_the_prompt_where_a_fresh_sessions_start_is_not_heard(cli):
    Agent(cli, "first").add()
    cli("handoff", "--note", "Mind the leap seconds")
    session = Session(cli, "gemini")

    assert "leap seconds" not in session.event("SessionStart", source="clear")
    assert "leap seconds" in session.event("BeforeAgent")


@pytest.mark.parametrize("host", HOSTS)
def test_set_up_is_checked_repeatable_and_undone_around_the_persons_own_entries(cli, home, host):
    theirs = {"version": 1, "hooks": {"stop": [{"command": "notify"}]}}
    (hooks := home / ".cursor/hooks.json").parent.mkdir()
    hooks.write_text(json.dumps(theirs))

    def files():
        return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    before = files()
    cli("init", "--global", "--host", host, "--yes")
    installed = files()
    cli("init", "--global", "--host", host, "--yes")

    assert files() == installed != before
    assert json.loads(hooks.read_text())["hooks"]["stop"][0] == {"command": "notify"}
    title = table.BY_NAME[host].title
    assert any(title in line and "in place" in line for line in cli("doctor").stdout.splitlines())
    cli("uninstall", "--yes")
    assert files() == before


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // "servers": {\n  "servers": { // mine\n    "a": {"url": "http://a"},\n  }\n}\n',
        '/* { */ {"inputs": [],}',
    ],
)
def test_vs_codes_comments_are_kept(cli, home, text):
    (path := home / ".config/Code/User/mcp.json").parent.mkdir(parents=True)
    path.write_text(text)
    cli("init", "--global", "--host", "vscode", "--yes")
    assert json.loads(_bare(path.read_text()))["servers"]["byway"]["args"] == ["mcp"]
    assert "VS Code" in cli("doctor").stdout

    path.write_text(path.read_text() + "// later")
    cli("uninstall", "--yes")

    assert path.read_text() == text + "// later"
