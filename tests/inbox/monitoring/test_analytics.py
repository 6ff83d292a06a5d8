"""Every figure, against a small history whose arithmetic is written out here."""

import csv
import io
import json

import pytest
from rich.cells import cell_len

from byway.core.clock import DAY, HOUR, stamp
from byway.inbox.admin import import_
from byway.inbox.monitoring import analytics
from byway.inbox.review import respond
from byway.inbox.review.overview import Overview

# id, agent, type, level, detector, days ago, status, hours to the decision, (run's result, ms)
HISTORY = [
    ("a", "ann", "testing", "P1", None, 20, "completed", 1, ("success", 100)),
    ("b", "ann", "testing", "P2", None, 20, "rejected", 2, None),
    ("c", "ann", "refactor", "P2", None, 10, "rejected", 216, None),  # decided yesterday
    ("d", "bob", "refactor", "P1", None, 2, "failed", 3, ("failed", 900)),
    ("e", "bob", "refactor", "P1", None, 2, "undone", 4, ("success", 200)),
    ("f", "links", "documentation", "P3", "links", 1, "accepted", 8, None),
    ("g", "links", "documentation", "P3", "links", 1, "resolved", None, None),
    ("h", "bob", "testing", "P2", None, 1, "expired", None, None),
    ("i", "bob", "testing", "P2", None, 0, "pending", None, None),
]


@pytest.fixture
def history(desk, clock, file):
    records = []
    for name, agent, category, level, detector, days, status, hours, run in HISTORY:
        created = clock.time - days * DAY
        record = {
            "suggestion_id": f"sug-{name}",
            "title": f"Item {name}",
            "description": f"Because: Item {name}",
            "type": category,
            "priority": level,
            "status": status,
            "created_at": stamp(created),
            "metadata": {"agent": agent, **({"detector": detector} if detector else {})},
        }
        if hours:
            record["user_response"] = {"responded_at": stamp(created + hours * HOUR)}
        if run:
            record["execution"] = {"result": run[0], "duration_ms": run[1]}
        records.append((name, record))
    import_.import_entries(desk, records)
    today = clock.time
    clock.time -= 15 * DAY
    file("Item b")
    clock.time = today
    for title in ("Item b", "Item b", "Item i"):
        file(title)
    answers = [("8080", "8080"), ("8080", "8080"), ("8080", "9090"), ("8080", None), (None, "80")]
    for number, (assumption, answer) in enumerate(answers):
        asked = file(f"Question {number}", action={"question": "Port?", "assumption": assumption})
        if answer:
            respond.answer(desk, asked["suggestion_id"], answer)


def rates(groups):
    return {g["name"]: (g["filed"], g["accepted"], g["rejected"], g["rate"]) for g in groups}


def test_all_time(desk, history):
    report = analytics.report(Overview.of(desk))
    assert report["filed"] == 9
    assert report["acceptance"] == {"accepted": 4, "rejected": 2, "rate": 0.6667}
    assert rates(report["by_agent"]) == {
        "ann": (3, 1, 2, 0.3333),
        "bob": (4, 2, 0, 1.0),
        "links": (2, 1, 0, 1.0),
    }
    assert rates(report["by_type"]) == {
        "testing": (4, 1, 1, 0.5),
        "refactor": (3, 2, 1, 0.6667),
        "documentation": (2, 1, 0, 1.0),
    }
    assert rates(report["by_priority"]) == {
        "P1": (3, 3, 0, 1.0),
        "P2": (4, 0, 2, 0.0),
        "P3": (2, 1, 0, 1.0),
    }
    assert rates(report["by_detector"]) == {"links": (2, 1, 0, 1.0)}
    # 1, 2, 3, 4, 8 and 216 hours: 234 ÷ 6 = 39, and the middle two are 3 and 4.
    assert report["time_to_decision"] == {
        "count": 6,
        "mean_seconds": 39 * HOUR,
        "median_seconds": 3.5 * HOUR,
    }
    assert report["executions"] == {
        "succeeded": 2,
        "failed": 1,
        "success_rate": 0.6667,
        "duration": {"count": 3, "mean_seconds": 0.4, "median_seconds": 0.2},
    }
    assert report["repeats"] == {"absorbed": 4, "folded": 1, "suppressed": 3}
    assert report["questions"] == {
        "asked": 5,
        "with_assumption": 4,
        "answered": 4,
        "held": 2,
        "corrected": 1,
        "held_rate": 0.6667,
    }
    assert len(report["trend"]) == 21
    busy = {
        p["start"]: (p["filed"], p["accepted"], p["rejected"])
        for p in report["trend"]
        if p["filed"]
    }
    assert busy == {
        "2031-02-18": (2, 1, 1),
        "2031-02-28": (1, 0, 0),
        "2031-03-08": (2, 2, 0),
        "2031-03-09": (3, 1, 1),
        "2031-03-10": (1, 0, 0),
    }


def test_a_window_counts_each_event_when_it_happened(desk, history):
    report = analytics.report(Overview.of(desk), days=7)
    assert report["filed"] == 6
    assert report["acceptance"] == {"accepted": 3, "rejected": 1, "rate": 0.75}
    assert rates(report["by_agent"])["ann"] == (0, 0, 1, 0.0)
    assert report["time_to_decision"]["median_seconds"] == 6 * HOUR  # of 3, 4, 8 and 216
    assert report["executions"]["success_rate"] == 0.5
    assert report["repeats"]["absorbed"] == 3


def test_a_long_history_is_told_in_weeks(desk, clock, history):
    clock.time += 60 * DAY
    trend = analytics.report(Overview.of(desk))["trend"]
    assert (len(trend), trend[0]["days"], sum(p["filed"] for p in trend)) == (12, 7, 9)
    assert analytics.report(Overview.of(desk), days=30)["questions"]["asked"] == 0


def test_real_runs_count_and_work_reported_done_does_not(repo, cli):
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
    cli("accept", cli.add("Rename the sample", action=edit)["suggestion_id"])
    note = cli.add("Think it over")["suggestion_id"]
    cli("accept", note)
    cli("done", note)
    report = cli("analytics", "--json").json
    assert (report["acceptance"]["accepted"], report["executions"]["succeeded"]) == (2, 1)


def test_an_empty_inbox_has_no_rates_and_gets_no_store(repo, cli):
    report = cli("analytics", "--json").json
    assert (report["acceptance"]["rate"], report["time_to_decision"]["mean_seconds"]) == (
        None,
        None,
    )
    assert "none decided" in cli("analytics").stdout
    assert not (repo.root / ".git" / "byway").exists()


def test_charts_csv_and_export_hold_the_same_figures(cli, tmp_path):
    for title, verb in (("First idea", "accept"), ("Second idea", "reject")):
        cli(verb, cli.add(title, by="=sum(1,2)")["suggestion_id"])
    assert "██████████··········  50% (1 of 2)" in cli("analytics").stdout
    rows = list(csv.reader(io.StringIO(cli("analytics", "--csv").stdout)))
    assert {len(row) for row in rows} == {4}
    assert ["by_agent", "'=sum(1,2)", "rate", "0.5"] in rows
    (tmp_path / "out").mkdir()
    cli("export", tmp_path / "out")
    exported = json.loads((tmp_path / "out" / "analytics.json").read_text("utf-8"))
    assert exported["acceptance"] == {"accepted": 1, "rejected": 1, "rate": 0.5}


def test_a_name_is_no_formula_where_semicolons_separate_cells(cli):
    cli.add(by="a;=1+1;")
    assert "by_agent,a;'=1+1;,filed,1" in cli("analytics", "--csv").stdout


def test_bars_line_up_beside_wide_letters(cli):
    cli.add(by="設計を見直す係")
    bars = [line.partition("··") for line in cli("analytics").stdout.splitlines()]
    assert len({cell_len(start) for start, bar, _ in bars if bar}) == 1


@pytest.mark.parametrize("flags", [("--days", "0"), ("--days", "9" * 30), ("--csv", "--json")])
def test_bad_flags_are_refused(cli, flags):
    assert cli("analytics", *flags, expect=2).stderr
