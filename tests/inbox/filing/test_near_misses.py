"""Filings shaped as models tend to shape them."""

import json

import pytest

from byway.core.drafts import read_draft

EDIT = {"old": "Sample", "new": "Example"}
HOSTS_EDIT = {"old_string": "Sample", "new_string": "Example"}
FILE = {"file_path": "README.md"}
DIFF = "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-# Sample\n+# Example\n"
IDEA = {"title": "Rename the sample", "description": "It is only an example."}


@pytest.mark.parametrize(
    "fields",
    [
        FILE | {"edits": [EDIT]},
        {"patch": DIFF},
        {"action": FILE | EDIT},
        {"action": json.dumps(FILE | HOSTS_EDIT)},
        {"action": FILE | {"edits": [HOSTS_EDIT]}},
        {"action": FILE | {"edits": json.dumps([EDIT])}},
        {"action": {"type": "file_edit", "path": "README.md", "edits": EDIT}},
        {"action": {"type": "edit-file", "diff": DIFF}},
    ],
)
def test_an_exact_change_is_never_filed_as_a_mere_note(cli, repo, fields):
    body, _ = read_draft(IDEA | fields)
    assert read_draft(body) == (body, [])
    cli("accept", cli.add(**fields)["suggestion_id"])
    assert repo.read("README.md") == "# Example\n"


def test_a_command_at_the_top_level_still_needs_confirmation(cli):
    filed = cli.add(command="git status")
    assert filed["action"] == {"type": "run-command", "command": "git status"}
    assert "--yes" in cli("accept", filed["suggestion_id"], expect=1).stderr


@pytest.mark.parametrize(
    "fields", [{"files": ["a.py"]}, {"file": "a.py"}, {"context": {"related_files": '["a.py"]'}}]
)
def test_the_files_and_the_category_count(cli, fields):
    filed = cli.add(category="Security", **fields)
    assert (filed["type"], filed["context"]["related_files"]) == ("security", ["a.py"])


def test_what_stands_in_its_place_wins_and_the_rest_is_kept():
    stray = {"command": "make", "category": "security", "files": 3}
    given = {"type": "testing", "action": FILE | {"edits": [EDIT]}, **stray}
    body, faults = read_draft(IDEA | given | {"rationale": {"evidence": "[1]"}})
    assert not faults and stray.items() <= body.items()
    assert (body["type"], body["action"]["type"], body["context"]) == ("testing", "edit-file", {})
    assert body["rationale"]["evidence"] == ["[1]"]
