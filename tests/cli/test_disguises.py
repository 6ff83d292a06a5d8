"""Nothing in a command, a path or a diff can hide, or pass for something else, at approval."""

import io

import pytest
from rich.cells import cell_len
from rich.console import Console

from byway.cli.action_view import print_action
from byway.core.text import printable
from byway.inbox.running.preview import preview

HIDDEN = "\x1b\x08\r\x9b\xa0\u034f\u200b\u200c\u200d\u202e\u2066\u2800\u3164\ufe0f\U000e0041"


@pytest.fixture
def shown(cli, desk):
    def rows(**action):
        record = desk.store.get(cli.add(action=action)["suggestion_id"])
        out = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=40)
        print_action(out, preview(desk, record))
        return out.file.getvalue().removesuffix("\n").split("\n")

    return rows


@pytest.mark.parametrize(
    "action",
    [
        {"command": "echo " + "".join(f"a{char}" for char in HIDDEN) + "b"},
        {"file_path": "f", "content": "".join(f"a{char}" for char in HIDDEN) + "b\n"},
        {"file_path": "".join(f"a{char}" for char in HIDDEN if char > " ") + "b", "content": ""},
    ],
    ids=["command", "diff", "path"],
)
def test_what_is_invisible_is_spelled_out(shown, action):
    text = "\n".join(shown(**action)).replace("\n↪ ", "")
    assert not set(text) & set(HIDDEN)
    assert r"a\u200da\u202ea\u2066" in text


@pytest.mark.parametrize(
    "text", ["👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "\u06cc\u200c\u062e", "é\xa0!"]
)
def test_prose_keeps_the_joiners_and_spaces_that_it_needs(text):
    assert printable(text) == text


def test_joiners_in_a_row_are_spelled_out():
    assert printable("é\u200d\u200c\ufe00\ufe01") == "é\u200d" + r"\u200c\ufe00\ufe01"


@pytest.mark.parametrize("padding", [" " * 38, "\t" * 5, "字" * 19])
def test_the_rest_of_a_long_line_cannot_pass_for_a_line_of_its_own(shown, padding):
    rows = shown(file_path="f", content=f"a{padding}-removed()\n")
    assert max(map(cell_len, rows)) <= 40
    assert rows[-1].startswith("↪ ") and rows[-1].endswith("-removed()")


def test_a_command_that_scrolls_its_start_away_says_so(shown):
    rows = shown(command="first" + "\n" * 99 + "$ echo hello")
    assert (rows[0], rows[99]) == ("$ first", "> $ echo hello")
    assert "on 100 lines" in " ".join(" ".join(rows[100:]).split())


def test_a_letter_that_looks_like_another_is_named(cli):
    name = cli.add(action={"command": "pip install r\u0435quests"})["suggestion_id"]
    assert "cyrillic small letter ie" in cli.show(name)["preview"]["warnings"][-1]


def test_content_cannot_imitate_the_next_files_header(shown):
    edits = [{"file_path": name, "old": "", "new": "++ b/notes\n"} for name in ("run", "two")]
    rows = shown(type="edit-file", edits=edits)
    assert rows[3:7] == ["+++ b/notes", "", "--- /dev/null", "+++ b/two"]
    assert rows[-1] == "Changes 2 files: run, two"


def test_a_changed_line_ending_shows_beside_other_changes(shown, repo):
    repo.write("f", "echo \\\nrm x\nold\n")
    patch = "--- a/f\n+++ b/f\n@@\n-echo \\\n+echo \\\r\n rm x\n-old\n+new\n"
    assert "+echo \\" + r"\r" in shown(patch=patch)
