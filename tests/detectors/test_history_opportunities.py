from byway.project.git import git
from tests.support.drift import commit
from tests.support.logs import daily


def churn(repo, paths, commits, year=2030):
    """Many commits, made by one git process."""
    lines = []
    for number in range(commits):
        moment = (year - 1970) * 31_557_600 + number
        lines += ["commit refs/heads/main", f"committer T <t@example.com> {moment} +0000", "data 0"]
        lines += [] if number else [f"from {repo.git('rev-parse', 'HEAD')}"]
        for path in paths:
            lines += [f"M 100644 inline {path}", "data <<END", f"value = {number}", "END"]
    git(repo.root, "fast-import", "--quiet", stdin="\n".join(lines) + "\n")
    repo.git("reset", "-q", "--hard")


def hunt(folder, paths):
    for number, log in enumerate(daily(folder, "/clone", 20)):
        for path in paths:
            log.search(f"thing{number}", path).read(path)
    return "--logs", folder


def test_hotspots_leave_out_what_is_mentioned_tested_or_deleted(repo, cli, tmp_path):
    guide = "`ledger.py` adds up. `ledger.py` rounds.\n"
    commit(
        repo,
        {"CLAUDE.md": "Prices are in `prices.py`.\n", "docs/money.md": guide.replace(". ", ".\n")},
    )
    busy = ["src/ledger.py", "src/prices.py", "src/old.py", "tests/test_ledger.py", "NEWS.md"]
    churn(repo, busy, 12)
    commit(repo, {"src/old.py": None})
    assert cli("scan", "--json").json == []
    (card,) = cli("scan", "--json", *hunt(tmp_path / "logs", busy)).json
    assert card["context"]["related_files"] == ["CLAUDE.md", "src/ledger.py"]
    assert "changed in 12 of" in card["description"]
    assert "Link to docs/money.md" in card["description"]
    assert "estimated_saving" not in card["metadata"]


def test_hotspots_need_a_context_file_and_searches(repo, cli, tmp_path):
    commit(repo, {"README.md": "# Project\n"})
    churn(repo, ["src/ledger.py", "src/prices.py", "src/known.py"], 12)
    flags = hunt(tmp_path / "logs", ["src/ledger.py", "src/prices.py"])
    assert cli("scan", "--json", *flags).json == []
    commit(repo, {"CLAUDE.md": "# Project\n"})
    (card,) = cli("scan", "--json", *flags).json
    assert card["title"] == "2 much-changed files not mentioned in CLAUDE.md"


def test_a_section_about_code_that_stopped_changing(repo, cli, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    text = "## Fax\n`src/fax.py` and `src/modem.py`\n\n## Mail\n`src/mail.py` and `src/fax.py`\n"
    commit(repo, {"CLAUDE.md": text, "src/fax.py": "a", "src/modem.py": "b"})
    churn(repo, ["src/mail.py"], 25)
    (card,) = cli("scan", "--json").json
    assert (card["priority"], card["title"]) == ("P3", "Consider trimming “Fax” in CLAUDE.md")
