"""What the pages say, without a browser."""

import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.actions.plan import FileChange, Plan
from byway.core.text import printable
from byway.web import diffs, wording

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def card_of(served, item):
    return served.api.get(f"/parts/items/{item['suggestion_id']}").raise_for_status().text


@pytest.mark.parametrize(
    ("fields", "icon", "colour", "button"),
    [
        ({"action": EDIT}, "edit", "blue", "Apply Changes"),
        ({"action": {"command": "make"}}, "bolt", "green", "Run Command"),
        ({"action": {"question": "Which?"}, "type": "testing"}, "question", "yellow", "Respond"),
        ({"action": {"agent": "qa"}}, "switch", "purple", "Switch Agent"),
        ({"action": EDIT, "type": "security"}, "warning", "red", "Fix Security Issue"),
        ({"action": EDIT, "type": "optimization"}, "rocket", "teal", "Optimize"),
        ({"action": EDIT, "type": "testing"}, "flask", "orange", "Add Tests"),
        (
            {"action": EDIT, "display": {"color": "teal", "action_button_text": "Dismiss"}},
            "edit",
            "teal",
            "Apply: Dismiss",
        ),
    ],
)
def test_each_type_has_its_icon_colour_and_button(served, cli, fields, icon, colour, button):
    card = card_of(served, cli.add(**fields))
    assert re.search(rf'class="emblem {colour}".*icons.svg#{icon}"', card)
    assert re.search(rf'class="button primary {colour}"[^>]*>{button}<', card)
    assert f'id="{icon}"' in served.anonymous.get("/static/icons.svg").text


def test_the_list_marks_savings_staleness_and_earlier_refusals(served, cli, repo):
    declined = cli.add("Cache the parsed settings file")
    cli("reject", declined["suggestion_id"], "--reason", "It is read once.")
    saving = {"amount": 12400, "unit": "tokens", "arithmetic": "31 × 400"}
    again = cli.add(
        "Cache the parsed settings file in memory",
        action=EDIT,
        impact={"confidence": 0.8},
        effort={"complexity": "simple"},
        metadata={"estimated_saving": saving, "severity": "warning", "kind": "LONG_READ"},
    )
    repo.write("README.md", "# Rewritten\n")
    listed = text_of(served.api.get("/parts/list").text)
    assert "developer · just now · 80% confident · simple effort" in listed
    assert "Long read Warning Saves 12.4k tokens Stale Declined before" in listed
    assert "Because: It is read once." in text_of(card_of(served, again))


def test_a_page_past_the_end_shows_the_last_one(served, cli):
    drafts = [{"title": f"Idea {n:02}", "description": f"Reason number {n}"} for n in range(30)]
    cli("add", "-", input=json.dumps(drafts))
    assert "26–30 of 30" in served.api.get("/?offset=500").text


def test_an_item_that_asks_not_to_be_listed_can_still_be_found(served, cli):
    cli.add("Out of the way", display={"show_in_dashboard": False})
    page = served.api.get("/").text
    assert "Out of the way" not in page and "1 item asked not to be listed" in page
    for query in ("hidden=true", "q=way"):
        assert "Out of the way" in served.api.get(f"/?{query}").text


def test_empty_views_say_what_to_do_and_create_no_store(served, repo):
    for path, advice in (
        ("/", "byway init"),
        ("/?q=x", "Clear the filters"),
        ("/graph", "byway scaffold init"),
        ("/analytics", "Go to the inbox"),
    ):
        assert advice in served.api.get(path).text
    assert not list(repo.root.glob(".git/byway/*.db"))


def test_markup_and_direction_marks_stay_text_in_every_field(served, cli):
    text = "\"'><x-tag on=1>`</x-tag>`\u202e{{7*7}}"
    common = {
        "by": "<x-tag>",
        "description": text,
        "snooze_key": text,
        "context": {"related_files": [f".cai/{text}.md"], "prerequisites": [text]},
        "effort": {"agents_recommended": [text]},
        "display": dict.fromkeys(("icon", "color", "category_label", "action_button_text"), text),
        "rationale": {
            "why": text,
            **{name: [text] for name in ("evidence", "benefits", "risks_of_inaction")},
            "alternatives": [{"description": text, "pros": [text], "cons": [text]}],
        },
        "metadata": {
            "kind": text,
            "tags": [text],
            "estimated_saving": {"amount": 1, "unit": text, "arithmetic": text},
        },
    }
    actions = [
        {"command": text},
        {"file_path": "<x-tag>.html", "content": text},
        {"file_path": "README.md", "edits": [{"old": "Sample", "new": text}]},
        {"patch": f"--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-{text}\n+{text}!\n"},
        {"question": text + "?", "options": [text], "assumption": text},
        {"agent": text, "task_template": {text: text}},
    ]
    filed = [
        cli.add(f"{n} {text}", action=action, **{**common, "snooze_key": f"{n}{text}"})
        for n, action in enumerate(actions)
    ]
    pages = [card_of(served, item) for item in filed]
    assert all("<x-tag on=1>" in text_of(page) and "\\u202e{{7*7}}" in page for page in pages)
    cli("reject", filed[0]["suggestion_id"], "--reason", text)
    cli("mute", "add", filed[1]["suggestion_id"], "--reason", text)
    cli("answer", filed[4]["suggestion_id"], text)
    pages += [card_of(served, item) for item in filed]
    pages += [served.api.get("/", params={"status": "all", "q": q}).text for q in ("", text)]
    pages.append(served.api.get("/analytics").text)
    pages.append(served.api.get("/", params={"type": text}, headers={"Accept": "text/html"}).text)
    for page in pages:
        assert "<x-tag" not in page and "\u202e" not in page


LINES = st.lists(
    st.sampled_from(["-- a/x", "++ b/x", "@@ -1 +1 @@", "", '"""', "\tx = 1", "\tx = 2", "\\ x"])
    | st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff"), max_size=12),
    max_size=14,
)


@given(LINES, LINES, st.sampled_from(["a.py", "a.md", "a.html", "a.yaml", "plain"]))
def test_a_highlighted_diff_shows_exactly_the_lines_that_change(tmp_path, old, new, name):
    before, after = ("".join(f"{line}\n" for line in side).encode() for side in (old, new))
    (file,) = diffs.planned(Plan(tmp_path, [FileChange(name, before, after)])).files
    assert file.path == name
    for line in file.lines:
        shown = html.unescape(re.sub(r"<[^>]*>", "", line.html))
        assert line.old is None or shown == printable(old[line.old - 1], code=True)
        assert line.new is None or shown == printable(new[line.new - 1], code=True)
    kept_before = [
        t for n, t in enumerate(old, 1) if n not in {x.old for x in file.lines if not x.new}
    ]
    kept_after = [
        t for n, t in enumerate(new, 1) if n not in {x.new for x in file.lines if not x.old}
    ]
    assert kept_before == kept_after


def test_a_diff_too_long_to_show_says_so(served, cli):
    content = "line\n" * (diffs.MOST_LINES + 7)
    card = text_of(card_of(served, cli.add(action={"file_path": "long.txt", "content": content})))
    assert "7 more lines than can be shown" in card


def test_a_files_name_cannot_pass_for_part_of_a_diff(tmp_path):
    name = "a\n+++ b/other\n@@ -1 +1 @@\n.txt"
    (file,) = diffs.planned(Plan(tmp_path, [FileChange(name, None, b"x\n", 0o755)])).files
    assert (file.path, file.fate) == (name, "new file")
    assert [line.text for line in file.lines] == ["new file mode 100755", "x"]


def test_colouring_that_takes_too_long_is_left_out(monkeypatch):
    action = {"file_path": "a.py", "content": "import os\n"}
    assert "<span" in diffs.proposed(action).files[0].lines[0].html
    monkeypatch.setattr(diffs, "_HIGHLIGHTING_SECONDS", -1)
    assert diffs.proposed(action).files[0].lines[0].html == "import os"


def test_each_line_of_a_command_is_marked_and_odd_spaces_are_spelled_out(served, cli):
    card = card_of(served, cli.add(action={"command": "# tidy\nrm\xa0x"}))
    assert "<span># tidy\n</span><span>rm\\xa0x</span>" in card
    card = card_of(
        served, cli.add("Add a hook", action={"file_path": ".husky/a\xa0b", "content": ""})
    )
    assert "settings that run code: .husky/a\\xa0b" in card


def test_a_fenced_block_is_shown_as_code():
    shown = wording.prose("Fails:\n\n```python\nf(`<a>`)\n```\n\nSee `g`.")
    assert shown == 'Fails:<code class="block">f(`&lt;a&gt;`)</code>See <code>g</code>.'


@given(st.lists(st.sampled_from(["`", "```", "\n", "<B>", "X", "&", " "])).map("".join))
def test_prose_drops_only_backticks_and_line_breaks(text):
    shown = html.unescape(re.sub("</?code[^>]*>", "", wording.prose(text)))
    assert "<B" not in wording.prose(text)
    assert re.sub("[`\n]", "", shown) == re.sub("[`\n]", "", text)


def test_a_hand_offs_brief_does_not_repeat_the_findings(served, cli):
    findings = ["a.md:1: `x` is gone.", "a.md:2: `y` is gone."]
    brief = "\n".join(["Mend each.", "- Only in the brief", *(f"- {line}" for line in findings)])
    action = {"type": "edit-file", "file_path": "README.md", "task_template": {"brief": brief}}
    card = text_of(card_of(served, cli.add(action=action, rationale={"evidence": findings})))
    assert "Mend each. - Only in the brief [2 findings, as on this card]" in card
    assert card.count("x is gone") == card.count("y is gone") == 1


def test_a_long_history_says_that_it_is_cut(served, cli, monkeypatch):
    item = cli.add()
    cli("reject", item["suggestion_id"])
    assert "These are the last" not in card_of(served, item)
    monkeypatch.setattr("byway.web.pages.item._MOST_EVENTS", 1)
    assert "These are the last" in card_of(served, item)


def test_an_empty_inbox_stops_advising_init_once_agents_are_connected(served, repo):
    hook = {"hooks": [{"type": "command", "command": "byway-hook"}]}
    repo.write(".claude/settings.local.json", json.dumps({"hooks": {"Stop": [hook]}}))
    page = served.api.get("/").text
    assert "Nothing waits for you" in page and "byway init" not in page
