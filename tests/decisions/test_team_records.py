"""The records that a team keeps with adr-tools, MADR or log4brains: reading them, adding one."""

from datetime import date

import pytest

from byway.core.errors import Refused
from byway.decisions import audit, confirmation, engine, recording, revisit, slugs, stubs
from byway.decisions.files import team_records
from byway.documents import decision_records
from byway.documents.decision_records import read_decisions, unresolved
from byway.inbox.memory import precedents
from tests.decisions import sample, teams
from tests.decisions.sample import PROBLEM, SLUG
from tests.decisions.teams import LAYOUTS, NYGARD, lay_out

STATUSES = {
    "## Status\n\nSuperceded by [9. Next](0009-next.md)": ("superseded", "0009-next"),
    "## Status\n\nAccepted\n\nSuperseded by [9. Next](0009-next.md)": ("superseded", "0009-next"),
    "## Status\n\nSupercedes [9. Next](0009-next.md)\n\nAccepted": ("accepted", ""),
    "## Status\n\nAccepted\n\nPartly superseded by ADR-9": ("accepted", ""),
    "## Status\n\n2020-01-01 proposed\n\n2020-02-01 rejected": ("rejected", ""),
    "## Status\n\nPartly superseded": ("partly superseded", ""),
    "## Status: Proposed": ("proposed", ""),
    "Status: ~~Accepted~~ Superseded by ADR-0009": ("superseded", "0009-next"),
    "Status: Superseded on 9 March": ("superseded", ""),
    "- Status: on hold\n\n## Status quo\n\nAccepted by all.": ("on hold", ""),
    "- Status: not accepted": ("not accepted", ""),
    "| Status | Date |\n|-|-|\n| Proposed | 2020-01-01 |": ("proposed", ""),
    "| Field | Value |\n|-|-|\n| **Status** | Deprecated |": ("deprecated", ""),
    "```\nstatus: rejected\n```": ("accepted", ""),
    "![status](https://example.invalid/proposed.svg)": ("unknown", ""),
}


def record(desk, title, **said):
    return recording.record(desk, recording.describe(desk, title, **said))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_are_found_and_templates_and_indexes_are_not(repo, layout):
    path = lay_out(repo, layout)
    folder = path.rpartition("/")[0]
    for name in ("README", "index", "template", "0000-adr-template", "templates/0001-long"):
        repo.write(f"{folder}/{name}.md", NYGARD)
    (found,) = read_decisions(repo.root)
    assert (found.path, found.status, found.title) == (path, "accepted", "Keep orders in SQLite")
    assert found.outcome == "Orders go in one SQLite file."


@pytest.mark.parametrize("said", STATUSES)
def test_a_status_is_read_however_it_is_written(tmp_path, said):
    (tmp_path / "adr").mkdir()
    text = f"{teams.TITLE}{said}\n\n{teams.BODY}"
    (tmp_path / "adr/0001-a.md").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "adr/0009-next.md").write_text(NYGARD)
    found = slugs.find(read_decisions(tmp_path), "1")
    assert (found.status, found.superseded_by) == STATUSES[said]


def test_packages_and_categories_can_repeat_a_name(repo):
    repo.write(".log4brains.yml", teams.LOG4BRAINS)
    paths = {"why/a.md", "web/why/a.md", "doc/adr/ui/1-a.md", "doc/adr/1-use-a-template-engine.md"}
    for path in (*paths, "old/1-a.md", "tests/doc/adr/1-a.md"):
        repo.write(path, NYGARD)
    assert {each.path for each in read_decisions(repo.root)} == paths


def test_settings_cannot_lead_out_of_the_project(desk, repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/0001-a.md").write_text(NYGARD)
    repo.write(".adr-dir", str(tmp_path / "outside"))
    assert read_decisions(repo.root) == []
    assert record(desk, "Use UTC").path == ".decisions/use-utc/adr.md"


@pytest.mark.parametrize(
    ("layout", "name", "lines", "mark"),
    [
        (
            "adr-tools",
            "notes/why/0008-use-duckdb.md",
            "# 8. Use DuckDB\n\nDate: {day}\n\n## Status\n\nAccepted\n\nSupersedes [7. Keep",
            ("Accepted", "Superseded by [8. Use DuckDB](0008-use-duckdb.md)"),
        ),
        (
            "madr",
            "docs/decisions/0008-use-duckdb.md",
            '---\nparent: "Decisions"\nnav_order: 8\nstatus: accepted\ndate: {day}\n---\n\n# Use D',
            ("accepted", '"superseded by 0008-use-duckdb"'),
        ),
        (
            "madr without a status",
            "docs/decisions/0008-use-duckdb.md",
            "---\nstatus: accepted\n",
            ("# Keep", '---\nstatus: "superseded by 0008-use-duckdb"\n---\n# Keep'),
        ),
        (
            "madr 2",
            "docs/adr/0008-use-duckdb.md",
            "# Use DuckDB\n\n* Status: accepted\n* Date: {day}\n\n## Context and Problem",
            ("accepted", "superseded by [0008-use-duckdb](0008-use-duckdb.md)"),
        ),
        (
            "log4brains",
            "why/{stamp}-use-duckdb.md",
            "# Use DuckDB\n\n- Status: accepted\n- Date: {day}\n",
            ("accepted", "superseded by [{stamp}-use-duckdb]({stamp}-use-duckdb.md)"),
        ),
        (
            "log4brains without a status",
            "why/{stamp}-use-duckdb.md",
            "# Use DuckDB\n\n- Status: accepted\n",
            ("- T", "- Status: superseded by [{stamp}-use-duckdb]({stamp}-use-duckdb.md)\n- T"),
        ),
        (
            "by hand",
            "docs/architecture/ADRs/ADR-008-use-duckdb.md",
            "# ADR-008: Use DuckDB\n\nStatus: Accepted\n",
            ("Accepted", "Superseded by [ADR-008: Use DuckDB](ADR-008-use-duckdb.md)"),
        ),
    ],
    ids=LAYOUTS,
)
def test_the_next_record_is_in_the_teams_style_and_only_a_status_changes(
    desk, repo, layout, name, lines, mark
):
    day = date.fromtimestamp(desk.now()).isoformat()
    today = {"day": day, "stamp": day.replace("-", "")}
    path = lay_out(repo, layout)
    before = LAYOUTS[layout][2]
    file = repo.write(path, before.replace("\n", "\r\n").encode())
    for _ in range(2):
        new = record(desk, "Use DuckDB", reason="It is columnar.", supersedes="orders")
    assert (new.path, new.outcome) == (name.format(**today), "Use DuckDB. It is columnar.")
    assert repo.read(new.path).startswith(lines.format(**today))
    after = before.replace(mark[0], mark[1].format(**today))
    assert file.read_bytes() == after.replace("\n", "\r\n").encode()
    assert [(each.standing, each.superseded_by) for each in read_decisions(repo.root)] == [
        ("confirmed", ""),
        ("superseded", new.slug),
    ]
    assert not (repo.root / ".decisions").exists()


def test_a_confirmed_decision_is_the_teams_next_record_and_can_be_revised(driver, desk, repo):
    lay_out(repo, "adr-tools")
    stubs.defer(desk, PROBLEM)
    waiting = stubs.defer(desk, "Sharding", depends_on=[SLUG])
    driver.reach("deliberation", "revision")
    first = confirmation.confirm(desk, SLUG)
    assert first.path == f"notes/why/0008-{SLUG}-lru.md"
    decisions = read_decisions(repo.root)
    found = slugs.find(decisions, PROBLEM)
    assert [each.slug for each in decisions if "evict" in each.slug] == [first.slug]
    assert found.outcome == "LRU: Evict the tile that was used longest ago."
    assert found.files == ("src/cache.py",) and len(found.revision_conditions) == 2
    assert unresolved(waiting, decisions) == []
    assert f"(../../.decisions/{SLUG}/evaluation.md)" in repo.read(first.path)
    with pytest.raises(Refused, match="is accepted already"):
        engine.start(desk, PROBLEM)

    case = engine.start(desk, PROBLEM, "revision")
    assert case.dossier.problem == PROBLEM
    answers = {"scope": {"choice": "keep", "reason": "Apart."}, **sample.answers()}
    engine.answer(desk, SLUG, answers)
    second = confirmation.confirm(desk, SLUG, override="LFU", reason="The team knows it.")
    old = slugs.find(read_decisions(repo.root), "8")
    assert (second.path, old.superseded_by) == (f"notes/why/0009-{SLUG}-lfu.md", second.slug)
    assert "LFU: The team knows it.\n\n**Override.** LRU had the best" in repo.read(second.path)
    assert repo.read("notes/why/0007-orders.md") == NYGARD
    assert [each for each in audit.check(repo.root).issues if "INDEX" in each.code] == []


def test_an_interrupted_confirmation_writes_one_record(driver, desk, repo, monkeypatch):
    repo.write("doc/adr/0007-orders.md", NYGARD.replace("Keep orders in SQLite", PROBLEM))
    engine.start(desk, PROBLEM, "revision")
    engine.answer(desk, "0007-orders", sample.answers())
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(team_records, "supersede", lambda *_: 1 / 0)
        confirmation.confirm(desk, "0007-orders")
    confirmation.confirm(desk, "0007-orders")
    assert [each.status for each in read_decisions(repo.root) if each.in_team_folder] == [
        "accepted",
        "superseded",
    ]


def test_a_review_or_a_deferral_leaves_a_teams_record_alone(desk, repo):
    texts = {
        "doc/adr/1-a.md": f"---\nfiles: [db.py]\n---\n{NYGARD}",
        "doc/adr/2-b.md": "# B\n\nStatus: proposed\n",
    }
    for path, text in texts.items():
        repo.write(path, text)
    revisit.uphold(desk, read_decisions(repo.root)[0], "A year has passed.", {})
    with pytest.raises(Refused, match="Change its status there"):
        stubs.close(desk, "2-b")
    assert {path: repo.read(path) for path in texts} == texts
    reviewed = [each.last_reviewed for each in read_decisions(repo.root)]
    assert reviewed == [date.fromtimestamp(desk.now()).isoformat(), ""]


def test_filings_and_scans_hear_of_a_teams_records(cli, repo):
    repo.write("doc/adr/0007-orders.md", f"---\nfiles: [db.py]\n---\n{NYGARD}")
    repo.write("db.py", "pass\n")
    repo.commit()
    text = "Move orders from SQLite to PostgreSQL"
    filed = cli("add", "--title", text, "--description", text, "--json").json
    assert [each["suggestion_id"] for each in filed["similar"]] == ["decision:0007-orders"]
    (repo.root / "db.py").unlink()
    cli("scan")
    assert "Files of a decision are gone: Keep orders in SQLite" in cli("list", "--json").stdout


def test_a_filing_parses_only_records_whose_content_is_new(desk, repo, monkeypatch):
    desk.project.make_home()
    filing, parsed, read = {"title": "Keep orders in SQLite"}, [], decision_records.read_versions
    monkeypatch.setattr(
        decision_records, "read_versions", lambda *given: parsed.append(given[1]) or read(*given)
    )
    for second in (NYGARD, NYGARD.replace("Accepted", "Proposed")):
        repo.write("doc/adr/1-a.md", NYGARD)  # written anew, as in another worktree
        repo.write("doc/adr/2-b.md", second)
        told = precedents.related(desk.project, filing)
    assert parsed == ["1-a", "2-b", "2-b"]
    assert [each["suggestion_id"] for each in told] == ["decision:1-a"]
