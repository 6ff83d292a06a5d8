"""Context that is missing, unused or too large, and tasks without a pattern."""

import time

import pytest

from byway.core.clock import DAY
from tests.support.logs import ClaudeLog, CodexLog

INDEX = """| Pattern | Use when |
|---|---|
| [old.md](old.md) | Never |
| [live.md](live.md) | Often |
"""


def test_a_repeated_lookup_gets_one_line(mine, repo):
    repo.write("src/jobs/run.py", "# the pipeline\n")
    for log in mine.sessions():
        log.search("pipeline", "src/jobs/run.py").read("src/jobs/run.py")
    card = mine.card("REPEATED_LOOKUP")
    assert "3 lookups" in card["metadata"]["estimated_saving"]["arithmetic"]
    assert mine.apply(card)["CLAUDE.md"].endswith("- `pipeline` is in `src/jobs/run.py`.\n")


def test_searches_that_find_nothing_get_the_definition(mine, repo):
    repo.write("types.go", "package a\n\ntype Ledger = books.Book\n")
    repo.commit()
    for log in mine.sessions():
        log.search("type Ledger struct")
    assert "alias of `books.Book`" in mine.apply(mine.card("REPEATED_LOOKUP"))["CLAUDE.md"]


def test_a_wrong_guess_at_a_path(mine, repo):
    repo.write("src/core/settings.py", "")
    for log in mine.sessions():
        log.miss("src/settings.py").read("src/core/settings.py")
    assert "`src/core/settings.py`" in mine.apply(mine.card("WRONG_GUESS"))["CLAUDE.md"]


def test_a_skill_that_names_a_missing_path(mine, repo):
    repo.write(".claude/skills/ship/SKILL.md", "Read `ops/steps.txt` first.\n")
    for log in mine.sessions():
        log.miss("ops/steps.txt")
    assert ".claude/skills/ship/SKILL.md" in mine.card("STALE_LINE")["title"]


def test_a_page_that_is_never_read_is_archived(mine, repo):
    edge = "  - target: context/idle.md\n    condition: never\n"
    router = "---\nedges:\n{}  - target: context/used.md\n---\n# Router\n"
    repo.write(".cai/ROUTER.md", router.format(edge))
    repo.write("CLAUDE.md", "@.cai/context/imported.md\n")
    for name in ("idle", "used", "delegated", "imported"):
        repo.write(f".cai/context/{name}.md", f"# {name}\n")
    mine.commit_long_ago(30)
    repo.write(".cai/context/young.md", "# New\n")
    for log in mine.sessions(5):
        log.read(".cai/context/used.md")
    ClaudeLog(mine.folder, log.cwd, log.session, agent="a").run("cat .cai/context/delegated.md")
    assert mine.apply(mine.card("UNREAD_CONTEXT")) == {
        ".cai/context/idle.md": None,
        ".cai/archive/context/idle.md": "# idle\n",
        ".cai/ROUTER.md": router.format(""),
    }


def test_a_pattern_is_idle_only_if_the_logs_cover_90_days(mine, repo):
    repo.write(".cai/patterns/INDEX.md", INDEX)
    for path in (".cai/patterns/old.md", ".cai/patterns/live.md", ".claude/agents/reviewer.md"):
        repo.write(path, f"# {path}\n")
    mine.commit_long_ago(200)
    for log in mine.sessions():
        log.read(".cai/patterns/live.md").tool("Agent", subagent_type="reviewer")
    assert mine.cards() == []
    mine.sessions(1, first=time.time() - 120 * DAY)[0].read(".cai/patterns/old.md")
    changes = mine.apply(mine.card("IDLE_PATTERN"))
    assert changes[".cai/patterns/old.md"] is None
    assert changes[".cai/patterns/INDEX.md"] == INDEX.replace("| [old.md](old.md) | Never |\n", "")


def test_a_large_page_read_in_part_is_split(mine, repo):
    long = "".join(f"Line {number} of a long history.\n" for number in range(300))
    repo.write(".cai/context/big.md", f"# Big\n\n## Ports\n\nUse 8080.\n\n## Past\n\n{long}")
    for log in mine.sessions():
        log.read(".cai/context/big.md", offset=3, limit=3)
    changes = mine.apply(mine.card("LITTLE_USED"))
    assert changes[".cai/context/big-details.md"] == f"## Past\n\n{long}"
    assert (
        "Use 8080" in changes[".cai/context/big.md"] and long not in changes[".cai/context/big.md"]
    )


def test_a_section_for_one_folder_is_loaded_on_demand(mine, repo):
    long = "See [the code](src/billing/tax.py).\n" * 200
    repo.write("src/billing/tax.py", "")
    repo.write(
        "CLAUDE.md", f"# Project\n\n{'Be brief. ' * 150}\n\n## Billing (`src/billing/`)\n\n{long}"
    )
    for number, log in enumerate(mine.sessions(8)):
        log.read("README.md" if number > 1 else "src/billing/tax.py")
    card = mine.card("NARROW_SECTION")
    changes = mine.apply(card)
    assert "6 of 8" in card["description"]
    assert changes["docs/billing.md"].count("(../src/billing/tax.py)") == 200
    assert "(docs/billing.md) before working in `src/billing/`" in changes["CLAUDE.md"]


def test_a_task_done_three_times_gets_a_pattern(mine, repo):
    for path in ("api/routes.py", "handlers/home.py"):
        repo.write(path, "")
    for noun, log in zip(("users", "orders", "carts"), mine.sessions(), strict=True):
        log.prompt(f"Add an endpoint for {noun}").search(f"{noun}_route", "api/routes.py")
        log.edit("api/routes.py").edit(f"handlers/{noun}.py")
        log.run("make test").prompt("yes")
    (skill,) = mine.apply(mine.card("REPEATED_TASK")).values()
    assert all(
        part in skill for part in ("add-endpoint", "`api/routes.py`", "`handlers/`", "make test")
    )


def test_alike_requests_for_unlike_work_are_no_routine(mine, repo):
    for number, log in enumerate(mine.sessions(5)):
        repo.write(f"part{number}/a.py", "")
        log.prompt("Fix the failing import").edit(f"part{number}/a.py")
    assert mine.cards() == []


def test_calls_to_one_api_become_a_skill_once_some_have_failed(mine):
    logs = mine.sessions()
    for number, log in enumerate(logs):
        log.run(f"gh api repos/a/b/pulls/{number}/comments")
        log.run(f"gh api repos/a/b/pulls/{number}/comments/7/replies -f body='That is now fixed'")
    assert mine.cards() == []
    for log in logs:
        log.run("gh api repos/a/b/pulls/1/comments/7", "gh: Not Found (HTTP 404)", failed=True)
    (skill,) = mine.apply(mine.card("API_ROUTINE")).values()
    assert '`gh api repos/a/b/pulls/N/comments/N/replies -f body="…"`' in skill


def test_files_that_change_together_and_were_left_apart(mine, repo):
    for path in ("db/schema.sql", "src/models.py"):
        repo.write(path, "")
    for number, log in enumerate(mine.sessions(9)):
        log.edit("db/schema.sql").edit("src/models.py") if number < 5 else log.edit("src/other.py")
    assert mine.cards() == []
    for log in mine.sessions():
        log.edit("db/schema.sql").prompt("It crashes").edit("src/models.py")
    assert "`src/models.py`" in mine.apply(mine.card("PAIRED_EDITS"))["CLAUDE.md"]
    for number in range(2):
        repo.write("db/schema.sql", f"-- alone {number}\n")
        repo.commit()
    mine.sessions()[0].edit("db/schema.sql").prompt("It crashes").edit("src/models.py")
    assert mine.cards() == []


@pytest.mark.parametrize(
    "rule", ["Never push to main.", "- Run the audit first.", "Refunds must be approved."]
)
def test_a_rule_stays_in_the_file_that_is_always_loaded(mine, repo, rule):
    long = "See [the code](src/billing/tax.py).\n" * 200
    repo.write("src/billing/tax.py", "")
    start = f"# Project\n\n{'Be brief. ' * 150}\n\n## Billing (`src/billing/`)\n\n"
    repo.write("CLAUDE.md", f"{start}{long}\n{rule}\n")
    for log in mine.sessions(8):
        log.read("README.md")
    assert mine.cards() == []
    repo.write("CLAUDE.md", f"{start}### Files\n\n{long}\n### Changes\n\n{rule}\n")
    changes = mine.apply(mine.card("NARROW_SECTION"))
    assert rule in changes["CLAUDE.md"] and rule not in changes["docs/billing.md"]


@pytest.mark.parametrize(
    ("host", "files", "home"),
    [
        (ClaudeLog, {".github/copilot-instructions.md": "# Long\n"}, "CLAUDE.md"),
        (ClaudeLog, {"AGENTS.md": "# A\n"}, "AGENTS.md"),
        (ClaudeLog, {"AGENTS.md": "# The longer one\n", "CLAUDE.md": "# C\n"}, "CLAUDE.md"),
        (ClaudeLog, {"AGENTS.md": "# The longer one\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md"),
        (CodexLog, {"CLAUDE.md": "# C\n"}, "AGENTS.md"),
    ],
)
def test_a_lesson_goes_where_its_host_reads(mine, repo, host, files, home):
    (repo.root / "CLAUDE.md").unlink()
    for path, text in files.items():
        repo.write(path, text)
    for log in mine.sessions(host=host):
        log.run("pytest", "bash: pytest: command not found", failed=True).run("uv run pytest")
    assert mine.card("COMMAND_CORRECTION")["action"]["file_path"] == home
