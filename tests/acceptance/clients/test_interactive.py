"""What the person sees and confirms in the real clients' own screens."""

import contextlib
import json
import signal
import time

import pexpect
import pyte
import pytest

from tests.support.bench import ADD, ANSWER, ASK, IDEA, counts, set_up
from tests.support.clients import MADE_UP_KEY, Copilot, Gemini, OpenCode
from tests.support.model_server import Call

pytestmark = pytest.mark.slow
ROWS, COLUMNS = 60, 160
DOWN, ENTER = "\x1b[B", "\r"


class Terminal(pyte.Screen):
    """pyte fails on the private forms of these two, which a real terminal may ignore."""

    def select_graphic_rendition(self, *attributes, private=False):
        """Colours do not matter here."""

    def report_device_status(self, mode=0, private=False):
        if not private:
            super().report_device_status(mode)


class Screen:
    def __init__(self, process):
        self._process = process
        self._screen = Terminal(COLUMNS, ROWS)
        self._screen.write_process_input = process.send  # Clients ask where the cursor is.
        self._stream = pyte.ByteStream(self._screen)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display).strip()

    def watch(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            with contextlib.suppress(pexpect.TIMEOUT):
                self._stream.feed(self._process.read_nonblocking(65536, 0.1))

    def wait_for(self, text):
        deadline = time.monotonic() + 240
        while text not in self.text:
            assert time.monotonic() < deadline, f"no {text!r} in:\n{self.text}"
            self.watch(0.2)
            if "2. Use existing model" in self.text:  # Codex's offer of a newer one.
                self.press("2")
                self.watch(1)

    def press(self, *keys):
        for key in keys:
            self.watch(1)  # Both clients ignore keys that arrive along with a dialog or a paste.
            self._process.send(key)


@contextlib.contextmanager
def session(bench, script, **variables):
    """The client's own interface, already at work on a first prompt."""
    client, steps = bench.client, iter(script)
    if client.name == "claude":
        path = client.config / ".claude.json"
        state = json.loads(path.read_bytes()) | {"hasCompletedOnboarding": True, "theme": "dark"}
        state["customApiKeyResponses"] = {"approved": [MADE_UP_KEY[-20:]]}
        state["projects"][str(bench.root)]["hasTrustDialogAccepted"] = True
        path.write_text(json.dumps(state), "utf-8")
        flags = ["--allowedTools", "Bash", "--permission-mode", "manual"]
    elif client.name != "codex":
        flags = client.screen_flags
    else:
        with (client.config / "config.toml").open("a", encoding="utf-8") as config:
            config.write(f'\n[projects."{bench.root}"]\ntrust_level = "trusted"\n')
        flags = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", "--no-daemon"]

    def reply(request):
        if "file-suggestion" not in request.text:
            return "A title"  # The client's own side requests.
        if "Leave the user a question" not in request.text:
            return client.shell("sleep 1")  # Claude Code's screen does not wait for servers.
        step = next(steps, "All finished.")
        return step(request) if callable(step) else step

    bench.model.play(reply)
    process = pexpect.spawn(
        client.executable,
        [*flags, "Begin"],
        cwd=bench.root,
        env=client.env | {"TERM": "xterm-256color"} | variables,
        dimensions=(ROWS, COLUMNS),
    )
    try:
        yield Screen(process)
    finally:
        process.kill(signal.SIGTERM)
        process.expect(pexpect.EOF, timeout=60)
        process.wait()


def filed(bench, **fields):
    command = ("byway", "--as", "qa", "add", "--json")
    done = bench.client.command(*command, cwd=bench.root, stdin=json.dumps(IDEA | fields))
    return json.loads(done.stdout)["suggestion_id"]


def test_as_user_brings_up_the_hosts_prompt(bench):
    item = filed(bench)
    accept = bench.client.shell(f"byway --as user accept {item}")
    if bench.client.name == "codex":
        accept.input |= {"sandbox_permissions": "require_escalated", "justification": "To decide"}
    with session(bench, [accept]) as screen:
        screen.wait_for("1. Yes")
        assert "your own decision" in screen.text
        assert bench.person("show", item)["status"] == "pending"
        screen.press(ENTER)
        screen.wait_for("All finished.")

    last = bench.person("show", item)["audit_trail"][-1]
    assert (last["actor"], last["details"]["to"]) == ("user", "accepted")
    assert last["details"]["host"] == bench.client.name
    assert last["details"]["verified"] == (bench.client.name == "claude")


def test_a_decision_in_chat_is_confirmed_in_the_hosts_form(bench, repo):
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}
    item = filed(bench, action=edit)
    with session(bench, [Call("mcp__byway__respond", {"id": item, "action": "accept"})]) as screen:
        screen.wait_for("This is my decision")
        assert "README.md" in screen.text
        screen.press(*((" ", DOWN, ENTER) if bench.client.name == "claude" else ("1",)))
        screen.wait_for("All finished.")

    assert repo.read("README.md") == "# Better\n"
    assert bench.person("show", item)["audit_trail"][-1]["details"]["verified"] is True


def test_the_person_sees_a_notice_and_the_count(bench):
    urgent = Call(ADD.name, IDEA | {"type": "security", "impact": {"confidence": 1}})
    with session(bench, [urgent]) as screen:
        screen.wait_for("Byway: 1 new item")
        if bench.client.name == "claude":
            screen.wait_for("byway: 1 pending (1 P0)")
    assert not any(counts(bench.model.requests, "1 new item"))


def test_an_answer_wakes_an_idle_claude_code_session(claude):
    with session(claude, [ASK, "Resting now.", "Awake again."], BYWAY_HOOKS_WAKE="1") as screen:
        screen.wait_for("Resting now.")
        screen.watch(2)
        claude.person("answer", claude.question()["suggestion_id"], ANSWER)
        screen.wait_for("Awake again.")
    assert counts(claude.model.requests)[-1] == 1


@pytest.mark.parametrize("kind", [Gemini, Copilot, OpenCode], ids=lambda kind: kind.name)
def test_a_notice_a_prompt_for_as_user_and_an_answer_after_the_turn(kind, model, home, repo):
    bench = set_up(kind, model, home, repo.root)
    client, item = bench.client, filed(bench)
    urgent = Call(
        ADD.name, IDEA | {"title": "A leak", "type": "security", "impact": {"confidence": 1}}
    )
    accept = client.shell(f"byway --as user accept {item}")
    steps = [
        client.tool(ASK),
        client.tool(urgent),
        bench.work(),
        accept,
        "Resting now.",
        "Awake again.",
    ]

    with session(bench, steps, BYWAY_HOOKS_WAKE="1") as screen:
        screen.wait_for("Byway: 1 new item")
        screen.wait_for("1. Yes" if kind is Copilot else "Allow once")
        assert bench.person("show", item)["status"] == "pending"
        screen.press(ENTER)
        screen.wait_for("Resting now.")
        screen.watch(3)
        bench.person("answer", bench.question()["suggestion_id"], ANSWER)
        if kind is not OpenCode:  # which is woken
            screen.press("Go on", ENTER)
        screen.wait_for("Awake again.")

    assert counts(model.requests)[-1] == 1 and not any(counts(model.requests, "1 new item"))
    last = bench.person("show", item)["audit_trail"][-1]
    assert (last["actor"], last["details"]["host"]) == ("user", kind.name)
    assert last["details"]["verified"] == (kind is Copilot)
