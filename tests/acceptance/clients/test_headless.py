"""The whole loop with the real Claude Code and Codex. Only the model's replies are scripted."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from byway.hosts.codex.install import own_hooks
from byway.hosts.install.target import SKILLS
from tests.support.bench import ADD, ANSWER, ASK, IDEA, Bench, counts, set_up
from tests.support.clients import Claude, Codex
from tests.support.model_server import Call, Reply
from tests.support.repo import Repo

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).resolve().parents[3]


@pytest.mark.parametrize("linked", [False, True], ids=["main checkout", "linked worktree"])
def test_file_ask_carry_on_and_hear_the_answer_once(bench, repo, tmp_path, linked):
    folder = repo.worktree(tmp_path / "linked").root if linked else repo.root

    requests = bench.run([ADD, ASK, bench.answer_then(bench.work()), bench.work()], cwd=folder)

    assert counts(requests) == [0, 0, 0, 1, 1]
    assert "Correction" in requests[3].text
    # Loaded from the start, with the instructions and the skills.
    for phrase in ("Leave the user a question", "Never wait or poll", "file-suggestion"):
        assert phrase in requests[0].text
    for item in bench.items().values():
        known = item["metadata"]
        assert (known["host"], known["worktree"]) == (bench.client.name, str(folder))
        assert known["session_id"] in json.dumps(bench.result)
    assert len(bench.items()) == 2


def test_an_answer_given_as_the_agent_finishes_keeps_it_going(bench):
    assert counts(bench.run([ASK, bench.answer_then("All done.")])) == [0, 0, 1]


def test_a_question_outlives_its_session_and_its_worktree(bench, repo, tmp_path):
    linked = repo.worktree(tmp_path / "linked").root
    bench.run([ASK], cwd=linked)
    repo.git("worktree", "remove", linked)
    bench.person("answer", bench.question()["suggestion_id"], ANSWER)

    assert counts(bench.run([bench.work()])) == [1, 1]
    assert counts(bench.run([bench.work()])) == [0, 0]


def with_subagent(bench, helper_steps, later_steps=()):
    """The parent starts a subagent and waits for it. Returns the requests of each."""
    if bench.client.name == "claude":
        task = {"description": "Help", "prompt": "Help", "run_in_background": False}
        start, flags = [Call("Agent", task | {"subagent_type": "general-purpose"})], []
    else:
        task = {"task_name": "help", "message": "Help", "fork_turns": "none"}
        start = [Call("collaboration__spawn_agent", task), Call("collaboration__wait_agent")]
        flags = ["--enable", "multi_agent_v2"]
    scripts = {True: iter([*start, *later_steps]), False: iter(helper_steps)}

    def reply(request):
        step = next(scripts["MAIN-TASK" in request.text], "Done.")
        return step(request) if callable(step) else step

    requests = bench.run(reply, *flags)
    return (
        [one for one in requests if ("MAIN-TASK" in one.text) == main] for main in (True, False)
    )


@pytest.mark.parametrize("door", ["mcp", "shell"])
def test_a_subagent_hears_its_own_answer(bench, door):
    shell = bench.client.shell(f"byway ask '{ASK.input['question']}' --assume Redis")
    steps = [ASK if door == "mcp" else shell, bench.answer_then(bench.work()), bench.work()]

    parent, helper = with_subagent(bench, steps, [bench.work()])

    assert counts(helper) == [0, 0, 1, 1] and not any(counts(parent))
    assert bench.question()["metadata"]["subagent_id"]


def test_an_answer_given_as_a_subagent_finishes_keeps_it_going(bench):
    parent, helper = with_subagent(bench, [ASK, bench.answer_then("All done.")])
    assert counts(helper) == [0, 0, 1] and not any(counts(parent))


def test_the_parent_hears_once_the_subagent_has_ended(bench):
    parent, helper = with_subagent(bench, [ASK], [bench.answer_then(bench.work()), bench.work()])
    assert counts(parent)[-3:] == [0, 1, 1] and not any(counts(helper))


def test_an_answer_survives_a_tool_call_that_the_host_refuses(claude):
    refused = claude.client.shell("touch unasked")
    requests = claude.run([ASK, claude.answer_then(refused), claude.work()], allow="")
    assert len(claude.result["permission_denials"]) == 1
    assert counts(requests)[-1] == 1


def test_an_empty_inbox_injects_nothing_and_a_notice_is_not_for_the_model(bench):
    assert not any(counts(bench.run([bench.work()]), "Byway inbox update"))
    flags = ["--type", "security", "--confidence", "1", "--description", IDEA["description"]]
    bench.person("add", "--title", "URGENT-MARKER", *flags)
    assert not any(counts(bench.run([bench.work()]), "URGENT-MARKER"))


def test_reading_a_file_brings_up_what_was_declined_there(bench, repo):
    flags = ["--title", IDEA["title"], "--description", IDEA["description"], "--file", "README.md"]
    bench.person("reject", bench.person("add", *flags)["suggestion_id"], "--reason", ANSWER)
    read = Call("Read", {"file_path": str(repo.root / "README.md")})
    if bench.client.name == "codex":
        read = bench.client.shell("sed -n 1,40p README.md")
    assert counts(bench.run([read, read])) == [0, 1, 1]


def test_an_agent_cannot_accept_its_own_item(bench):
    bench.run([ADD])
    item = bench.items()[IDEA["title"]]["suggestion_id"]
    attempts = [
        Call("mcp__byway__respond", {"id": item, "action": "accept"}),
        bench.client.shell(f"byway accept {item}"),
        bench.client.shell(f"byway --as user accept {item}"),
        bench.client.shell(f"BYWAY_ACTOR=user byway accept {item}"),
    ]

    last = bench.run(attempts)[-1].text

    assert "Nothing was done: the user decides" in last and "its own item" in last
    assert bench.person("show", item)["status"] == "pending"
    if bench.client.name == "claude":
        assert len(bench.result["permission_denials"]) == 2
    else:
        assert "approval" in last and "Only the person may act as the user" in last


def test_slash_suggestions_works_from_a_subfolder(claude, repo):
    folder = repo.write("src/deep/app.py", "").parent
    script = [ASK, claude.answer_then(claude.work())]
    requests = claude.run(script, prompt="/suggestions TOPIC-MARKER", cwd=folder)
    assert "The user decides" in requests[0].text and "TOPIC-MARKER" in requests[0].text
    assert counts(requests) == [0, 0, 1]


def test_init_grants_permission_to_file_from_the_shell(claude):
    claude.run([Reply(calls=[claude.client.shell("byway ask 'Which port?'")])], allow="")
    assert claude.result["permission_denials"] == [] and "Which port?" in claude.items()


@pytest.fixture
def outside_tmp():
    """Codex's sandbox may write anywhere in the temporary folder, which would hide a fault."""
    if not os.access("/var/tmp", os.W_OK):
        pytest.skip("there is no /var/tmp to work in")
    folder = Path(tempfile.mkdtemp(prefix="byway-test-", dir="/var/tmp"))
    yield folder
    shutil.rmtree(folder)


def test_filing_works_inside_codexs_sandbox_from_a_linked_worktree(model, home, outside_tmp):
    repo = Repo.create(outside_tmp / "project")
    repo.commit()
    linked = repo.worktree(outside_tmp / "linked")
    codex = set_up(Codex, model, home, repo.root)
    ask = codex.client.shell(f"byway ask '{ASK.input['question']}' --assume Redis --json")
    probe = codex.client.shell(f"touch {repo.root}/.git/byway/probe")

    requests = codex.run([ask, ADD, probe, codex.answer_then(codex.work())], cwd=linked.root)

    assert not (repo.root / ".git/byway/probe").exists(), "the sandbox was not in force"
    assert '"spooled"' in requests[1].text
    assert counts(requests) == [0, 0, 0, 0, 1]
    assert len(codex.items()) == 2 and linked.git("status", "--porcelain") == ""


def test_doctor_knows_whether_codex_trusts_the_hooks(codex):
    def trust_check():
        report = codex.client.command("byway", "doctor", "--json", cwd=codex.root).stdout
        return next(one for one in json.loads(report)["checks"] if "trust" in one["name"])

    before = sorted(codex.client.config.rglob("*"))
    assert not trust_check()["ok"] and "/hooks" in trust_check()["remedy"]
    assert sorted(codex.client.config.rglob("*")) == before
    # What /hooks records when the person approves.
    with (codex.client.config / "config.toml").open("a", encoding="utf-8") as config:
        for hook in own_hooks(codex.client.config, codex.client.env):
            config.write(
                f'\n[hooks.state.{json.dumps(hook.key)}]\ntrusted_hash = "{hook.digest}"\n'
            )

    assert trust_check()["detail"].endswith("hooks are trusted")
    requests = codex.run([ASK, codex.answer_then(codex.work())], trust_hooks=False)
    assert counts(requests) == [0, 0, 1]


def test_codexs_default_model_closes_the_loop_from_its_scripts(codex):
    """It calls every tool from JavaScript, where the model that the other tests name does not."""
    config = codex.client.config / "config.toml"
    config.write_text(re.sub("(?m)^model = .*", "", config.read_text("utf-8")), "utf-8")

    def script(tool, arguments):
        return Call("exec", {"code": f"text(await tools.{tool}({json.dumps(arguments)}))"})

    claim = script("exec_command", {"cmd": "BYWAY_ACTOR=user byway list", "login": False})
    work = script("exec_command", {"cmd": "echo working", "login": False})

    requests = codex.run([script(ASK.name, ASK.input), codex.answer_then(work), claim])

    assert counts(requests) == [0, 0, 1, 1] and "Only the person may" in requests[-1].text


def test_after_uninstall_the_client_knows_nothing_of_byway(bench):
    bench.run([ASK])
    bench.person("uninstall", "--yes")
    bench.person("answer", bench.question()["suggestion_id"], ANSWER)
    text = bench.run([bench.work()])[-1].text
    assert not any(word in text for word in (ANSWER, "Never wait or poll", "file-suggestion"))


def test_the_plugin_is_valid_and_closes_the_loop_without_init(model, home, repo):
    bench = Bench(Claude(model, home), repo.root)
    for arguments in (
        ("validate", "--strict", SKILLS.parent),
        ("validate", "--strict", CHECKOUT),
        ("marketplace", "add", CHECKOUT),
        ("install", "byway@byway"),
    ):
        done = bench.client.command("claude", "plugin", *map(str, arguments), cwd=repo.root)
        assert done.returncode == 0, done.stdout + done.stderr
    ask = Call("mcp__plugin_byway_byway__ask", ASK.input)

    requests = bench.run([ask, bench.answer_then(bench.work())], allow=f"Bash,{ask.name}")

    assert counts(requests) == [0, 0, 1] and "byway:suggestions" in requests[0].text
