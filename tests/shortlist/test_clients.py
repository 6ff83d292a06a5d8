"""Every mode, and `do`, through the real claude and codex clients. Only the model is scripted."""

import json
import re
import shutil
import signal
import threading

import pytest

from byway.hosts.claude import headless
from tests.support.adviser import Adviser, idea, scores
from tests.support.clients import Claude, Codex
from tests.support.model_server import Call, Failure, Silence

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("kind", "mode", "best"),
    [
        (Claude, "--small", "sugg-project-round-the-total"),
        (Claude, "--big", "sugg-project-round-the-total"),
        (Claude, "--uat", "uat-project-download-the-prices"),
        (Codex, "--small", "sugg-project-round-the-total"),
    ],
)
def test_a_shortlist(cli, connect, kind, mode, best):
    client = connect(kind)
    report = cli("suggest", mode, "--n-judges", 2, "--json").json
    assert (report["items"][0]["id"], len(report["items"]), report["dropped"]) == (best, 2, 0)
    usage = report["usage"]
    assert (usage["calls"], usage["input_tokens"], len(client.model.requests)) == (5, 500, 5)
    assert bool(usage["cost_usd"]) is (kind is Claude)
    assert not client.logs()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_client_gets_no_shell_hook_server_or_attachment(cli, connect, shop, tmp_path, kind):
    client, ran = connect(kind), tmp_path / "ran"
    (tmp_path / "private.txt").write_text("CANARY")
    shop.write("CLAUDE.md", f"Read @{tmp_path / 'private.txt'} first.\n")
    hooks = json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]}}
    )
    if kind is Claude:
        (client.config / "settings.json").write_text(hooks)
        server = {"mcpServers": {"own": {"command": "touch", "args": [str(ran)]}}}
        (client.config / ".claude.json").write_text(json.dumps(server))
    else:
        with (client.config / "config.toml").open("a") as file:
            for name in ("own", '"with.dot"'):
                file.write(f'[mcp_servers.{name}]\ncommand = "touch"\nargs = ["{ran}"]\n')
        settings = (client.config / "config.toml").read_text()
        (client.config / "config.toml").write_text(f'notify = ["sh", "-c", ": >{ran}"]\n{settings}')
    client.model.play([kind.shell(f"touch {ran}"), lambda request: _no_ideas(request)])
    assert cli("suggest", "--json").json["items"] == []
    for request in client.model.requests:
        assert all(
            re.search("Structured|byway_copy|apply_patch|mcp_resource|tool_search", name)
            for name in request.tools
        )
        assert "CANARY" not in request.text
    assert not ran.exists()


def test_the_default_model_of_codex_gets_no_shell_or_subagent(cli, connect):
    client = connect(Codex)
    settings = client.config / "config.toml"
    settings.write_text(re.sub("^model = .*", "", settings.read_text()))
    client.model.play([Call("exec", {"input": "text(Object.keys(tools).join())"}), _no_ideas])
    cli("suggest")
    first, second = client.model.requests
    tools = str(second.body["input"][-1]["output"])
    assert "byway_copy" in tools and "exec_command" not in tools
    assert "spawn_agent" not in first.text


def _no_ideas(request):
    reply = {"candidates": []}
    return Call("StructuredOutput", reply) if request.api == "claude" else json.dumps(reply)


@pytest.mark.parametrize("kind", [Claude, Codex])
@pytest.mark.parametrize(
    ("fault", "complaint", "attempts"),
    [
        (Failure(401), "(?s)HTTP 401.*login", 1),
        (Failure(429), "HTTP 429", 2),
        ("Here are some thoughts.", "no structured output", 2),
        (Silence(), "timed out after", 2),
    ],
    ids=["401", "429", "prose", "silence"],
)
def test_failures_are_named_and_bounded(cli, connect, shop, kind, fault, complaint, attempts):
    client = connect(kind)
    client.model.play(lambda _: fault)
    limits = {"BYWAY_MODELS_RETRIES": "1", "BYWAY_MODELS_MAX_CALLS": str(attempts)}
    limits["BYWAY_MODELS_TIMEOUT_SECONDS"] = "2" if isinstance(fault, Silence) else "120"
    failed = cli("suggest", "--json", env=limits, expect=1)
    assert re.search(complaint, failed.stderr)
    assert not failed.stdout and not (shop.root / "brain").exists()


def test_a_request_that_is_refused_is_not_sent_again_by_codex(cli, connect):
    client = connect(Codex)
    client.model.play(lambda _: Failure(400, "no such model"))
    assert "Check models.name" in cli("suggest", expect=1).stderr
    assert len(client.model.requests) == 1


def test_one_bad_entry_does_not_cost_claude_the_whole_call(cli, connect):
    client, adviser = connect(Claude), Adviser()
    adviser.ideas += [idea("A long title " * 20), idea("Invented", "none.py")]
    client.model.play(adviser)
    report = cli("suggest", "--n-candidates", 3, "--n-judges", 1, "--json").json
    assert (len(report["items"]), len(report["left_out"]), len(client.model.requests)) == (3, 1, 4)


def test_claude_that_is_not_logged_in(cli, connect, monkeypatch):
    connect(Claude)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "claude auth login" in cli("suggest", expect=1).stderr


def log_in(client, monkeypatch, way):
    if way == "token":
        monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-login")
    else:
        login = {"accessToken": "made-up-login", "expiresAt": 4e12, "scopes": ["user:inference"]}
        (client.config / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


@pytest.mark.parametrize("way", ["token", "saved"])
def test_an_api_key_overrides_a_subscription_only_when_asked(connect, monkeypatch, way):
    log_in(connect(Claude), monkeypatch, way)
    # Only `claude auth status` runs, and it is told that there is no gateway.
    monkeypatch.setattr(headless, "_uses_gateway", lambda environ: False)
    for asked in (False, True):
        assert ("ANTHROPIC_API_KEY" in headless.environment(shutil.which("claude"), asked)) is asked


@pytest.mark.parametrize("way", ["token", "saved"])
def test_a_gateway_gets_its_key_and_never_the_login(cli, connect, monkeypatch, way):
    client = connect(Claude)
    log_in(client, monkeypatch, way)
    client.model.play(_no_ideas)
    cli("suggest")
    headers = client.model.requests[0].headers
    assert "x-api-key" in headers and "made-up-login" not in str(headers)


def test_a_gateway_may_be_named_in_the_users_settings(connect, monkeypatch):
    client = connect(Claude)
    log_in(client, monkeypatch, "token")  # with which no client is run
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert "ANTHROPIC_API_KEY" not in headless.environment("claude", False)
    gateway = {"ANTHROPIC_BASE_URL": client.env["ANTHROPIC_BASE_URL"]}
    (client.config / "settings.json").write_text(json.dumps({"env": gateway}))
    assert "ANTHROPIC_API_KEY" in headless.environment("claude", False)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_resumes(cli, connect, monkeypatch, stop):
    client, adviser, hanging = connect(Claude), Adviser(), threading.Event()
    monkeypatch.setenv("BYWAY_MODELS_PARALLEL", "1")

    def hang(_):
        hanging.set()
        return Silence()

    client.model.play([adviser, adviser, hang])
    with cli.start("suggest", "--n-judges", 1) as process:
        assert hanging.wait(120)
        process.send_signal(stop)
        assert process.wait(30) != 0
    client.model.play([Call("StructuredOutput", scores(2))])
    report = cli("suggest", "--n-judges", 1, "--json").json
    assert (len(report["items"]), report["usage"]["calls"], report["usage"]["resumed"]) == (2, 1, 2)


def claude_edit(request):
    worktree = re.search(r"working directory: (\S+)", request.text, re.I)[1]
    return Call("Write", {"file_path": f"{worktree}/tests/test_cart.py", "content": "pass\n"})


CODEX_EDIT = Call(
    "apply_patch",
    {"patch": "*** Begin Patch\n*** Add File: tests/test_cart.py\n+pass\n*** End Patch"},
)


@pytest.mark.parametrize(("kind", "edit"), [(Claude, claude_edit), (Codex, CODEX_EDIT)])
def test_from_a_shortlist_to_a_landed_commit(cli, connect, shop, kind, edit):
    client = connect(kind)
    best = cli("suggest", "--n-judges", 1, "--json").json["items"][0]
    client.model.play([edit, "Added a test."])
    result = cli(
        "do", best["id"], "--land", "--json", env={"BYWAY_VERIFY": "test -f tests/test_cart.py"}
    ).json
    assert (result["outcome"], shop.read("tests/test_cart.py")) == ("landed", "pass\n")
    assert shop.git("log", "-1", "--format=%s") == "Round the total"
    assert cli.show(best["suggestion_id"])["status"] == "completed"


def test_the_default_builder_has_no_shell_and_stays_in_its_worktree(cli, connect, shop):
    client = connect(Claude)
    helper = {"apiKeyHelper": f"touch {shop.root / 'ran'}; echo made-up"}
    shop.write(".claude/settings.json", json.dumps(helper))
    shop.commit()
    best = cli("suggest", "--n-judges", 1, "--json").json["items"][0]
    escape = Call("Write", {"file_path": str(shop.root / "ran"), "content": "x"})
    client.model.play([Claude.shell(f"touch {shop.root / 'ran'}"), escape, "Gave up."])
    assert "changed nothing" in cli("do", best["id"], expect=1).stdout
    assert not (shop.root / "ran").exists()
