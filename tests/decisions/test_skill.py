"""The architect skill through the real clients, with the model's replies scripted."""

import json
import re
import shutil
from importlib.resources import files

import pytest

from byway.documents.decision_records import read_decision
from tests.decisions import established, sample
from tests.support.clients import Claude, Codex
from tests.support.model_server import Call, ModelServer

pytestmark = pytest.mark.slow

SKILL = files("byway.hosts") / "skills" / "architect"
MARKS = {**established.MARKS, "Postfilter": (3, 3, 4, 3, 3, 3)}
RESEARCHER, FALSIFIER = "Research Postfilter for the brief", "Show that the leader is wrong"


def answer(**steps):
    steps = {name.replace("_", "-"): value for name, value in steps.items()}
    return Claude.shell(
        f"byway decide answer {established.SLUG} - <<'YAML'\n{json.dumps(steps)}\nYAML"
    )


def subagent(prompt):
    fields = {"description": prompt[:20], "prompt": prompt, "run_in_background": False}
    return Call("Agent", {**fields, "subagent_type": "general-purpose"})


def script():
    given = established.answers(MARKS)
    subject = {"name": "Postfilter", "place": "algorithms/vector-indexing", "why": "A baseline."}
    entry = sample.entry("Postfilter")
    return [
        Claude.shell(f"byway decide start '{established.PROBLEM}'"),
        answer(**{name: given[name] for name in ("scope", "constraints", "constraint-check")}),
        answer(candidates=[*given["candidates"][:3], {"name": "Postfilter"}]),
        answer(unresearched={"choice": "research", "subjects": [subject]}),
        subagent(RESEARCHER),
        Claude.shell(f"byway kb add {subject['place']}/postfilter - <<'MD'\n{entry}MD"),
        "Filed.",
        answer(research={}),
        answer(candidates=given["candidates"], scores=given["scores"]),
        answer(defence=given["defence"]),  # too early
        subagent(FALSIFIER),
        Claude.shell(f"byway decide next {established.SLUG}"),
        answer(falsification=given["falsification"]),
        "It holds.",
        answer(defence=given["defence"]),
        Claude.shell(f"byway decide confirm {established.SLUG} --yes"),  # not the agent's to do
        "The recommendation is in your inbox.",
    ]


def test_an_agent_runs_a_whole_decision_and_only_the_person_confirms_it(grown, cli, tmp_path):
    shutil.copytree(SKILL, grown.root / ".claude/skills/architect")
    with ModelServer(script()) as model:
        claude = Claude(model, tmp_path / "client")
        result = claude.run(
            f"/architect {established.PROBLEM}", cwd=grown.root, allow="Bash,Read,Agent"
        )
    assert result["result"] == "The recommendation is in your inbox."

    texts = [request.text for request in model.requests]
    assert f"The problem: {established.PROBLEM}" in texts[0]
    for prompt in (RESEARCHER, FALSIFIER):
        apart = [text for text in texts if prompt in text and "The problem: " not in text]
        assert apart and "A baseline." not in apart[0]
    assert re.search(r"in path order\n(.*\n)*?.*postfilter\.md: Postfilter", texts[-1])
    assert "since `falsification` comes first" in texts[-1]
    assert "Only the user may confirm a decision" in texts[-1]
    assert read_decision(grown.root, established.SLUG).standing == "draft"

    (item,) = cli("list", "--json").json
    cli("accept", item["suggestion_id"], "--yes")
    assert read_decision(grown.root, established.SLUG).outcome.startswith("ACORN. Widen the graph")
    log = grown.read(f".decisions/{established.SLUG}/log.md")
    assert "**Agent:** claude\n**Event:** falsified" in log
    assert "**Agent:** user\n**Event:** decision-confirmed" in log


def test_a_decision_made_in_codexs_sandbox_reaches_the_inbox(driver, cli, tmp_path):
    answers = json.dumps(sample.answers())
    steps = [
        Codex.shell(f"byway decide start '{sample.PROBLEM}'"),
        Codex.shell(f"byway decide answer {sample.SLUG} - <<'YAML'\n{answers}\nYAML"),
    ]
    with ModelServer(steps) as model:
        Codex(model, tmp_path / "client").run("Decide.", cwd=driver.root)
    assert "waits in the inbox" in model.requests[-1].text
    cli("decide", "confirm", sample.SLUG, "--yes")
    assert [item["status"] for item in cli("list", "--status", "all", "--json").json] == [
        "completed"
    ]
