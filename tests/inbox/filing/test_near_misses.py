"""Filings shaped as models tend to shape them."""

import json

import pytest

from byway.core.drafts import read_draft

EDIT = {"old": "Sample", "new": "Example"}
HOSTS_EDIT = {"old_string": "Sample", "new_string": "Example"}
FILE = {"file_path": "README.md"}
DIFF = "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-# Sample\n+# Example\n"
BLOCK = "<<<<<<< SEARCH\n# Sample\n=======\n# Example\n>>>>>>> REPLACE\n"
BLANK = dict.fromkeys(("type", "file_path", "patch", "content", "command", "agent", "old"), "")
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
        {"diff": DIFF},
        FILE | HOSTS_EDIT,
        {"action": FILE | {"diff": "@@\n-# Sample\n+# Example\n"}},
        {"action": FILE | {"diff": BLOCK}},
        {"action": {"patch": f"README.md\n```md\n{BLOCK}```\n".replace("\n", "\r\n")}},
        {
            "action": FILE
            | {"diff": "------- SEARCH\n# Sample\n=======\n# Example\n+++++++ REPLACE"}
        },
        {
            "action": {
                "command": "str_replace",
                "path": "README.md",
                "old_str": "Sample",
                "new_str": "Example",
            }
        },
        {
            "action": {
                "filePath": "README.md",
                "edits": [{"oldText": "Sample", "newText": "Example"}],
            }
        },
        {"action": FILE | {"old_text": "Sample", "new_text": "Example"}},
        {"action": FILE | {"edits": [{"search": "Sample", "replace": "Example"}]}},
        {
            "type": "",
            "expires_at": "",
            "impact": {"risk_level": ""},
            "action": BLANK | FILE | {"edits": [EDIT]},
        },
        {"action": BLANK | {"diff": DIFF, "edits": [{"file_path": "", "old": "", "new": ""}]}},
    ],
)
def test_an_exact_change_is_never_filed_as_a_mere_note(cli, repo, fields):
    body, _ = read_draft(IDEA | fields)
    assert read_draft(body) == (body, [])
    cli("accept", cli.add(**fields)["suggestion_id"])
    assert repo.read("README.md") == "# Example\n"


@pytest.mark.parametrize(
    ("action", "field"),
    [
        (FILE | {"diff": "Change Sample to Example"}, "patch"),
        (FILE | {"diff": BLOCK + "<<<<<<< SEARCH\nmore\n=======\n"}, "patch"),
        (FILE | {"diff": BLOCK.replace("# Example", "=======")}, "patch"),
        (FILE | {"diff": f"{BLOCK}\nAnd in docs/other.md:\n{BLOCK}"}, "patch"),
        (FILE | {"line": 1, "becomes": "# Example"}, "becomes"),
        (FILE | {"old_str": "Sample"}, "old"),
        (FILE | {"edits": [EDIT], "hunks": ["@@"]}, "hunks"),
        ({"changes": [FILE | EDIT]}, "changes"),
        (FILE | {"edits": [EDIT], "command": "make"}, "command"),
        (FILE | {"type": "manual", "edits": [EDIT]}, "edits"),
        (FILE | {"type": "delete-file", "edits": [EDIT]}, "edits"),
    ],
)
def test_a_change_that_cannot_be_read_is_refused(action, field):
    _, faults = read_draft(IDEA | {"action": action})
    assert [fault.field for fault in faults] == [f"action.{field}"]


@pytest.mark.parametrize(
    ("given", "read"),
    [
        (FILE | {"content": ""}, FILE | {"content": "", "type": "create-file"}),
        (BLANK | FILE, FILE | {"type": "edit-file"}),
        (BLANK, {"type": "manual"}),
        (
            FILE | {"old_str": "a", "new_str": ""},
            FILE | {"edits": [{"old": "a", "new": ""}], "type": "edit-file"},
        ),
    ],
)
def test_empty_text_counts_only_where_it_is_the_change(given, read):
    body, faults = read_draft(IDEA | {"action": given})
    assert (body["action"], faults) == (read, [])


def test_each_block_goes_to_the_file_named_above_it():
    body, _ = read_draft(IDEA | {"patch": f"a.md\n{BLOCK}\nThen:\n{BLOCK}\n**docs/b.md**\n{BLOCK}"})
    assert [edit["file_path"] for edit in body["action"]["edits"]] == ["a.md", "a.md", "docs/b.md"]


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


@pytest.mark.parametrize("value", [["a"], "text"])
def test_a_field_with_no_name_is_no_change(cli, value):
    filed = cli.add(**{"": value, "file": "README.md"})
    assert filed["action"] == {"type": "manual"}
