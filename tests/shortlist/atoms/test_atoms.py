"""Atom files keep what a person wrote, and any title gets a name of its own."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.errors import InvalidInput
from byway.shortlist.atoms import atom_files

WRITTEN = """\
---
id: sugg-shop-cache
status: Accepted  # agreed on Monday
owner: 'Zoë'
composite: 3
---
My notes.
"""


def test_titles_in_any_script_get_distinct_slugs():
    titles = [
        "添加测试",
        "添加文档",
        "Добавить тест",
        "Добавить кэш",
        "Add 测试",
        "Add 文档",
        "Add C",
        "Add C++",
        "Add C#",
        "🎉",
        "🚀",
        "résumé",
        "resume",
        "a " * 50 + "b",
        "a " * 50 + "c",
    ]
    assert len(set(map(atom_files.slug, titles))) == len(titles)
    assert atom_files.slug("Add a smoke test.") == "add-a-smoke-test"


@given(st.text())
def test_a_slug_is_safe_as_a_file_and_a_branch(title):
    assert re.fullmatch(r"[a-z0-9][a-z0-9-]{0,68}", atom_files.slug(title))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_update_keeps_comments_keys_and_notes(tmp_path, encoding):
    path = tmp_path / "sugg-shop-cache.md"
    path.write_bytes(WRITTEN.replace("\n", "\r\n").encode(encoding))
    atom_files.update(path, {"composite": 4.5}, "First.")
    atom = atom_files.update(path, {}, "Second <!-- byway:end --> try.")
    assert (atom.status, atom.data["composite"], atom.notes) == ("accepted", 4.5, "My notes.")
    assert path.read_bytes().startswith("---\r\nid:".encode(encoding))
    text = path.read_text(encoding)
    assert "# agreed on Monday" in text and "owner: 'Zoë'" in text and "First." not in text


@pytest.mark.parametrize(
    "title", ["yes", "a: b # c", "---", "2031-01-01", "*x", "!!python/name:os"]
)
def test_a_title_stays_text(tmp_path, title):
    assert atom_files.create(tmp_path / "sugg-a-b.md", {"title": title}, "Body").data == {
        "title": title
    }


@pytest.mark.parametrize("text", ["Just notes", "---\na: b: c\n---\n", "---\nstatus: maybe\n---\n"])
def test_a_damaged_atom_is_reported_and_never_rewritten(tmp_path, text):
    path = tmp_path / "sugg-a-b.md"
    path.write_text(text)
    with pytest.raises(InvalidInput):
        atom_files.update(path, {"status": "accepted"})
    readable, (problem,) = atom_files.read_all(tmp_path)
    assert not readable and path.name in problem and path.read_text() == text


@pytest.mark.parametrize(
    ("fields", "is_buildable"),
    [
        ({"clarifying_question": "none"}, True),
        ({}, True),
        ({"clarifying_question": "one"}, False),
        ({"clarifying_question": "Which?"}, False),
        ({"human_residual_steps": ["Look"]}, False),
        ({"ai_doable": "false"}, False),
    ],
)
def test_which_tasks_are_safe(tmp_path, fields, is_buildable):
    atom = atom_files.create(tmp_path / "uat-a-b.md", {"ai_doable": True} | fields, "")
    assert atom.is_buildable is is_buildable


def test_keys_and_answers_are_read_as_people_type_them(tmp_path):
    path = tmp_path / "uat-shop-print.md"
    fields = (
        "Status: Declined\nai_doable: yes\nhuman_residual_steps: none\nclarifying_question: N/A"
    )
    path.write_text(f"---\n{fields}\n---\n", "utf-8")
    atom = atom_files.read(path)
    assert (atom.status, atom.is_buildable) == ("declined", True)
    assert atom_files.update(path, {"status": "accepted"}).status == "accepted"
    assert path.read_text("utf-8").startswith("---\nStatus: accepted\nai_doable")


def test_an_issue_anchor_needs_no_quotes(tmp_path):
    path = tmp_path / "sugg-shop-print.md"
    path.write_text("---\nanchor: #12\nstatus: proposed\n---\n", "utf-8")
    assert atom_files.update(path, {"status": "accepted"}).text("anchor") == "#12"
