"""What the person keeps typing."""

import json
import shutil
import time

import pytest

from byway.core.clock import DAY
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
        (["never push to main", "Don't push to main!", "do not push to main"], "push to main"),
        (["create a feature branch"] * 3, "default branch, create a feature branch before"),
        (["fix lint", "run the linter", "fix the lint errors"], "run the linter and fix"),
        (["always run the tests before committing"] * 3, "a change, run the tests and fix"),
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
        ["keep the GPUs busy (our VM has one, recall from memory)"] * 3,
        ["use the TaskList tool to plan tasks"] * 3,
        ["use exa mcp to find"] * 3,
        ["use a separate worktree"] * 3,
        ["use opus instead of sonnet"] * 3,
        ["update @specs/continuous-scroll.md"] * 3,
        ["remove old snapshots"] * 3,
        ["regenerate the API keys"] * 3,
        ["don't let the GPUs idle"] * 3,
        ["add the secrets to the commit"] * 3,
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


@pytest.mark.parametrize(
    "prompt",
    [
        "always delete the old snapshots",
        "run /deploy when done",
        "never leave the GPUs idle",
        "never commit fixes without pushing",
    ],
)
def test_a_standing_order_is_left_for_the_person_to_word(mine, repo, cli, prompt):
    type_in(mine, [prompt] * 3)
    card = mine.card("REPEATED_REQUEST")
    assert prompt in card["title"] and card["action"] == {"type": "manual"}
    cli("accept", card["suggestion_id"], "--yes")
    assert repo.read("CLAUDE.md") == "# Project\n" and mine.cards() == []


def test_one_program_is_preferred_to_another(mine):
    prompts = ["use pnpm, not npm", "No, use pnpm instead of npm", "we use pnpm"]
    for log, prompt in zip(mine.sessions(), prompts, strict=True):
        log.edit("a.py").prompt(prompt).run("pnpm install")
    assert (
        "you would run `npm`, use `pnpm` instead." in mine.card("REPEATED_REQUEST")["description"]
    )


@pytest.mark.parametrize("command", ["make test deploy", "git push origin test", "./ship test"])
def test_a_command_that_does_more_than_check_is_never_prescribed(mine, command):
    for log in mine.sessions():
        log.edit("a.py").prompt(f"run {command}").prompt("run the tests").run(command)
    assert "run the tests and fix" in mine.card("REPEATED_REQUEST")["description"]


def test_a_heading_and_a_stray_word_are_no_steps(mine):
    routine = "Add to TaskList:\\\n- run simplify skill\\\n- run review-loop\\\n- commit"
    type_in(mine, [routine, f"{routine}\n\nstart", f"{routine}\n\nwait"])
    action = mine.card("REPEATED_ROUTINE")["action"]
    assert action["file_path"] == ".claude/skills/simplify-review-commit/SKILL.md"
    assert action["content"].endswith("\n1. Run simplify skill.\n2. Run review-loop.\n3. Commit.\n")


def test_a_longer_routine_becomes_one_skill(mine):
    routine = "bump the version, update the changelog, tag it and push"
    type_in(mine, [routine, f"Now {routine} please", routine], host=CodexLog)
    ((path, skill),) = mine.apply(mine.card("REPEATED_ROUTINE")).items()
    assert path == ".agents/skills/bump-changelog-tag-push/SKILL.md"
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
    type_in(mine, ["update @docs/api.md"] * 2, first=time.time() - 40 * DAY)
    type_in(mine, ["update @docs/api.md"], first=time.time() - 10 * DAY)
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
    ("above", "below"),
    [
        ("# Project\n\n", "\n## Key conventions\n\n- Packages go to npm\n"),
        ("# Project\n\nA shop.\n\n", "\n## Guidelines\n\n### Speed\n\n- Cache\n"),
        ("# Project\n\n## Key rules\n\n- Be brief\n", "\n---\n\n## Other\n"),
        ("---\nname: shop\n---\n\n", "\n## Components\n\n## Other\n"),
        ("Hello.\n\n", "\n<!-- BEGIN tool -->\n# Tool\n\n## Use\n<!-- END tool -->\n"),
        ("", "\n## Components\n\n## Other\n"),
    ],
)
def test_a_line_does_not_join_a_section_about_something_else(mine, repo, above, below):
    repo.write("CLAUDE.md", f"{above.rstrip()}\n{below}".lstrip())
    type_in(mine, ["open a draft PR"] * 3)
    line = "- When you are asked to open a pull request, open it as a draft.\n"
    assert mine.apply(mine.card("REPEATED_REQUEST"))["CLAUDE.md"] == above + line + below


def test_two_cards_are_accepted_with_no_scan_between(mine, repo, cli):
    repo.write("CLAUDE.md", "# Project\n\n## Components\n\n- Button\n")
    repo.commit()
    type_in(mine, ["update the changelog and open a draft PR"] * 3)
    for card in mine.cards():
        cli("accept", card["suggestion_id"], "--yes")
    opening, section = repo.read("CLAUDE.md").split("\n## ")
    assert opening.count("\n- When") == 2 and section == "Components\n\n- Button\n"
