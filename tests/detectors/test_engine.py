import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.detectors import registry
from byway.detectors.edits import edits_between
from byway.detectors.scan import scan
from tests.support.drift import commit, subjects

DOCS = Path(__file__).parents[2] / "docs/reference/detectors.md"
HEADER = "from byway.detectors import Finding, NotRun\ndef detect(seen):\n"
TWO_FAULTS = {"src/app.py": "", "CLAUDE.md": "`src/one.py`\n\n`src/two.py`\n"}


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Install a detector as pip would: a module, and a distribution that names it."""

    def install(name, source):
        folder = tmp_path_factory.mktemp("plugin")
        (folder / f"{folder.name}.py").write_text(source, "utf-8")
        info = folder / "sample-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: sample\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[byway.detectors]\n{name} = {folder.name}:detect")
        monkeypatch.syspath_prepend(folder)
        registry._entry_points.cache_clear()

    yield install
    registry._entry_points.cache_clear()


def statuses(cli):
    return sorted(card["status"] for card in cli("list", "--status", "all", "--json").json)


def test_check_reports_three_ways_and_writes_nothing(repo, cli):
    commit(repo, TWO_FAULTS)
    before = sorted(repo.root.rglob("*"))
    report = cli("check", "--json", expect=1).json
    assert report["score"] == 80
    assert {"code", "severity", "file", "line", "message"} <= report["issues"][0].keys()
    assert "CLAUDE.md:3: error: `src/two.py` does not exist" in cli("check", expect=1).stdout
    sarif = cli("check", "--format", "sarif", expect=1).json
    place = sarif["runs"][0]["results"][1]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("CLAUDE.md", 3)
    assert len(cli("scan", "--dry-run", "--json").json) == 1
    assert sorted(repo.root.rglob("*")) == before


def test_terminal_escapes_in_a_file_stay_text(repo, cli):
    commit(repo, {"CLAUDE.md": "TODO: \x1b[2Jwipe\n"})
    assert "\\x1b[2Jwipe" in cli("check", "--info").stdout


def test_inline_and_configured_ignores(repo):
    text = """`src/a1.py` <!-- byway-ignore -->

<!-- byway-ignore -->

`src/a2.py`

`src/kept.py` <!-- byway-ignore DEAD_COMMAND -->

<!-- byway-ignore-start MISSING_PATH -->
`src/a3.py`
<!-- byway-ignore-end -->

`src/also.py`, `src/private/a4.py`, [a5](a5.md), `<!-- byway-ignore -->`
"""
    settings = '[check]\nignore_files = ["GEMINI.md"]\nignore_paths = ["src/private/"]\n'
    files = {
        "src/app.py": "",
        "CLAUDE.md": text,
        "GEMINI.md": "`src/a6.py`",
        "AGENTS.md": "`src/a7.py`\n\n<!-- byway-ignore-file -->",
        "byway.toml": settings + 'ignore_codes = ["broken_link"]\n',
    }
    commit(repo, files)
    assert subjects(repo.root) == ["src/kept.py", "src/also.py"]


def test_a_rescan_updates_resolves_and_reopens_one_card(repo, cli):
    commit(repo, TWO_FAULTS)
    (card,) = cli("scan", "--json").json
    assert card["metadata"]["detector"] == "drift-paths"
    assert len(card["metadata"]["finding_keys"]) == 2
    for text, status, keys in [("\n\n`src/two.py`", "pending", 1), ("", "resolved", 1)]:
        repo.write("CLAUDE.md", text)
        cli("scan")
        now = cli.show(card["suggestion_id"])
        assert (now["status"], len(now["metadata"]["finding_keys"])) == (status, keys)
    repo.write("CLAUDE.md", "`src/one.py`")
    assert [again["suggestion_id"] for again in cli("scan", "--json").json] == [
        card["suggestion_id"]
    ]
    assert statuses(cli) == ["pending"]


def test_a_rejection_covers_only_the_findings_it_listed(repo, cli):
    commit(repo, TWO_FAULTS)
    cli("reject", cli("scan", "--json").json[0]["suggestion_id"])
    cli("scan")
    assert statuses(cli) == ["rejected"]
    repo.write("CLAUDE.md", TWO_FAULTS["CLAUDE.md"] + "\n`src/three.py`\n")
    cli("scan")
    cli("scan")
    (card,) = cli("list", "--json").json
    assert card["metadata"]["finding_keys"] == ["MISSING_PATH:CLAUDE.md:src/three.py"]


def test_a_fix_in_another_worktree_resolves_nothing_here(repo, cli, tmp_path):
    commit(repo, TWO_FAULTS)
    cli("scan")
    other = repo.worktree(tmp_path / "branch")
    other.write("CLAUDE.md", "")
    type(cli)(other.root)("scan")
    assert statuses(cli) == ["pending"]


def test_the_documented_detector_works(repo, cli, install):
    install("long-context", re.search(r"```python\n(.*?)```", DOCS.read_text("utf-8"), re.S)[1])
    commit(repo, {"CLAUDE.md": "Be brief.\n" * 301, "AGENTS.md": "Be brief.\n"})
    (card,) = cli("scan", "--json").json
    assert card["metadata"]["detector"] == "long-context"
    assert card["snooze_key"] == "LONG_CONTEXT:CLAUDE.md"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("raise RuntimeError('boom')", 1),
        ("yield 'not a finding'", 1),
        ("yield Finding(kind='A', subject='b', message='long enough', category='nonsense')", 1),
        ("this does not import", 1),
        ("raise NotRun('nothing to read')", 0),
    ],
)
def test_a_detector_that_fails_or_skips_stops_and_resolves_nothing(
    repo, cli, install, body, status
):
    install(
        "drift-aaa",
        HEADER + "    yield Finding(kind='A', subject='a', message='a', severity='warning')",
    )
    cli("scan")
    install("drift-aaa", f"{HEADER}    {body}".replace("kind='A'", "severity='error', kind='A'"))
    commit(repo, TWO_FAULTS)
    result = cli("scan", "--json", expect=status)
    assert ("drift-aaa failed" in result.stderr) == bool(status)
    assert statuses(cli) == ["pending", "pending"]


def test_check_names_a_failed_detector(cli, install):
    install("drift-broken", HEADER + "    raise RuntimeError('boom')")
    (issue,) = cli("check", "--json").json["issues"]
    assert (issue["code"], "boom" in issue["message"]) == ("CHECKER_ERROR", True)


def test_a_saving_must_exceed_its_cost(cli, install):
    body = """    for amount in (50, 100, 101):
        saving = {"amount": amount, "unit": "tokens", "arithmetic": f"1 × {amount}"}
        yield Finding(kind="S", subject=str(amount), message="Saves", saving=saving, cost=100)"""
    install("saver", HEADER + body)
    (card,) = cli("scan", "--json").json
    assert card["metadata"]["estimated_saving"]["arithmetic"] == "1 × 101"


def test_evidence_from_another_detector_raises_a_card(repo, cli, install):
    commit(repo, TWO_FAULTS)
    (before,) = cli("scan", "--json").json
    install("witness", HEADER + "    yield seen.findings('drift-paths')[1].backed_by('9 failures')")
    (after,) = cli("scan", "--json").json
    assert (before["priority"], after["priority"]) == ("P2", "P1")
    assert "9 failures" in json.dumps(after["rationale"])
    assert after["metadata"]["private"]


def test_progress_counts_up_through_the_detectors(desk):
    steps = []
    scan(desk, progress=steps.append)
    assert sorted({step.done for step in steps}) == list(range(len(registry.names()) + 1))


TEXTS = st.lists(st.sampled_from(["a", "b", "a b", "", "cc"]), max_size=9).map("\n".join)


@given(TEXTS.filter(str.strip), TEXTS)
def test_edits_are_unambiguous_and_reach_the_new_text(before, after):
    text = before
    for edit in edits_between(before, after):
        assert text.count(edit["old"]) == 1
        text = text.replace(edit["old"], edit["new"])
    assert text == after
