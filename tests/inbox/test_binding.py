"""A decision that carries a digest is stored only if the item is as it was shown."""

import pytest

from byway import Inbox
from byway.core.errors import ContentChanged
from byway.mcp import tools
from byway.mcp.responding import respond_to

QUESTION = {"question": "Keep the old table?", "options": ["Yes", "No"], "assumption": "2"}
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Better"}]}
# Each decision's first step, its arguments on the command line, and in Python.
DECISIONS = {
    "accept": (None, [], {}),
    "answer": (None, ["Yes"], {"text": "Yes"}),
    "reject": (None, [], {}),
    "defer": (None, [], {}),
    "modify": (None, ["--assign", "qa"], {"assign": "qa"}),
    "done": ("accept", [], {}),
    "reopen": ("accept", [], {}),
}


@pytest.fixture(params=DECISIONS)
def outdated(request, cli):
    """A decision, an item, and a digest from before someone changed its title."""
    first, _, _ = DECISIONS[request.param]
    name = cli.add(action={} if first else QUESTION)["suggestion_id"]
    if first:
        cli(first, name)
    digest = cli.show(name)["digest"]
    cli("modify", name, "--title", "Drop the old table now?")
    return request.param, name, digest


def test_the_command_line_refuses_and_says_what_changed(cli, outdated):
    verb, name, digest = outdated
    before, command = cli.show(name), [verb, name, *DECISIONS[verb][1], "--expect"]
    said = cli(*command, digest, expect=1).stderr
    assert "user changed its title" in said and "Drop the old table now?" in said
    assert cli.show(name)["audit_trail"] == before["audit_trail"]
    cli(*command, before["digest"])


def test_python_refuses(repo, outdated):
    verb, name, digest = outdated
    given = DECISIONS[verb][2]
    with Inbox(repo.root, actor="user") as inbox:
        with pytest.raises(ContentChanged):
            getattr(inbox, verb)(name, **given, expect=digest)
        getattr(inbox, verb)(name, **given, expect=inbox.preview(name)["digest"])


def test_an_agent_cannot_report_work_as_done_that_changed_since_it_looked(cli, desk):
    name = cli.add()["suggestion_id"]
    cli("accept", name)
    report = {"id": name, "action": "done", "expect": tools.get(desk, {"id": name})["digest"]}
    cli("modify", name, "--description", "And a good deal more besides.")
    with pytest.raises(ContentChanged, match="changed its description"):
        respond_to(desk, report)
    report["expect"] = tools.get(desk, {"id": name})["digest"]
    assert respond_to(desk, report)["status"] == "completed"


def test_a_sighting_or_a_changed_file_does_not_hold_up_a_rejection(cli, repo):
    name = cli.add(action=EDIT)["suggestion_id"]
    digest = cli.show(name)["digest"]
    assert cli.add(action=EDIT)["outcome"] == "repeat"
    repo.write("README.md", "# Sample project\n")
    assert "files" in cli("accept", name, "--expect", digest, expect=1).stderr
    cli("reject", name, "--expect", digest)


def test_the_digest_that_accepted_an_item_also_runs_it(cli):
    name = cli.add(action=EDIT)["suggestion_id"]
    digest = cli.show(name)["digest"]
    cli("accept", name, "--no-run", "--expect", digest)
    assert "user accepted it" in cli("reject", name, "--expect", digest, expect=1).stderr
    cli("execute", name, "--expect", digest)


def test_an_assumption_is_never_read_as_an_options_number(cli):
    name = cli.add(action=QUESTION)["suggestion_id"]
    assert cli("accept", name, "--json").json["user_response"]["answer"] == "2"


def test_review_shows_a_refiled_question_again_and_keeps_the_answer(cli, file, monkeypatch):
    name = file("Keep the old table?", action=QUESTION, snooze_key="table")["suggestion_id"]
    keys, prompts = iter(["a", "1", "a", ""]), []

    def type_slowly(prompt):
        prompts.append(prompt)
        if prompt == "Answer: ":
            file("Drop the old table?", action=QUESTION, snooze_key="table")
        return next(keys)

    monkeypatch.setattr("builtins.input", type_slowly)
    result = cli("review")
    assert "developer changed its title" in result.stderr
    assert prompts[-1] == 'Answer (Enter for "1"): '
    assert cli.show(name)["user_response"]["answer"] == "1"


def test_the_editor_does_not_save_over_a_change_made_meanwhile(cli, file, monkeypatch):
    name = file(snooze_key="key")["suggestion_id"]

    def edit_slowly(text, extension):
        file("Refiled meanwhile", snooze_key="key")
        return text.replace(b"A plain", b"My own")

    monkeypatch.setattr("click.edit", edit_slowly)
    assert "Your text is in" in cli("modify", name, env={"EDITOR": "any"}, expect=1).stderr
    assert cli.show(name)["title"] == "Refiled meanwhile"
