"""The shared server: who gets in, what each role may do, and what it never does."""

import json

import httpx
import pytest

from byway.web.problems import HttpError
from byway.web.routing import endpoints_of
from byway.web.team.access import RateLimit
from tests.support.replicas import replica

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}
slow = pytest.mark.slow


@pytest.fixture
def server(cli, team_url):
    """Started in a checkout, with everything that could run a command switched on."""
    cli("token", "create", "first")
    settings = {
        "BYWAY_EXECUTION_AUTO": "true",
        "BYWAY_EXECUTION_AUTO_COMMANDS": f"touch {cli.root}/ran",
        "BYWAY_EXECUTION_AGENT_COMMAND": f"touch {cli.root}/ran",
    }
    with replica(cli.root, **settings) as address:
        yield [address]


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_name(cli):
    secret = cli("token", "create", "Ada L", "--role", "user").stdout.strip()
    stored = b"".join(path.read_bytes() for path in cli.root.glob(".git/byway/byway.db*"))
    assert b"Ada L" in stored and secret.removeprefix("byway_").encode() not in stored
    assert "already a token" in cli("token", "create", "ada l", expect=1).stderr
    listing = cli("token", "list").stdout
    assert listing.splitlines()[1].split()[::2] == ["Ada", "user", "-"] and secret not in listing

    cli("token", "revoke", "ADA L")
    cli("token", "revoke", "Ada L", expect=1)
    cli("token", "create", "Ada L", "--all-projects")
    old, new = cli("token", "list", "--json").json
    [project] = cli("token", "projects", "--json").json
    assert (old["projects"], bool(old["revoked_at"])) == ([project["id"]], True)
    assert (new["projects"], new["revoked_at"], new["role"]) == (None, None, "worker")


def test_tokens_that_would_mislead_are_refused(cli):
    for name in ("user", "Byway", "", "a\x1b[2Jb", "x" * 101):
        cli("token", "create", name, expect=2)
    cli("token", "create", "ci", "--project", "", expect=2)
    assert "no project 'typo'" in cli("token", "create", "ci", "--project", "typo", expect=1).stderr
    assert "Only the user" in cli("--as", "coder", "token", "create", "ci", expect=1).stderr
    assert cli("token", "list", "--json").json == []


@pytest.mark.parametrize("flags", [["--host", "0.0.0.0"], ["--host", ""], ["--shared"]])
def test_it_does_not_start_without_a_token(cli, flags, monkeypatch):
    monkeypatch.setattr("byway.web.server.listen", lambda *_: pytest.fail("it listened"))
    assert "byway token create" in cli("serve", *flags, expect=1).stderr
    cli("token", "create", "gone")
    cli("token", "revoke", "gone")
    assert "byway token create" in cli("serve", *flags, expect=1).stderr


def test_the_rate_limit_refills_evenly_and_is_per_token():
    now = [0.0]
    limit = RateLimit(30, lambda: now[0])
    for _ in range(30):
        limit.spend("busy")
    with pytest.raises(HttpError) as refusal:
        limit.spend("busy")
    assert (refusal.value.status, refusal.value.headers) == (429, {"Retry-After": "2"})
    limit.spend("quiet")
    now[0] = 2.0
    limit.spend("busy")
    with pytest.raises(HttpError):
        limit.spend("busy")


@slow
def test_limits_and_revocation_hold_on_a_sqlite_store_too(cli, connect):
    cli("token", "create", "first")
    limits = {"BYWAY_TEAMS_REQUESTS_PER_MINUTE": "4", "BYWAY_WEB_MAX_BODY_BYTES": "2000"}
    with replica(cli.root, **limits) as address:
        busy, quiet = (connect(cli, [address], name) for name in ("busy", "quiet"))
        filed = busy.add("Filed through the server")
        assert cli.show(filed["suggestion_id"])["metadata"]["agent"] == "busy"
        for path in ("/api/suggestions", "/mcp"):
            assert busy.post(path, {"title": "x" * 2000}).status_code == 413
        replies = [busy.get("/api/suggestions") for _ in range(4)]
        assert (replies[0].status_code, replies[-1].status_code) == (200, 429)
        assert int(replies[-1].headers["Retry-After"]) > 0

        assert quiet.get("/api/suggestions").json()["total"] == 1
        cli("token", "revoke", "quiet")
        assert quiet.get("/api/suggestions").status_code == 401


@slow
def test_a_worker_cannot_review_and_the_trail_names_each_token(cli, server, connect):
    worker, other = connect(cli, server, "coder"), connect(cli, server, "master-orchestrator")
    lead = connect(cli, server, "lead", "--role", "orchestrator")
    item = other.add("Cache the route table", snooze_key="routes")["suggestion_id"]
    question = other.post("/api/questions", {"question": "Which cache?"}).json()["suggestion_id"]
    before = cli("export").stdout.count("timestamp")

    attempts = [
        worker.decide(item, verb) for verb in ("accept", "reject", "defer", "reopen", "withdraw")
    ]
    attempts += [
        other.decide(question, "reject"),  # a name that has a role in the settings has none here
        worker.decide(question, "answer", answer="LRU"),
        worker.decide(item, "modify", changes={"title": "Something else"}),
        worker.post("/api/mutes", {"targets": [item]}),
        worker.post(f"/api/suggestions/{item}/reject", headers={"Byway-Actor": "user"}),
    ]
    assert [reply.status_code for reply in attempts] == [403] * len(attempts)
    assert worker.post("/api/bulk", {"decision": "reject", "ids": [item]}).json()["changed"] == []
    assert cli("export").stdout.count("timestamp") == before

    borrowed = {"agent": "master-orchestrator"}
    worker.add("Drop the database", snooze_key="routes", metadata=borrowed, action=EDIT)
    assert (
        lead.decide(lead.add("The lead's own idea")["suggestion_id"], "accept").status_code == 403
    )
    accepted = lead.decide(item, "accept").json()
    assert (accepted["title"], accepted["action"].get("edits")) == ("Cache the route table", None)
    assert [(entry["actor"], entry["details"]["token"]) for entry in accepted["audit_trail"]] == [
        (name, name) for name in ("master-orchestrator", "coder", "lead")
    ]


@slow
def test_no_route_takes_a_token_to_another_project(cli, stranger, server, connect):
    hidden = stranger.add("The unicorn merger", snooze_key="merger")
    project, item = hidden["metadata"]["project_id"], hidden["suggestion_id"]
    stranger("mute", "add", "unicorn-key")
    ours = connect(cli, server, "ada", "--role", "user")
    before = stranger.show(item)["audit_trail"]

    for endpoint in [*endpoints_of("byway.web.api"), *endpoints_of("byway.web.pages")]:
        path = endpoint.path.replace("{id}", item)
        elsewhere = ours.request(endpoint.method, path, {}, params={"project": project})
        assert elsewhere.status_code == 404, path
        at_home = ours.request(endpoint.method, path, {})
        assert at_home.status_code in ((400, 403, 404) if item in path else (200, 400, 403)), path
        assert "unicorn" not in at_home.text and project not in at_home.text, path
    assert ours.post("/mcp", params={"project": project}).status_code == 404
    assert ours.post("/api/bulk", {"decision": "reject", "ids": [item]}).json()["changed"] == []
    same = ours.add("The unicorn merger", snooze_key="merger", metadata={"project_id": project})
    assert (same["outcome"], same["similar"]) == ("created", [])
    assert stranger.show(item)["audit_trail"] == before
    assert len(stranger("list", "--json").json) == 1

    both = connect(cli, server, "grace", "--project", "project,other")
    assert [each["name"] for each in both.get("/api/projects").json()] == ["other", "project"]
    assert item in both.get("/", params={"project": project}).text
    assert both.post("/api/questions", {"question": "In which project?"}).status_code == 400


@slow
def test_it_edits_nothing_and_runs_nothing(cli, repo, server, connect):
    worker, ada = connect(cli, server, "coder"), connect(cli, server, "ada", "--role", "user")
    command = {"type": "run-command", "command": f"touch {cli.root}/ran", "auto_executable": True}
    low = {"impact": {"risk_level": "low", "confidence": 0.05}}
    actions = (EDIT, command, {"type": "spawn-agent", "agent": "qa"})
    ids = [
        worker.add(f"Action number {n}", action=a, **low)["suggestion_id"]
        for n, a in enumerate(actions)
    ]
    for item in ids:
        assert ada.get(f"/items/{item}").status_code == 200
        assert ada.decide(item, "accept", confirm=True).json()["status"] == "accepted"
        assert ada.decide(item, "execute", confirm=True).status_code == 403
    assert worker.decide(ids[0], "done").status_code == 409
    private = {
        "title": "Keep this",
        "description": "To myself alone.",
        "metadata": {"private": True},
    }
    assert worker.post("/api/suggestions", private).status_code == 400
    assert repo.git("status", "--porcelain") == ""

    assert "+# Better" in cli("execute", ids[0]).stderr
    assert "touch" in cli("execute", ids[1], expect=1).stderr
    assert repo.git("status", "--porcelain") == "M README.md"


@slow
def test_a_browser_signed_in_on_one_replica_is_known_to_another(cli, server, connect):
    ada = connect(cli, server, "ada", "--role", "user")
    item = cli.add("Cache the route table")["suggestion_id"]
    with replica(cli.root) as second, httpx.Client(headers={"Host": "localhost"}) as browser:
        assert browser.get(second).status_code == 401
        assert (
            browser.post(f"{server[0]}/login", data={"token": "byway_" + "0" * 64}).status_code
            == 401
        )
        signed_in = browser.post(
            f"{server[0]}/login", data={"token": ada.token}, headers={"X-Forwarded-Proto": "https"}
        )
        cookie = signed_in.headers["set-cookie"]
        assert "HttpOnly" in cookie and "Secure" in cookie
        session = {"Cookie": cookie.partition(";")[0]}
        assert item in browser.get(second, headers=session).text
        cli("token", "revoke", "ada")
        assert browser.get(second, headers=session).status_code == 401


@slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_mcp_client_files_and_reads_but_cannot_decide(cli, server, connect, mode):
    import anyio
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    worker, theirs = connect(cli, server, "coder"), cli.add("Somebody else's")["suggestion_id"]
    assert httpx.post(f"{server[0]}/mcp", json={}).status_code == 401

    async def converse():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {worker.token}"}) as http,
            Client(
                streamable_http_client(f"{server[0]}/mcp", http_client=http), mode=mode
            ) as client,
        ):
            idea = {"title": "Tidy the parser", "description": "It repeats itself."}
            return [
                await client.call_tool("add", idea),
                await client.call_tool("list", {}),
                await client.call_tool("respond", {"id": theirs, "action": "reject"}),
            ]

    added, listed, refused = anyio.run(converse)
    filed = cli.show(json.loads(added.content[0].text)["suggestion_id"])
    assert filed["audit_trail"][0]["details"]["token"] == "coder"
    assert json.loads(listed.content[0].text)["total"] == 2
    assert refused.is_error and cli.show(theirs)["status"] == "pending"


@slow
def test_claude_code_files_over_http(cli, server, connect, tmp_path):
    from tests.support.clients import Claude
    from tests.support.model_server import Call, ModelServer

    headers = {"Authorization": f"Bearer {connect(cli, server, 'remote').token}"}
    config = {
        "mcpServers": {"byway": {"type": "http", "url": f"{server[0]}/mcp", "headers": headers}}
    }
    idea = {"title": "Filed from far away", "description": "With no checkout of its own."}
    with ModelServer([Call("mcp__byway__add", idea), "Done."]) as model:
        claude = Claude(model, tmp_path / "agent-home")
        claude.run(
            "File it", "--mcp-config", json.dumps(config), cwd=cli.root, allow="mcp__byway__add"
        )
    [filed] = cli("list", "--json").json
    assert (filed["title"], filed["metadata"]["agent"]) == (idea["title"], "remote")
