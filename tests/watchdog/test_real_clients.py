"""The watchdog inside the real clients, with a scripted model."""

import json

import pytest

from tests.support.clients import Claude, Codex
from tests.support.model_server import ModelServer, Reply

pytestmark = pytest.mark.slow

GOAL = "Build the GPX importer for the web app"


def steps(host, *fills):
    return [Reply(calls=[host.shell("sleep 0.3")], input_tokens=fill) for fill in fills]


def byway(client, repo, *arguments):
    done = client.command("byway", *arguments, cwd=repo.root)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_claude_warns_once_and_carries_the_brief_through_a_compaction(repo, tmp_path):
    with ModelServer(steps(Claude, 1000, 210_000, 220_000, 230_000, 240_000)) as model:
        claude = Claude(model, tmp_path / "home")
        byway(claude, repo, "init", "--host", "claude", "--yes")
        session = claude.run(GOAL, cwd=repo.root)["session_id"]
        rows = [json.loads(line) for line in claude.logs()[0].read_text().splitlines()]
        shown = [row["attachment"] for row in rows if row["type"] == "attachment"]
        notices = [it["content"] for it in shown if it["type"] == "hook_system_message"]
        assert len(notices) == 1 and "context has reached 2" in notices[0]
        assert not any("context has reached" in request.text for request in model.requests)

        claude.run("/compact", "--resume", session, cwd=repo.root)
        (summary,) = [request for request in model.requests if request.is_summary]
        assert "In the summary, keep and drop" in summary.text and f"Goal: {GOAL}" in summary.text
        claude.run("Carry on", "--resume", session, cwd=repo.root)
        assert model.requests[-1].text.count("where this session stood") == 1
        assert f"Goal: {GOAL}" in model.requests[-1].text


def test_claude_compacting_by_itself_and_then_handing_off(repo, tmp_path):
    with ModelServer(steps(Claude, 1000, 2000, 380_000, 1000, 1000)) as model:
        claude = Claude(model, tmp_path / "home")
        byway(claude, repo, "init", "--host", "claude", "--yes")
        claude.run(GOAL, cwd=repo.root)
        (summary,) = [request for request in model.requests if request.is_summary]
        assert f"Goal: {GOAL}" in summary.text
        assert "where this session stood" in model.requests[-1].text
        assert json.loads(byway(claude, repo, "list", "--json")) == []

        byway(claude, repo, "handoff")
        for expected in (1, 0):
            claude.run("Hello", cwd=repo.root)
            assert model.requests[-1].text.count("handed this work over") == expected


def test_codex_gets_the_brief_back_and_its_tokens_add_up(repo, tmp_path):
    with ModelServer(steps(Codex, 1000, 255_000, 1000)) as model:
        codex = Codex(model, tmp_path / "home")
        byway(codex, repo, "init", "--host", "codex", "--yes")
        used = codex.run(GOAL, cwd=repo.root, trust_hooks=True)[-1]["usage"]
        assert any(request.is_summary for request in model.requests)
        assert f"Goal: {GOAL}" in model.requests[-1].text
        (session,) = json.loads(byway(codex, repo, "sessions", "--json"))
        assert session["total_tokens"] == used["input_tokens"] + used["output_tokens"]
        assert session["compactions"] == 1
