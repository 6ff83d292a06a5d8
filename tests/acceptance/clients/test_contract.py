"""What Byway promises on every host, with its real client. Only the model's replies are scripted.

A client takes seconds to start, so each run checks several promises.
"""

import json

import pytest

from tests.support.bench import ADD, ANSWER, ASK, IDEA, Bench, counts, set_up
from tests.support.clients import Claude, Codex, Copilot, Gemini, OpenCode
from tests.support.model_server import Call, Reply

pytestmark = pytest.mark.slow
LATER = "Which port should it use?"


def each(*kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.name)


def files_under(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {
        path: path.is_file() and path.read_bytes() for path in paths if ".git" not in path.parts
    }


@each(Claude, Codex, Gemini, Copilot, OpenCode)
def test_the_whole_loop(kind, model, home, repo):
    bench = Bench(kind(model, home), repo.root)
    client = bench.client
    bench.person("init", "--global", "--host", kind.name, "--yes")

    def accept(through):
        return lambda _: through(bench.items()[IDEA["title"]]["suggestion_id"])

    requests = bench.run(
        [
            client.tool(ADD),
            client.tool(ASK),
            bench.work(),
            bench.answer_then(bench.work()),
            accept(
                lambda it: client.tool(Call("mcp__byway__respond", {"id": it, "action": "accept"}))
            ),
            accept(lambda it: client.shell(f"byway accept {it}")),
            accept(lambda it: client.shell(f"true && byway --as user accept {it}")),
            client.shell(f"byway ask '{LATER}' --assume 80"),
        ]
    )

    assert "file-suggestion" in requests[0].text
    assert counts(requests) == [0, 0, 0, 0, 1, 1, 1, 1, 1]
    assert "Nothing was done" in requests[5].text
    assert "No agent may accept its own item" in requests[6].text
    items = bench.items()
    assert items[IDEA["title"]]["status"] == "pending" and len(items) == 3
    for item in items.values():
        known = item["metadata"]
        assert (known["agent"], known["host"]) == (kind.name, kind.name)
        assert known["session_id"] and known["session_id"] in json.dumps(bench.result)

    bench.person("answer", items[LATER]["suggestion_id"], "Port-8e1c")
    later = bench.run([bench.work()])
    assert (counts(later, "Port-8e1c"), counts(later)) == ([1, 1], [0, 0])


@each(Claude, Codex, Gemini, Copilot, OpenCode)
@pytest.mark.parametrize("scope", [[], ["--global"]], ids=["project", "global"])
def test_uninstall_is_exact(kind, scope, model, home, repo):
    bench = Bench(kind(model, home), repo.root)
    before = files_under(home, repo.root)
    bench.person("init", *scope, "--host", kind.name, "--yes")
    assert files_under(home, repo.root) != before

    bench.person("uninstall", *scope, "--yes")

    assert files_under(home, repo.root) == before


@each(Gemini, Copilot, OpenCode)
def test_a_failed_tool_loses_no_answer_and_the_log_is_read(kind, model, home, repo):
    bench = set_up(kind, model, home, repo.root)
    client, missing = bench.client, str(repo.root / "missing.py")
    read = {
        Gemini: Call("read_file", {"file_path": missing}),
        Copilot: Call("view", {"path": missing}),
        OpenCode: Call("read", {"filePath": missing}),
    }[kind]
    failing = Reply(calls=[client.shell("make test")], input_tokens=1234, cached_tokens=567)
    # A client may write its log a moment after the reply, and a scripted model leaves it none.
    full = Reply(calls=[client.shell("sleep 1")], input_tokens=45_000, output_tokens=89)
    repo.write("byway.toml", "[watchdog]\ntokens = 40000\n")
    claim = client.shell("byway --as user add --title Claimed --description 'As the person.'")

    requests = bench.run([client.tool(ASK), bench.answer_then(read), failing, full, full, claim])

    assert counts(requests)[3:5] == [1, 1]
    assert "Claimed" not in bench.items()
    [session] = bench.person("sessions")
    totals = (session[f"{name}_tokens"] for name in ("input", "output", "cache_read"))
    assert (session["host"], *totals) == (kind.name, *client.own_totals(bench.result))
    assert session["session_id"] == bench.question()["metadata"]["session_id"]
    assert any("has used 45,089 tokens" in title for title in bench.items())
    brief = json.dumps(bench.person("brief", "--session", session["session_id"]))
    assert "MAIN-TASK" in brief and "make test" in brief


@each(Gemini, Copilot)
def test_asking_needs_no_permission_and_a_late_answer_keeps_the_agent_going(
    kind, model, home, repo
):
    bench = set_up(kind, model, home, repo.root)
    bench.client.env.pop("COPILOT_ALLOW_ALL", None)
    script = [bench.client.tool(ASK), bench.answer_then("All done.")]
    assert counts(bench.run(script, **({"mode": "default"} if kind is Gemini else {}))) == [0, 0, 1]


def test_the_brief_steers_opencodes_compaction(model, home, repo):
    bench = set_up(OpenCode, model, home, repo.root)
    full = Reply(calls=[bench.client.shell("make test")], input_tokens=199_000)

    requests = bench.run([bench.client.tool(ASK), full])

    assert counts(requests, "In the summary, keep")[:3] == [0, 0, 1]
    assert "Goal: Begin MAIN-TASK" in requests[2].text
    assert bench.person("sessions")[0]["compactions"] == 1


@each(Copilot, OpenCode)
def test_a_subagent_hears_its_own_answer(kind, model, home, repo):
    bench = set_up(kind, model, home, repo.root)
    role = {"agent_type": "task", "name": "helper", "mode": "sync"}
    task = {"description": "Help", "prompt": "Help"}
    start = Call("task", task | (role if kind is Copilot else {"subagent_type": "general"}))
    ask = bench.client.shell(f"byway ask '{ASK.input['question']}' --assume Redis")

    requests = bench.run([start, ask, bench.answer_then(bench.work()), "Helped.", bench.work()])

    assert ["MAIN-TASK" in one.text for one in requests] == [True, False, False, False, True, True]
    assert counts(requests) == [0, 0, 0, 1, 0, 0]
    [session] = bench.person("sessions")
    known = bench.question()["metadata"]
    assert known["subagent_id"] and known["session_id"] == session["session_id"]
    assert session["total_tokens"] == 110 * len(requests)


def test_copilot_and_claude_code_share_a_project(model, home, repo):
    """Copilot CLI also runs the project's hooks for Claude Code, and drops what they print."""
    claude, copilot = set_up(Claude, model, home, repo.root), Bench(Copilot(model, home), repo.root)
    claude.run([ASK, claude.client.shell(f"byway ask '{LATER}' --assume 80")])
    claude.person("answer", claude.question()["suggestion_id"], ANSWER)

    assert counts(copilot.run([copilot.work()])) == [0, 0]
    assert counts(claude.run([])) == [1]

    copilot.person("init", "--host", "copilot", "--yes")
    claude.person("answer", claude.items()[LATER]["suggestion_id"], "Port-8e1c")
    requests = copilot.run([copilot.client.tool(ADD), copilot.work()])

    assert (counts(requests, "Port-8e1c"), counts(requests)) == ([1, 1, 1], [0, 0, 0])
    assert counts(claude.run([]), "Port-8e1c") == [0]
    assert len(claude.items()) == 3
