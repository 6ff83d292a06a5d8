"""`byway decisions record`: a decision that is already made."""

import pytest

from byway.decisions import audit
from byway.documents.decision_records import read_decisions, settled
from byway.project.options.queue import ORCHESTRATORS
from tests.decisions.teams import lay_out

AGENT = {"CLAUDECODE": "1"}
RECORD = ("decisions", "record")


def test_it_is_marked_and_replaces_another_only_when_told_to(cli, repo):
    said = ("Time zone", "--decision", "Store UTC.\n## Status\nRejected", "--file", "db.py")
    assert cli(*RECORD, *said, "--json").json["path"] == ".decisions/time-zone/adr.md"
    cli(*RECORD, *said)
    (found,) = read_decisions(repo.root)
    assert (found.standing, found.version, found.files) == ("confirmed", 1, ("db.py",))
    assert found.marked_unevaluated and found.outcome.startswith("Store UTC.")

    other = ("Time zone", "--decision", "Store local time.")
    assert "--supersedes time-zone" in cli(*RECORD, *other, expect=1).stderr
    cli(*RECORD, *other, "--supersedes", "time-zone")
    (found,) = read_decisions(repo.root)
    assert (found.outcome, found.version) == ("Store local time.", 2)
    assert audit.check(repo.root).issues == []


@pytest.mark.parametrize("team", [False, True])
def test_an_answer_or_a_rejection_becomes_a_record(cli, repo, team):
    if team:
        lay_out(repo, "madr")
    question = cli("ask", "Which queue do we use?", "--json", env=AGENT).json["suggestion_id"]
    idea = ("--title", "Add a GraphQL API", "--description", "Clients fetch too much.")
    idea = cli("add", *idea, "--json", env=AGENT).json["suggestion_id"]
    assert "Answer or reject it first" in cli(*RECORD, "--from", question, expect=1).stderr
    cli("answer", question, "Redis streams")
    cli("reject", idea, "--reason", "REST is enough.")
    for item in (question, idea):
        assert item in repo.read(cli(*RECORD, "--from", item, "--json").json["path"])
    found = [each for each in settled(repo.root) if each.marked_unevaluated]
    assert [(each.standing, each.title, each.outcome, each.in_team_folder) for each in found] == [
        ("confirmed", "Which queue do we use? Redis streams", "Redis streams", team),
        ("closed", "Add a GraphQL API", "Ruled out. REST is enough.", team),
    ]


@pytest.mark.slow
def test_an_agents_record_waits_for_the_person(cli, repo):
    text = 'Quote with "$(touch x)" & go on'
    cli(*RECORD, "Quoting", "--decision", "At first this.", env=AGENT)
    item = cli(*RECORD, "Quoting", "--decision", text, "--json", env=AGENT).json["suggestion_id"]
    (waiting,) = cli("list", "--json").json
    key = waiting["action"]["command"].split()[-1]
    assert text in waiting["description"] and "touch" not in waiting["action"]["command"]
    assert "Only the user" in cli(*RECORD, "--proposal", key, env=AGENT, expect=1).stderr
    assert read_decisions(repo.root) == []
    cli("accept", item, "--yes")
    assert [each.outcome for each in read_decisions(repo.root)] == [text]
    assert cli.show(item)["status"] == "completed"


@pytest.mark.slow
def test_an_orchestrator_cannot_confirm_it(cli, repo):
    item = cli(*RECORD, "Use UTC", "--json", env=AGENT).json["suggestion_id"]
    cli("--as", "lead", "accept", item, env={ORCHESTRATORS.variable: "lead"})
    cli("execute", item, "--yes", expect=1)
    assert "lead accepted this one" in cli.show(item)["execution"]["output"]
    assert read_decisions(repo.root) == []
