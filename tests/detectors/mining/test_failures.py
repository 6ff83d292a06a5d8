"""Fail, fix, succeed; and whether a fix then helped."""

import json
import os
import sys
import time

import pytest

from byway.core.clock import DAY

LINT = "src/a.go:1:2: error from another package is unwrapped (wrapcheck)"


def break_a_rule(log, output=LINT):
    log.run("make lint | tail", output).edit("src/a.go").run("make lint")


def test_a_rule_gets_a_line_under_the_fitting_heading(mine, repo):
    repo.write("CLAUDE.md", "# Project\n\n## Style\n\n- Short names.\n\n## Other\n\nText.\n")
    repo.write(".github/copilot-instructions.md", "Mind `wrapcheck`. " * 20)
    for log in mine.sessions():
        break_a_rule(log)
    text = mine.apply(mine.card("REPEATED_RULE"))["CLAUDE.md"]
    assert "- Short names.\n- Keep to the lint rule `wrapcheck`" in text
    assert text.endswith("`.\n\n## Other\n\nText.\n")


@pytest.mark.parametrize("rest", ["", "\n## Other\n"])
def test_cards_still_apply_after_their_neighbour_changed(mine, repo, cli, rest):
    text = "## Style\n\n- See `lint.yml` for all the rules.\n" + rest
    repo.write("CLAUDE.md", text)
    for log in mine.sessions():
        break_a_rule(log)
        break_a_rule(log, "src/a.go:1:2: G104: Errors unhandled (gosec)")
    cards = mine.cards()
    repo.write("CLAUDE.md", text.replace("lint.yml", "lint.yaml"))
    for card in cards:
        cli("accept", card["suggestion_id"], "--yes")
    assert repo.read("CLAUDE.md").count("\n- Keep to") == 2


def test_a_rule_that_the_context_covers_in_other_words(mine, repo):
    repo.write("CLAUDE.md", "Leave no errors unchecked.\n")
    for log in mine.sessions():
        break_a_rule(log, "src/a.go:1:2: Error return value is not checked (errcheck)")
    assert mine.cards() == []


@pytest.mark.parametrize(
    "output",
    [
        "src/a.go(1,2): error TS6196: 'Row' is declared but never used.",
        "src/a.go:1:2: unused-parameter: parameter 't' seems to be unused (revive)",
    ],
)
def test_leftovers_of_half_written_code_get_no_line(mine, output):
    for log in mine.sessions():
        break_a_rule(log, output)
    assert mine.cards() == []


def test_rules_that_always_fail_together_get_one_card(mine):
    for log in mine.sessions():
        break_a_rule(log, f"{LINT}\nsrc/a.go:1:2: wrap it with %w (errorlint)")
    mine.card("REPEATED_RULE")


def test_an_error_is_one_card_and_keeps_only_what_recurs(mine):
    for n, log in enumerate(mine.sessions(6)):
        word = ("very", "just")[n % 2]
        error = f'{n}:7  error  Line {n} has "{word}" in its length({101 + n}) over 100'
        log.run(f"prose {n}.md", error, failed=True).edit(f"{n}.md").run(f"prose {n}.md")
    text = mine.apply(mine.card("REPEATED_ERROR"))["CLAUDE.md"]
    assert text.endswith('`has "very" / "just" in its length over 100`\n')


def test_a_skill_blames_no_command_of_several_and_names_no_passing_file(mine):
    for n, log in enumerate(mine.sessions()):
        line = f"loader {n}.csv && prettier {n}.csv"
        log.run(line, "Error: connection refused", failed=True).run("make db").run(line)
    (skill,) = mine.apply(mine.card("REPEATED_ERROR")).values()
    assert "make db" in skill and "prettier" not in skill and ".csv" not in skill


def test_a_linter_run_between_two_tries_is_no_remedy(mine):
    for log in mine.sessions():
        log.run("make test", "error: unknown thing", failed=True).run("make lint").run("make test")
    assert "REPEATED_ERROR" not in [card["metadata"]["kind"] for card in mine.cards()]


def test_a_loop_needs_an_edit_to_the_named_file(mine):
    for log in mine.sessions():
        log.run("make lint", LINT, failed=True).edit("other.go").run("make lint")
    assert mine.cards() == []


def test_failing_tests_are_ordinary_work(mine):
    for log in mine.sessions(5):
        log.run("pytest", "E   AssertionError: 1 != 2\n1 failed", True).edit("a.py").run("pytest")
    assert mine.cards() == []


def test_a_line_that_costs_more_than_it_saves_is_dropped(mine):
    logs = mine.sessions(60)
    for log in logs:
        log.read("README.md")
    for log in logs[:3]:
        break_a_rule(log)
    assert mine.cards() == []


@pytest.mark.parametrize(
    ("wrong", "error", "right"),
    [
        ("pytest tests", "bash: pytest: command not found", "uv run pytest tests"),
        ("npm run tests", 'npm error Missing script: "tests"', "npm run test"),
        ("git commit --ammend", "error: unknown option `ammend'", "git commit --amend"),
    ],
)
def test_a_wrong_command_gets_its_correction(mine, wrong, error, right):
    for log in mine.sessions():
        log.run(wrong, error, failed=True).run(right)
    line = mine.apply(mine.card("COMMAND_CORRECTION"))["CLAUDE.md"].splitlines()[-1]
    assert line.startswith(f"- Use `{right.removesuffix(' tests')}`, not")


def test_the_next_command_after_a_failure_is_not_its_correction(mine):
    for log in mine.sessions():
        log.run("bun run test", "error: cannot open the database", True).run("bun run lint")
        log.edit("a.ts").run("bun run lint", "error: invalid format", True).run("bun run lint:fix")
        log.edit("a.ts").run("bun run lint")
    assert "COMMAND_CORRECTION" not in [card["metadata"]["kind"] for card in mine.cards()]


def test_a_rule_that_exists_but_is_not_followed_is_not_added_again(mine, repo):
    repo.write("CLAUDE.md", "Test with `pnpm test`.\n")
    for log in mine.sessions():
        log.run("npm test", "Error: use pnpm here", failed=True).run("pnpm test")
    card = mine.card("COMMAND_CORRECTION")
    assert "do not follow" in card["title"] and "edits" not in card["action"]


def test_an_error_and_its_remedy_become_a_debug_pattern(mine):
    for port, log in enumerate(mine.sessions(), 5432):
        log.run("make test", f"Error: connection refused on port {port}", failed=True)
        log.run("docker compose up -d db").run("make test")
    (pattern,) = mine.apply(mine.card("REPEATED_ERROR")).values()
    assert "connection refused" in pattern and "docker compose up -d db" in pattern


def test_failed_calls_raise_the_drift_finding(mine, repo, cli):
    repo.write("CLAUDE.md", "Rules are in `config/lint.yml`.\n")
    repo.write("config/lint.yml", "rules: []\n")
    repo.commit()
    repo.git("mv", "config/lint.yml", "config/lint.yaml")
    repo.commit()
    mine.scan()
    (before,) = cli("list", "--json").json
    for log in mine.sessions():
        log.miss("config/lint.yml")
    mine.scan()
    (after,) = cli("list", "--json").json
    assert after["suggestion_id"] == before["suggestion_id"]
    assert after["score"] > before["score"] and after["metadata"]["private"]
    assert "3 failed calls in 3 sessions" in " ".join(after["rationale"]["evidence"])

    cli("accept", after["suggestion_id"], "--yes")
    for log in mine.sessions(first=time.time() + 60):
        log.read("config/lint.yaml")
    assert "stopped the waste (3 times in 3 of 3 sessions before, 0 in 0 of 3" in mine.scan().stdout


def test_a_failed_call_counts_once_however_many_lines_name_its_path(mine, repo, cli):
    repo.write("CLAUDE.md", "See `src/old`.\n\nOpen `src/old/`.\n\nEdit `src/old/a.py`.\n")
    repo.write("src/old/a.py", "a = 1\n")
    repo.commit()
    repo.git("mv", "src/old", "src/new")
    repo.commit()
    for log in mine.sessions():
        log.miss("src/old/a.py")
    mine.scan()
    (card,) = cli("list", "--json").json
    assert card["metadata"]["estimated_saving"]["arithmetic"].count("3 calls") == 1


def test_a_fix_that_did_not_help_is_reported(mine, cli):
    for log in mine.sessions():
        break_a_rule(log)
    cli("accept", mine.card("REPEATED_RULE")["suggestion_id"], "--yes")
    mine.sessions(1, first=time.time() + 30)[0].read("README.md")
    assert "too early to tell" in mine.scan().stdout
    for log in mine.sessions(first=time.time() + 60):
        break_a_rule(log)
    assert "has not stopped the waste" in mine.card("FIX_NOT_WORKING")["description"]


def test_an_accepted_skill_is_reported_by_its_use(mine, cli):
    for log in mine.sessions():
        log.run("make one").run("make two").run("make three")
    cli("accept", mine.card("COMMAND_CHAIN")["suggestion_id"], "--yes")
    first, second = mine.sessions(2, first=time.time() + DAY)
    first.tool("Skill", skill="one-two-three")
    second.read("README.md")
    assert "loaded in 1 of the 2 sessions since" in mine.scan().stdout


def test_forget_leaves_nothing_that_was_mined(mine, cli, repo):
    kept = cli.add("Somebody's own idea")
    for log in mine.sessions():
        break_a_rule(log)
    cli("reject", mine.card("REPEATED_RULE")["suggestion_id"])
    cli("backup")
    assert "--yes" in cli("forget", expect=1).stderr
    assert cli("forget", "--yes", "--json").json == {"cards_deleted": 1}
    assert [it["title"] for it in cli("list", "--status", "all", "--json").json] == [kept["title"]]
    stored = [path for path in (repo.root / ".git/byway").rglob("*") if path.is_file()]
    assert [path for path in stored if b"wrapcheck" in path.read_bytes()] == []


@pytest.fixture
def rtk(tmp_path, monkeypatch):
    """A stand-in that prints what it is given for each subcommand."""
    if os.name == "nt":
        pytest.skip("the stand-in is a script")
    program = tmp_path / "bin" / "rtk"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

    def install(**outputs):
        program.write_text(f"#!{sys.executable}\nimport sys\nprint({outputs!r}[sys.argv[1]])\n")
        program.chmod(0o700)

    return install


def test_rtk_reports_become_cards(mine, rtk):
    missed = {
        "command": "git log",
        "count": 9,
        "rtk_equivalent": "rtk git",
        "estimated_savings_tokens": 900,
    }
    rule = {"wrong": "up --token abc123 --prd", "right": "up --token abc123 --prod", "new_key": 1}
    discover = json.dumps({"sessions_scanned": 2, "supported": [missed]})
    rtk(
        discover=discover,
        learn=json.dumps({"rules": [rule]}),
        session="12345678  Today  10  2  20% @....  1K",
    )
    cards = mine.cards()
    assert {card["metadata"]["kind"] for card in cards} == {"RTK_MISSED", "RTK_CORRECTION"}
    assert "2 of the last 10" in json.dumps(cards) and "abc123" not in json.dumps(cards)
    rtk(
        discover=discover,
        learn="No sessions found.",
        session="12345678  2d ago  10  10  100% @@@@@  1K",
    )
    assert mine.cards() == []


def test_rtks_reports_are_read_with_the_fields_that_byway_ignores(mine, rtk):
    missed = {"command": "git log", "count": 7, "rtk_equivalent": "rtk git", "category": "Git"}
    missed |= {"estimated_savings_tokens": 2310, "estimated_savings_pct": 61.5}
    discover = {"sessions_scanned": 1, "measured_since": None, "supported": [missed]}
    discover |= {"unsupported": [], "agent_status": {"cursor_hook_installed": False}}
    rule = {"wrong": "git log --onelin", "right": "git log --oneline", "base_command": "git log"}
    rtk(
        discover=json.dumps(discover, indent=2),
        learn=json.dumps({"sessions_scanned": 1, "total_corrections": 1, "rules": [rule]}),
        session="Session  Date  Cmds  RTK\n---\n0a1b2c3d  Today  9  3  33% @@...  2K",
    )
    text = json.dumps(mine.cards())
    assert all(part in text for part in ("git log --oneline", "2,310 tokens", "3 of the last 9"))


def test_a_report_that_is_too_late_is_refused(cli, rtk, monkeypatch):
    rtk(discover="{}", learn="{}", session="")
    monkeypatch.setattr("byway.transcripts.rtk._PATIENCE", 0)
    assert "did not finish" in cli("scan", expect=1).stderr
