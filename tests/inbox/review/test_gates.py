import json

import pytest

BLOCKER = {"type": "security", "impact": {"confidence": 1}}
WORKFLOW = """\
steps:
  - name: Plan
  - name: Write the code
    suggestion_checkpoint: {enabled: true, auto_surface_priority: [p0, P1]}
phases:
  - steps:
      - id: ship
        suggestion_checkpoint: {auto_surface_priority: [P0], review_before_next_step: true}
      - id: off
        suggestion_checkpoint: {enabled: false, review_before_next_step: true}
"""


def test_only_an_open_blocking_item_closes_the_gate(cli):
    trivial = {
        "type": "quick-win",
        "impact": {"confidence": 1},
        "effort": {"complexity": "trivial"},
    }
    assert cli.add("A quick win", **trivial)["priority"] == "P0"
    cli("gate")
    name = cli.add("A security hole", **BLOCKER)["suggestion_id"]
    for step in ("defer", "accept"):
        cli(step, name)
        blocking = cli("gate", "--json", expect=1).json["blocking"]
        assert [record["suggestion_id"] for record in blocking] == [name]
    cli("done", name)
    assert cli("gate", "--json").json == {"passed": True, "blocking": []}


@pytest.mark.parametrize(("step", "count"), [("Plan", 0), ("write the CODE", 1), ("off", 0)])
def test_a_checkpoint_surfaces_its_priorities_without_waiting(cli, repo, step, count):
    repo.write("flow.yaml", WORKFLOW.replace("\n", "\r\n").encode("utf-16"))
    cli.add("A security hole", **BLOCKER)
    cli.add("A small thing")
    assert len(cli("checkpoint", "flow.yaml", step, "--json").json["items"]) == count


def test_a_checkpoint_waits_when_told_to(cli, repo):
    repo.write("flow.yaml", WORKFLOW)
    name = cli.add("A security hole", **BLOCKER)["suggestion_id"]
    cli("checkpoint", "flow.yaml", "ship", "--timeout", 0, expect=1)
    waiting = cli.start("checkpoint", "flow.yaml", "ship", "--json")
    assert "Waiting" in waiting.stderr.readline()
    cli("reject", name)
    assert json.loads(waiting.communicate()[0])["passed"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (WORKFLOW.replace("id: ship", "id: sail"), "Its steps are: Plan"),
        (WORKFLOW.replace("[P0]", "[P7]"), "auto_surface_priority"),
        (WORKFLOW.replace("[P0]", "&a [*a]"), "alias"),
        ("steps: [", "not valid YAML"),
        ("#" * 2**20 + "\n", "limit"),
    ],
    ids=range(5),
)
def test_a_bad_workflow_is_explained(cli, repo, text, complaint):
    repo.write("flow.yaml", text)
    assert complaint in cli("checkpoint", "flow.yaml", "ship", expect=2).stderr


def test_an_author_cannot_open_the_gate_by_changing_the_category(cli):
    name = cli.add("A security hole", **BLOCKER)["suggestion_id"]
    cli("--as", "developer", "modify", name, "--type", "cleanup", expect=1)
    cli("--as", "developer", "modify", name, "--type", "critical-fix")
    cli("gate", expect=1)


def test_a_checkpoint_that_waits_does_not_pass_over_the_spool(cli, repo):
    repo.write("flow.yaml", WORKFLOW)
    repo.write(".git/byway", "a file where the folder should be")
    assert cli.add("A security hole", **BLOCKER)["outcome"] == "spooled"
    assert "spool" in cli("checkpoint", "flow.yaml", "ship", expect=1).stderr
    cli("checkpoint", "flow.yaml", "Write the code")
