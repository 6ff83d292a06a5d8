"""Chains, orderings and flags."""

import json
import shutil
import subprocess

import pytest

from byway.core.clock import DAY
from tests.support.logs import ClaudeLog, CodexLog

SHIP = ("npm run build", "npm test", "git push")


def history(path, entries, gap=DAY):
    lines = (
        f": {int(1.7e9 + day * gap + n)}:0;{command}\n"
        for day, commands in enumerate(entries)
        for n, command in enumerate(commands)
    )
    path.write_text("".join(lines))
    return "--history", path


@pytest.mark.parametrize("host", [ClaudeLog, CodexLog])
def test_a_chain_becomes_a_skill(mine, host):
    for log in mine.sessions(host=host):
        log.edit("a.js").run("npm run build 2>&1 | tail").run("git status").run("npm test").run(
            "git push"
        )
    card = mine.card("COMMAND_CHAIN")
    assert "3 times in 3 sessions" in card["description"]
    folder = ".claude" if host is ClaudeLog else ".agents"
    skill = mine.apply(card)[f"{folder}/skills/build-test-push/SKILL.md"]
    assert skill.startswith("---\nname: build-test-push\n") and " &&\n".join(SHIP) in skill


def test_a_chain_that_an_agent_runs_in_one_call_costs_nothing(mine):
    for log in mine.sessions(6):
        log.run(" && ".join(SHIP)).edit("a.js").run("bd where").run("bd status")
    assert mine.cards() == []


def test_a_step_that_varies_is_not_written_as_a_command(mine, tmp_path):
    lines = [
        [f"make dist && make sign && git commit -m 'Release number {n} now'"] for n in range(5)
    ]
    flags = history(tmp_path / "zsh", lines)
    card = mine.card("COMMAND_CHAIN", *flags)
    (skill,) = mine.apply(card, *flags).values()
    assert "3. Use `git commit`, with the arguments" in skill
    assert "…" not in skill and "alias" not in card["description"]


def test_a_habit_needs_three_sessions_on_three_days(mine):
    same_day = [ClaudeLog(mine.folder, "/clone", start=1.79e9) for _ in range(2)]
    for log in [*same_day, *mine.sessions(1)]:
        log.run(SHIP[0]).run(SHIP[1]).run(SHIP[2])
    assert mine.cards() == []


def test_everyday_work_is_no_chain(mine):
    for number, log in enumerate(mine.sessions(6)):
        log.run("ls && grep -r x . | wc -l").edit(f"{number}.js").run("npm test").run("npm test")
        log.run("git add -A").run("git commit -m fix").run("gh pr create --title x")
    assert mine.cards() == []


@pytest.mark.parametrize(
    ("file", "text", "runner"),
    [
        (
            "package.json",
            json.dumps({"scripts": {"a": "x", "b": "y", "all": "npm run a && npm run b"}}),
            "npm run",
        ),
        (
            "package.json",
            json.dumps({"scripts": {"a": "eslint .", "b": "jest", "all": "eslint . && jest"}}),
            "npm run",
        ),
        ("Makefile", "a:\n\tx\nb:\n\ty\nall: a b\n", "make"),
        ("justfile", "a:\n  x\nb:\n  y\nall:\n  just a\n  just b\n", "just"),
        (
            "mise.toml",
            'tasks.a.run = "x"\ntasks.b.run = "y"\ntasks.all.depends = ["a", "b"]\n',
            "mise run",
        ),
        ("scripts/all.sh", "make a\nmake b\n", "make"),
    ],
)
def test_what_a_task_bundles_is_not_proposed(mine, repo, tmp_path, file, text, runner):
    flags = history(tmp_path / "zsh", [[f"{runner} a && {runner} b"]] * 3)
    mine.card("COMMAND_CHAIN", *flags)
    repo.write(file, text)
    assert mine.cards(*flags) == []


@pytest.mark.parametrize(
    ("file", "text", "runner"),
    [
        (
            "package.json",
            '{\n  "scripts": {\n    "lint": "echo 1",\n    "test": "echo 2"\n  }\n}\n',
            "npm run",
        ),
        ("Makefile", "lint:\n\t@echo 1\ntest:\n\t@echo 2\n", "make"),
        ("GNUmakefile", "lint:\n\t@echo 1\ntest:\n\t@echo 2\n", "make"),
    ],
)
def test_a_documented_chain_gets_only_a_task(mine, repo, file, text, runner):
    repo.write(file, text)
    repo.write("CLAUDE.md", f"Check with `{runner} lint && {runner} test`.\n")
    for log in mine.sessions():
        log.run(f"{runner} lint").run(f"{runner} test")
    changes = mine.apply(mine.card("COMMAND_CHAIN"))
    assert list(changes) == [file]
    if not shutil.which(runner.split()[0]):
        pytest.skip(f"{runner} is not installed")
    repo.write(file, changes[file])
    ran = subprocess.run(
        [*runner.split(), "-s", "check"], cwd=repo.root, capture_output=True, text=True
    )
    assert ran.stdout.split() == ["1", "2"]


@pytest.mark.parametrize("hooks", [".pre-commit-config.yaml", ".lefthook.yml"])
def test_a_checklist_that_is_skipped_is_reported_not_repeated(mine, repo, hooks):
    repo.write("CLAUDE.md", "Before every commit run `ruff check && pytest`.\n")
    mine.commit_long_ago(30)
    for log in mine.sessions():
        log.edit("a.py").run("ruff check && pytest").run("git commit -m a")
        log.edit("a.py").run("git commit -m b").edit("README.md").run("git commit -m c")
    assert "3 of 6 commits" in mine.card("SKIPPED_CHECKS")["title"]
    repo.write(hooks, "repos: []\n")
    assert mine.cards() == []


def test_an_order_becomes_a_pattern_once_breaking_it_has_failed(mine, repo):
    repo.write(".cai/ROUTER.md", "# Router\n")
    for number, log in enumerate(mine.sessions(4)):
        log.run("docker compose up -d").edit(f"{number}.py").run("make migrate")
    assert mine.cards() == []
    for log in mine.sessions(2):
        log.run("make migrate", "Error: connection refused", failed=True)
        log.run("docker compose up -d").run("make migrate")
    changes = mine.apply(mine.card("COMMAND_ORDER"))
    assert "1. Run `docker compose up -d`" in changes[".cai/patterns/up-migrate.md"]
    assert "up-migrate.md" in changes[".cai/patterns/INDEX.md"]


def test_history_gives_a_chain_without_its_secret(mine, tmp_path):
    flags = history(
        tmp_path / "zsh", [["ls", "make dist", "DEPLOY_TOKEN=swordfish ./deploy.sh"]] * 3
    )
    card = mine.card("COMMAND_CHAIN", *flags)
    (skill,) = mine.apply(card, *flags).values()
    assert 'DEPLOY_TOKEN="$DEPLOY_TOKEN" ./deploy.sh' in skill
    assert "swordfish" not in json.dumps(card)


def test_steps_that_are_also_run_apart_need_five_repeats_in_history(mine, tmp_path):
    (path := tmp_path / "bash").write_text("\n".join(SHIP * 4 + SHIP[::-1]) + "\n")
    assert mine.cards("--history", path) == []
    path.write_text("\n".join(SHIP * 5 + SHIP[::-1]) + "\n")
    assert " && ".join(SHIP) in mine.card("COMMAND_CHAIN", "--history", path)["title"]


def test_a_flag_that_one_target_needs(mine):
    for log in mine.sessions():
        log.run("go test ./e2e/...", "build constraints exclude all Go files", failed=True)
        log.run("go test -tags=e2e ./e2e/...").run("go test ./unit/...")
    assert (
        "`go test` on `e2e` needs `-tags=e2e`" in mine.apply(mine.card("NEEDED_FLAG"))["CLAUDE.md"]
    )


def test_an_exported_variable_counts_as_a_flag(mine):
    for log in mine.sessions():
        log.run("go build", "bash: go: command not found", failed=True)
        log.run("export PATH=$PATH:/opt/go/bin && go build")
    assert "needs `PATH=$PATH:/opt/go/bin`" in mine.apply(mine.card("NEEDED_FLAG"))["CLAUDE.md"]


def test_getting_round_a_safeguard_is_never_taught(mine):
    for log in mine.sessions(5):
        log.run("git push", "error: the hook refused", failed=True).run("git push --no-verify")
    assert mine.cards() == []


def test_a_flag_that_is_mostly_not_needed_is_no_default(mine):
    for log in mine.sessions():
        log.run("pytest", "Error: flaky", failed=True).run("pytest --lf").run("pytest")
    assert mine.cards() == []


def test_long_flags_that_are_always_typed(mine, tmp_path):
    runs = [[f"pytest --reuse-db --tb short -k case{n}{day}" for n in range(3)] for day in range(3)]
    flags = history(tmp_path / "zsh", runs)
    changes = mine.apply(mine.card("USUAL_FLAGS", *flags), *flags)
    assert "`pytest --reuse-db --tb short`" in changes["CLAUDE.md"]
