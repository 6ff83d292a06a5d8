"""Reading and editing records and indexes, however they were written and saved."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.errors import Refused
from byway.core.text import one_line
from byway.decisions import audit, stubs
from byway.decisions.files.decision_index import MasterIndex
from byway.decisions.files.evaluations import Evaluation
from byway.documents.decision_records import read_decisions
from byway.documents.outline import Outline, as_block, as_line, cells_of, plain
from tests.decisions import sample

RECORD = sample.record(
    "cafe-queue", "accepted", body="## Decision\nUse a café queue.\n", files='["a.py"]'
)
SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}
WRITTEN_AS = {
    "unquoted": RECORD.replace('"', ""),
    "other case": RECORD.replace('status: "accepted"', "Status: ACCEPTED").replace(
        "## Problem", "## PROBLEM"
    ),
    "timestamp": RECORD.replace('"2026-01-10"', "2026-01-10T09:30:00Z"),
    "slashes": RECORD.replace("2026-01-10", "2026/1/10"),
    "fenced heading": RECORD.replace("## Problem", "```\n## Problem\nNot this.\n```\n## Problem"),
    "separator": RECORD.replace("Queue.\n\n", "Queue.\n---\n"),
    "comment": RECORD.replace("## Problem\n", "## Problem\n<!-- Say what is wrong. -->\n"),
}
INDEX = """\
# Décisions
> Keep this note.

## Deferred
<!-- | Example | example | 2020-01-01 | none | -->

| Slug | Problem | Deferred | Parent ADR |
|:--|:--|:--|:--|
| `queue` | Queue \\| broker **cut [off | 2026-01-10 | storage |
| disks | Disks | 2026-01-11 | storage |
"""
EVALUATION = """\
---
constraint_weights: {scale: 3, resources: 1, complexity: 1, accuracy: 1, operational: 1, fit: 2}
---
## Candidate: A
| Constraint | Weight | Score (1–5) | Weighted | Evidence |
|---|---|---|---|---|
| Scale | 3 | 4 | 12 | 9 \\| 10 |
| | | | | **Would be a 2 if:** 100 nodes |
| Fit | 2 | ~~5~~ 3 | 6 | |
| **Total** | | | **18** | |

## B
| Dimension | Score | Rationale |
|---|---|---|
| Scale | 9 | |
| Fit | 8 | |
| **Total** | **17/20** | |

| Candidate | Fit | Scale | Resources | Complexity | Accuracy | Operational | Weighted Total |
|---|---|---|---|---|---|---|---|
| Scores | 3 | 4 | 1 | 1 | 1 | 1 | **22** (disqualified) |
| Products | 6 | 12 | 2 | 2 | 2 | 2 | 26 |
"""


@pytest.mark.parametrize(
    "content",
    [save(RECORD) for save in SAVED_AS.values()] + list(WRITTEN_AS.values()),
    ids=[*SAVED_AS, *WRITTEN_AS],
)
def test_a_record_reads_the_same_however_it_is_saved(tmp_path, content):
    file = tmp_path / ".decisions/cafe-queue/ADR.md"
    file.parent.mkdir(parents=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    (found,) = read_decisions(tmp_path)
    assert (found.status, found.standing, found.date) == ("accepted", "confirmed", "2026-01-10")
    assert (found.problem, found.outcome) == ("About Cafe Queue.", "Use a café queue.")
    assert (found.files, found.fault) == (("a.py",), "")


def test_other_layouts_and_broken_records_are_listed_too(repo):
    repo.write(".decisions/README.md", "# Decisions\n")
    repo.write(".decisions/0000-template.md", "# Title\n")
    repo.write(
        ".decisions/0001-a.md", "# 1. Use SQLite\n\nDate: 2026-03-01\n\n## Status\n\nAccepted\n"
    )
    repo.write(".decisions/records/ADR-002-b.md", "# ADR-002: No ORM\n\n- **Status:** Rejected\n")
    repo.write(".decisions/broken/adr.md", "---\nproblem: a: b\nstatus: deferred\n---\n# Broken\n")
    repo.write(".decisions/begun/constraints.md", "## Problem Statement\nJust begun.\n")
    repo.write(".decisions/binary/adr.md", bytes(range(256)))
    found = {each.slug: (each.standing, each.problem) for each in read_decisions(repo.root)}
    assert found == {
        "0001-a": ("confirmed", "Use SQLite"),
        "ADR-002-b": ("closed", "No ORM"),
        "broken": ("deferred", "Broken"),
        "begun": ("draft", "Just begun."),
        "binary": ("draft", "binary"),
    }
    errors = [each for each in audit.check(repo.root).issues if each.severity == "error"]
    assert [(each.code, each.file) for each in errors] == [
        ("BAD_RECORD", ".decisions/broken/adr.md")
    ]


@pytest.mark.parametrize("way", ["bom", "crlf", "utf-16"])
def test_an_index_keeps_its_encoding_rows_columns_and_notes(desk, repo, way):
    save = SAVED_AS[way]
    file = repo.write(".decisions/CLAUDE.md", save(INDEX))
    stubs.defer(desk, "Sharding", "2031-01-20")
    row = f"| sharding | Sharding | {read_decisions(repo.root)[0].date} |  |\n"
    assert file.read_bytes() == save(INDEX + row)


def test_pages_that_are_not_unicode_are_named_and_never_rewritten(cli, repo):
    index = repo.write(".decisions/CLAUDE.md", INDEX.encode("cp1252"))
    repo.write(".decisions/cafe-queue/adr.md", RECORD.encode("cp1252"))
    assert "CLAUDE.md is not Unicode" in cli("decisions", "defer", "Sharding", expect=2).stderr
    assert index.read_bytes() == INDEX.encode("cp1252")
    index.unlink()
    issues = cli("decisions", "check", "--json", expect=None).json["issues"]
    named = {each["file"] for each in issues if "UTF-8" in each["message"]}
    assert named == {".decisions/cafe-queue/adr.md"}


def test_a_row_that_leaves_the_index_goes_to_the_history_whole(desk, repo):
    repo.write(".decisions/CLAUDE.md", INDEX)
    repo.write(".decisions/history.md", "# Ours\n\n| Slug | Accepted |\n|-|-|\n| old | 2020 |\n")
    sample.write_record(repo, "queue", "deferred")
    stubs.close(desk, "queue", "Not needed.")
    index = MasterIndex(repo.root)
    assert [(row.slug, row.standing) for row in index.rows()] == [
        ("disks", "deferred"),
        ("queue", "closed"),
    ]
    assert index.archive.text.startswith("# Ours\n\n| Slug | Accepted |\n|-|-|\n| old | 2020 |\n")
    assert "| Slug | Problem | Deferred | Parent ADR |" in index.archive.text
    assert INDEX.splitlines()[-2] in index.archive.outline.lines


def test_nothing_is_written_through_a_link_out_of_the_project(desk, repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.root / ".decisions").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Refused, match="leads out of the project"):
        stubs.close(desk, "Anything")
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_every_kind_of_table_is_recomputed():
    sums = list(Evaluation(EVALUATION).sums())
    assert [each.computed for each in sums] == [12, 6, 18, 17, 22, 26]
    assert all(each.is_right for each in sums)


def test_a_constraint_called_total_is_not_the_total():
    rows = "| Scale | 3 | 4 | 12 |\n| Total cost | 2 | 3 | 6 |\n| **Total** | 5 | | 18 |\n"
    sums = Evaluation(f"| Constraint | Weight | Score | Weighted |\n|-|-|-|-|\n{rows}").sums()
    assert [(each.written, each.computed) for each in sums] == [(12, 12), (6, 6), (18, 18)]


@pytest.mark.parametrize("right", ["| 4 | 12", "**18", "**17", "**22", "| 26"])
def test_a_wrong_figure_is_found_on_its_line(right):
    planted = EVALUATION.replace(right, right[:-2] + "99")
    (wrong,) = (each for each in Evaluation(planted).sums() if not each.is_right)
    assert wrong.written == 99 and "99" in planted.splitlines()[wrong.line - 1]


@given(st.text("ab1 \n\\|*_[]()<>#&;!~=-é", min_size=1).filter(str.strip))
def test_escaped_text_reads_back_and_adds_no_structure(text):
    assert [plain(cell) for cell in cells_of(f"| {as_line(text)} | x |")] == [one_line(text), "x"]
    outline = Outline(f"## One\n{as_block(text)}\n\n## Two\n")
    assert [section.title for section in outline.sections] == ["One", "Two"]
    assert plain(as_block(text)) == one_line(text)
