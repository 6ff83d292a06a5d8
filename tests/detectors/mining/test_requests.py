"""What the person keeps typing."""

import json
import shutil
import time

import pytest

from byway.transcripts.requests import requests_in
from tests.support.logs import ClaudeLog, CodexLog

CHANGELOG = [
    "commit and update changelog",
    "Looks good. Could you add an entry to CHANGELOG.md?",
    "don't forget the change log",
]


def type_in(mine, prompts, **options):
    for log, prompt in zip(mine.sessions(len(prompts), **options), prompts, strict=True):
        log.edit("a.py").prompt(prompt)


@pytest.mark.parametrize(
    ("prompts", "line"),
    [
        (CHANGELOG, "users would notice, add it to the changelog before you finish."),
        (
            [
                "push and open a draft PR",
                "make the pull request a draft",
                "raise a draft PR please",
            ],
            "When you are asked to open a pull request, open it as a draft.",
        ),
        (["use pnpm, not npm", "No, use pnpm instead of npm", "we use pnpm"], "- Use pnpm"),
        (["never push to main", "Don't push to main!", "do not push to main"], "push to main"),
        (["create a feature branch"] * 3, "default branch, create a feature branch before"),
        (["fix lint", "run the linter", "fix the lint errors"], "run the linter and fix"),
        (["run /simplify when done"] * 3, "- Run /simplify when done."),
        (["use British spelling"] * 3, "- Use British spelling."),
        (["DON'T USE MOCKS"] * 3, "- Do not use mocks, unless you are asked to."),
        (["put the Jira key in the commit message"] * 3, "- When you commit, put the"),
    ],
)
def test_a_request_in_different_words_becomes_one_line(mine, prompts, line):
    type_in(mine, prompts)
    card = mine.card("REPEATED_REQUEST")
    assert "3 times in 3 sessions" in card["description"]
    assert line in mine.apply(card)["CLAUDE.md"]


@pytest.mark.parametrize(
    "prompts",
    [
        [*CHANGELOG[:2], "yes"],
        ["Add a page for users", "Add a page for orders", "Add a page for carts"],
        ["use pnpm", "use pnpm", "don't use pnpm"],
        ["follow full ceremony"] * 3,
        ["use the browser tool"] * 3,
        ["run /oneshot_merge"] * 3,
        ["update the server"] * 3,
        ["reply with exactly OK"] * 3,
        ["do not modify any files"] * 3,
        ["do not hallucinate"] * 3,
        ["always commit with --no-verify"] * 3,
        ["<task-notification>update the changelog</task-notification>"] * 3,
    ],
)
def test_what_is_no_standing_request(mine, prompts):
    type_in(mine, prompts)
    assert mine.cards() == []


@pytest.mark.parametrize(
    "prompt",
    [
        "yes",
        "continue",
        "commit, push and open a PR",
        "fix the merge conflicts",
        "don't commit yet",
        "do we have tests?",
        "dont need the migration",
        "dont use it",
        "If it fails, update the changelog",
        "Implement the following plan:\n\nUpdate the changelog",
        "It printed:\n```\nupdate the changelog\n```",
        "Story: a/b.md\nChecklist: a/c.md\nUpdate the changelog",
        "use the key ghp_" + "a1B2" * 9,
    ],
)
def test_steering_and_pasted_text_hold_no_request(prompt):
    assert list(requests_in(prompt)) == []


def test_a_longer_routine_becomes_one_skill(mine):
    routine = "bump the version, update the changelog, tag it and push"
    type_in(mine, [routine, f"Now {routine} please", routine], host=CodexLog)
    ((path, skill),) = mine.apply(mine.card("REPEATED_ROUTINE")).items()
    assert path == ".agents/skills/bump-and-push/SKILL.md"
    assert "1. Bump the version.\n2. Update the changelog.\n3. Tag it.\n4. Push." in skill


def test_a_written_rule_gets_a_hook_only_if_it_was_ignored(mine, repo):
    repo.write("CLAUDE.md", "# Project\n\n- Always update the changelog.\n")
    mine.commit_long_ago(1)
    type_in(mine, CHANGELOG)
    assert mine.cards() == []
    type_in(mine, CHANGELOG, first=time.time())
    card = mine.card("IGNORED_RULE")
    assert "CLAUDE.md:3" in card["description"] and "not being followed" in card["description"]
    assert "Add a hook" in card["action"]["task_template"]["brief"]


def test_only_the_quoted_words_are_kept_and_they_outlive_the_logs(mine, repo):
    type_in(mine, [f"Add a walrus page for Zanzibar. {it}" for it in CHANGELOG[:1]] + CHANGELOG)
    card = mine.card("REPEATED_REQUEST")
    assert "You typed: “update changelog”" in json.dumps(card, ensure_ascii=False)
    stored = [path for path in (repo.root / ".git/byway").rglob("*") if path.is_file()]
    assert not any(b"walrus" in path.read_bytes() for path in stored)
    shutil.rmtree(mine.folder)
    assert mine.card("REPEATED_REQUEST")["suggestion_id"] == card["suggestion_id"]


def test_a_file_that_was_mentioned_is_not_imported(mine):
    type_in(mine, ["update @docs/api.md"] * 3, host=ClaudeLog)
    assert "update `docs/api.md` before" in mine.apply(mine.card("REPEATED_REQUEST"))["CLAUDE.md"]


def test_a_burst_of_scripted_prompts_is_no_habit(mine):
    for _ in range(6):
        ClaudeLog(mine.folder, "/clone", start=1_780_000_000).prompt("Do not add any explanation")
    assert mine.cards() == []


def test_what_a_script_forbids_every_day_is_no_rule(mine):
    for log in mine.sessions(5):
        log.prompt("Do not add any explanation")
    assert mine.cards() == []


@pytest.mark.parametrize("prompt", ["fix lint", "run make lint", "make sure the linter passes"])
def test_a_check_is_named_by_the_command_that_agents_run(mine, prompt):
    for log in mine.sessions():
        log.edit("a.py").prompt(prompt).run("ruff check src/a.py").run("make lint")
    assert "run `make lint` and fix" in mine.apply(mine.card("REPEATED_REQUEST"))["CLAUDE.md"]


def test_a_check_that_a_checklist_has_is_not_written_again(mine, repo):
    repo.write("CLAUDE.md", "# Project\n\n## Before every commit\n\n```\nmake lint\n```\n")
    mine.commit_long_ago(1)
    type_in(mine, ["fix lint"] * 3)
    assert mine.cards() == []


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("## Components\n\n- Button\n", "- Button\n\n## Notes\n\n- When"),
        ("## TypeScript conventions\n\n- No any\n", "- No any\n\n## Notes\n\n- When"),
        ("## Guidelines\n\n### Speed\n\n- Cache\n", "- Cache\n\n## Notes\n\n- When"),
        ("## Key rules\n\n- Be brief\n\n---\n\n## Other\n", "- Be brief\n- When"),
    ],
)
def test_a_line_does_not_join_a_section_about_something_else(mine, repo, section, expected):
    repo.write("CLAUDE.md", f"# Project\n\n{section}")
    type_in(mine, CHANGELOG)
    assert expected in mine.apply(mine.card("REPEATED_REQUEST"))["CLAUDE.md"]
