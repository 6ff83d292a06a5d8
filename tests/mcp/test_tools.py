"""The tools themselves, with no transport."""

import json

import jsonschema
import pytest

from byway.core.actors import Actor
from byway.core.errors import InvalidInput, NotPermitted, Refused
from byway.mcp import catalogue, tools
from byway.mcp.responding import Confirmation, respond_to

IDEA = {"title": "Tidy the parser", "description": "It repeats itself in three places."}
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}


@pytest.fixture
def agent(desk):
    return desk.acting_as(Actor("claude", host="claude", session_id="session-a"))


def test_the_schemas_are_valid_and_under_4_kb():
    assert len(json.dumps(catalogue.TOOLS)) < 4000
    for tool in catalogue.TOOLS:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
    assert [tool["name"] for tool in catalogue.TOOLS if "_meta" in tool] == ["add", "ask"]


def test_only_respond_is_left_for_a_client_to_treat_as_destructive():
    hints = {tool["name"]: tool.get("annotations", {}) for tool in catalogue.TOOLS}
    risky = [n for n, h in hints.items() if h.get("destructiveHint", not h.get("readOnlyHint"))]
    assert risky == ["respond"]


@pytest.mark.parametrize("encode", [list, json.dumps])
def test_a_batch_is_filed_whole_or_not_at_all(agent, encode):
    with pytest.raises(InvalidInput, match=r"(?s)\[1\]\.title.*\[2\]"):
        tools.add(agent, {"items": encode([IDEA, IDEA | {"title": "x"}, 7])})
    assert tools.list_items(agent, {})["total"] == 0

    filed = tools.add(agent, {"items": encode([IDEA, IDEA, IDEA | {"title": "Another idea"}])})

    assert [one["outcome"] for one in filed["items"]] == ["created", "repeat", "created"]


@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_arguments_cannot_claim_an_identity(agent, cli, repo, encode):
    claims = dict.fromkeys(("agent", "host", "session_id", "subagent_id", "worktree"), "forged")
    filed = tools.add(
        agent, IDEA | {"status": "accepted", "metadata": encode(claims | {"tags": ["x"]})}
    )

    record = cli.show(filed["suggestion_id"])

    assert "forged" not in json.dumps(record) and record["status"] == "pending"
    assert record["metadata"]["tags"] == ["x"] and record["metadata"]["worktree"] == str(repo.root)


def test_a_declined_idea_returns_its_reason_and_new_evidence_refiles_it(agent, cli):
    cli("reject", tools.add(agent, IDEA)["suggestion_id"], "--reason", "It is generated")
    again = tools.add(agent, IDEA)
    assert (again["outcome"], again["reason"]) == ("suppressed", "It is generated")
    assert tools.add(agent, IDEA | {"what_changed": "It no longer is"})["status"] == "pending"


def test_a_question_keeps_its_assumption_and_its_answer_can_be_read(agent, cli):
    asked = tools.ask(agent, {"question": "Which cache?", "assumption": "A", "options": ["A", "B"]})
    cli("answer", asked["suggestion_id"], "2")

    record = tools.get(agent, {"id": asked["suggestion_id"][:9]})

    assert record["action"]["assumption"] == "A" and record["user_response"]["answer"] == "B"


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        (tools.add, {}, "title"),
        (tools.add, IDEA | {"type": "bugs"}, "type"),
        (tools.add, IDEA | {"items": [IDEA]}, "in place of"),
        (tools.ask, {"question": "Which?", "guess": "A"}, "assumption"),
        (tools.list_items, {"status": "pendng"}, "pending"),
        (tools.get, {"id": 7}, "id"),
        (respond_to, {"id": "sug-1", "action": "execute"}, "withdraw"),
    ],
)
def test_invalid_input_says_how_to_fix_it(agent, tool, arguments, hint):
    with pytest.raises(InvalidInput, match=hint):
        tool(agent, arguments)


def test_replies_are_capped(agent):
    many = [IDEA | {"title": f"Idea {number:x}x here"} for number in range(60)]
    big = tools.add(agent, IDEA | {"action": {"file_path": "new.txt", "content": "x" * 500_000}})
    tools.add(agent, {"items": many})

    listed = tools.list_items(agent, {"limit": 1000, "status": ["pending"]})

    assert (len(listed["items"]), listed["total"]) == (50, 61)
    assert len(json.dumps(tools.get(agent, {"id": big["suggestion_id"]}))) < 10_000


def test_an_agent_withdraws_only_its_own_and_reports_only_accepted_work(agent, cli):
    own = tools.add(agent, IDEA, "reviewer")["suggestion_id"]
    theirs = cli.add("Write more tests")["suggestion_id"]
    assert respond_to(agent, {"id": own, "action": "withdraw"})["status"] == "withdrawn"
    with pytest.raises(NotPermitted):
        respond_to(agent, {"id": theirs, "action": "withdraw"})
    with pytest.raises(Refused):
        respond_to(agent, {"id": theirs, "action": "done"})
    cli("accept", theirs)
    assert respond_to(agent, {"id": theirs, "action": "done"})["status"] == "completed"


def test_an_orchestrator_reviews_others_items_but_applies_nothing(desk, cli, repo):
    lead = desk.acting_as(Actor("master-orchestrator", is_orchestrator=True))
    theirs, own = cli.add(action=EDIT), tools.add(lead, IDEA)

    assert (
        respond_to(lead, {"id": theirs["suggestion_id"], "action": "accept"})["status"]
        == "accepted"
    )
    assert repo.read("README.md") == "# Sample\n"
    assert isinstance(
        respond_to(lead, {"id": own["suggestion_id"], "action": "accept"}), Confirmation
    )


def test_a_confirmation_covers_only_what_was_shown(agent, cli, repo):
    item = tools.add(agent, IDEA | {"action": EDIT})["suggestion_id"]
    accept = {"id": item, "action": "accept"}
    shown = respond_to(agent, accept)
    assert "+# Better" in shown.message

    assert isinstance(respond_to(agent, accept | {"action": "reject"}, {shown.key}), Confirmation)
    cli("modify", item, "--file", "README.md", "--old", "Sample", "--new", "Worse")
    assert "+# Worse" in respond_to(agent, accept, {shown.key}).message
    assert repo.read("README.md") == "# Sample\n"


def test_a_command_is_within_the_lines_that_every_host_shows(agent):
    item = tools.add(agent, IDEA | {"action": {"command": "make lint"}})["suggestion_id"]
    shown = respond_to(agent, {"id": item, "action": "accept", "text": "A note " * 50})
    assert shown.message.splitlines()[2] == "make lint"


def test_the_person_is_not_asked_about_what_cannot_be_shown_or_done(agent, repo):
    long = tools.add(agent, IDEA | {"action": {"command": "echo " + "x" * 80}})
    settings = {"file_path": ".claude/settings.json", "content": "{}"}
    sensitive = tools.add(agent, IDEA | {"title": "Change settings", "action": settings})
    stale = tools.add(agent, IDEA | {"title": "Improve the title", "action": EDIT})
    repo.write("README.md", "# Rewritten\n")
    for item in (long, sensitive, stale):
        with pytest.raises(Refused):
            respond_to(agent, {"id": item["suggestion_id"], "action": "accept"})


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ({"action": "accepted", "notes": "Because."}, "accepted"),
        ({"action": "Rejected", "reason": "Because."}, "rejected"),
        ({"action": "snooze", "defer_until": "3d", "notes": "Because."}, "deferred"),
    ],
)
def test_the_names_that_replies_and_other_doors_use_are_understood(agent, arguments, status):
    reference = {"suggestion_id": tools.add(agent, IDEA)["suggestion_id"]}
    question = respond_to(agent, reference | arguments)
    assert isinstance(question, Confirmation)
    assert respond_to(agent, reference | arguments, {question.key})["status"] == status
    assert tools.get(agent, reference)["user_response"]["notes"] == "Because."


def test_two_names_for_one_argument_lose_neither(agent):
    with pytest.raises(InvalidInput, match="reason"):
        respond_to(agent, {"id": "x", "action": "reject", "text": "One", "reason": "Two"})


@pytest.mark.parametrize("files", ["README.md", ["README.md"], '["README.md"]'])
def test_a_list_may_be_one_value_or_json_text(agent, files):
    tools.add(agent, IDEA)
    asked = {"question": "Which one?", "assume": "A", "options": '["A", "B"]', "files": files}
    identifier = tools.ask(agent, asked)["suggestion_id"]
    action = tools.get(agent, {"id": identifier})["action"]
    assert (action["options"], action["assumption"]) == (["A", "B"], "A")
    found = tools.list_items(agent, {"file": files, "status": '["pending"]', "priority": "P0,P1"})
    assert [item["suggestion_id"] for item in found["items"]] == [identifier]
    assert tools.list_items(agent, {"file": "", "status": "", "agent": ""})["total"] == 2


def test_fields_beside_a_batch_apply_to_each_item_that_lacks_them(agent, cli):
    batch = [IDEA, IDEA | {"title": "Another idea", "type": "learning"}]
    filed = tools.add(agent, {"type": "security", "title": "", "items": batch})["items"]
    assert [cli.show(one["suggestion_id"])["type"] for one in filed] == ["security", "learning"]


def test_a_later_session_lists_and_withdraws_an_earlier_ones_item(agent):
    filed = tools.add(agent, IDEA)["suggestion_id"]
    later = agent.acting_as(agent.actor._replace(session_id="session-b"))
    assert [item["suggestion_id"] for item in tools.list_items(later, {})["items"]] == [filed]
    assert respond_to(later, {"id": filed, "action": "withdraw"})["status"] == "withdrawn"


def test_a_confirmation_hides_nothing_behind_a_cut_or_a_look_alike_space(agent):
    action = {"file_path": "new.txt", "content": "a\u00a0b\n" + "line\n" * 1000}
    item = tools.add(agent, IDEA | {"action": action})["suggestion_id"]
    message = respond_to(agent, {"id": item, "action": "accept"}).message
    assert "cut short" in message.splitlines()[2] and "a\\xa0b" in message
    message = respond_to(agent, {"id": item, "action": "reject", "text": "No. " * 1000}).message
    assert "2,000 of 4,000 characters" in message


def test_arguments_past_the_limits_are_refused(agent):
    deep = json.loads('{"a":' * 40 + "1" + "}" * 40)
    huge = {"action": {"file_path": "new.txt", "content": "x" * 2_000_000}}
    for fields, cause in [({"extra": deep}, "32 levels"), (huge, "2,000,000")]:
        with pytest.raises(InvalidInput, match=cause):
            tools.add(agent, IDEA | fields)
