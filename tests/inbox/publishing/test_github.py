"""Pull requests and issues: real git and the real `gh`, against a stand-in for GitHub."""

import re

import pytest

import byway
from byway.core.errors import NeedsConfirmation
from byway.inbox.publishing import wording

slow = pytest.mark.slow
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def branches(github):
    return github.remote.git("for-each-ref", "--format=%(refname:short)").split()


@slow
def test_a_pull_request_is_shown_first_and_takes_nothing_else_along(
    cli, repo, github, edit, dirty, state
):
    repo.git("commit", "-qm", "Not pushed")
    items, before = [edit(10, "--web is broken, @team"), edit(11)], state()
    shown = cli("accept", *items, "--pr", expect=1).stderr
    assert all(part in shown for part in ("+fixed 10.", "+fixed 11.", "which is public", "--yes"))
    assert (state(), github.pulls, branches(github)) == (before, [], ["main"])

    records = cli("accept", *items, "--pr", "--yes", "--json").json
    (pull,) = github.pulls
    assert (pull["draft"], pull["baseRefName"]) == (True, "main")
    assert pull["title"] == "--web is broken, @team, and 1 more change"
    assert all(line in shown for line in pull["body"].splitlines())
    assert {record["execution"]["published"]["url"] for record in records} == {pull["url"]}
    sent = github.remote.git("log", "--format=%s", f"main..{pull['headRefName']}")
    assert sent.splitlines() == ["Fix line 11", "--web is broken, @team"]
    assert state()[1:] == before[1:]
    assert f"gh pr close {pull['url']}" in cli("undo", items[1], expect=1).stderr
    assert pull["url"] in cli("accept", *items, "--pr", "--yes", expect=1).stderr


@slow
@pytest.mark.parametrize("fault", ["refused", "pre-push"])
def test_a_failure_leaves_no_branch_here_or_there(cli, github, edit, state, hook, fault):
    github.creation = fault
    hook("pre-push", f"test {fault} != pre-push")
    item, before = edit(), state()
    assert "--pr" in cli("accept", item, "--pr", "--yes", expect=1).stderr
    assert (state(), github.pulls, branches(github)) == (before, [], ["main"])


@slow
@pytest.mark.parametrize("fault", ["lost", "outage"])
@pytest.mark.parametrize("command", [["accept", "--pr"], ["issue"]], ids=["pr", "issue"])
def test_a_retry_makes_no_second_one(cli, github, edit, command, fault):
    item, github.creation = edit(), fault
    first = cli(*command, item, "--yes", expect=None)
    github.creation, github.status = "works", 200
    if first.exit_code:
        cli(*command, item, "--yes")
    (made,) = github.pulls + github.issues
    sent = cli.show(item)["execution"]["published"]
    assert sent["url"] == made["url"]
    assert "commit" not in sent or github.remote.git("rev-parse", sent["branch"]) == sent["commit"]


@slow
def test_someone_elses_branch_is_not_overwritten(cli, github, edit):
    github.remote.git("branch", "taken", "main^")
    said = cli("accept", edit(), "--pr", "--branch", "taken", "--yes", expect=1).stderr
    assert "has a branch taken already" in said
    assert github.remote.git("rev-list", "--count", "taken") == "1"


@slow
def test_an_issue_closes_the_item_with_its_link(cli, github):
    item = cli.add("Cache the prices")["suggestion_id"]
    assert "The reasons behind" in cli("issue", item, expect=1).stderr
    assert "Sent" not in cli("review", input="p\nn\nq\n").stdout and not github.issues
    said = cli("review", input="p\ny\n").stdout
    (issue,) = github.issues
    assert issue["title"] == "Cache the prices" and issue["url"] in said
    assert cli.show(item)["status"] == "completed" and issue["url"] in cli("show", item).stdout


@slow
@pytest.mark.parametrize("to", ["issue", "pull-request"])
def test_a_yes_given_in_advance_sends_no_private_item(cli, repo, github, to):
    action = {"file_path": "app.txt", "edits": [{"old": "line 3.", "new": f"token = '{SECRET}'"}]}
    item = cli.add(action=action)["suggestion_id"]
    command = ["issue", item] if to == "issue" else ["accept", item, "--pr"]
    said = cli(*command, "--yes", expect=1).stderr
    assert f"{item} is private" in said
    with byway.Inbox(repo.root) as inbox, pytest.raises(NeedsConfirmation, match="is private"):
        inbox.publish(item, to=to, yes=True, expect=inbox.preview(item)["digest"])
    assert not github.issues + github.pulls and branches(github) == ["main"]
    cli(*command, "--yes", "--expect", re.search(r"--expect (\w+)", said)[1])
    (made,) = github.issues + github.pulls
    assert SECRET not in made["body"]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("Ask @team, or a@example.com", "Ask `@team`, or a@example.com"),
        ("List<T> and <!-- this", r"List\<T> and \<!-- this"),
        ("![x](http://example.com/x)", r"!\[x](http://example.com/x)"),
        ("Keep `@property <T>` as is", "Keep `@property <T>` as is"),
        ("```py\n@cache\n```", "```py\n@cache\n```"),
        ("One ` then @team", r"One \` then `@team`"),
        (r"\<img>", r"\\\<img>"),
    ],
)
def test_text_for_github_notifies_nobody_and_hides_nothing(text, sent):
    record = {"suggestion_id": "sug-1", "title": "A title", "description": text}
    assert wording.pull_request([record]) == f"{sent}\n\nByway-Item: sug-1\n"
