"""Habits that a project with few sessions must be told of, and their look-alikes."""

import random

import pytest

from tests.support.logs import ClaudeLog

CHAIN = "npm run gen && npm run lint && npm run deploy"
EVERYDAY = ["npm test", "npm run build", "make docs", "git pull", "git push", "cargo build"]


def one_by_one(log):
    for command in CHAIN.split(" && "):
        log.run(command)


@pytest.fixture
def history(tmp_path):
    def write(lines):
        (tmp_path / "history").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return "--history", tmp_path / "history"

    return write


@pytest.mark.parametrize(("sessions", "cards"), [(4, 0), (5, 1)])
def test_more_sessions_make_up_for_fewer_days(mine, sessions, cards):
    for _ in range(sessions):
        one_by_one(ClaudeLog(mine.folder, "/clone", start=1_780_000_000))
    assert len(mine.cards()) == cards


def test_a_chain_typed_on_one_line_is_found_without_its_neighbours(mine, history):
    card = mine.card("COMMAND_CHAIN", *history(["git pull", CHAIN] * 3))
    assert card["title"] == f"Turn `{CHAIN}` into a skill"


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ("FAILED tests/t{n}.py::test_{n} - db.OperationalError: no such table", "no such table"),
        ("=== ERRORS ===\nImportError while importing\nE   ImportError: no pb2", "Error: no pb2"),
        ("Traceback:\n    except OSError:\nKeyError: 'APP_ENV'", "`KeyError: 'APP_ENV'`"),
        ("src/m{n}.ts(3,1): error TS2307: Cannot find module './made'", "TS2307"),
        ("--- FAIL: TestCase{n}", "`make check`"),
    ],
)
def test_a_remedy_is_found_however_the_error_is_printed(mine, output, named):
    for n, log in enumerate(mine.sessions()):
        log.run("make check", output.format(n=n), failed=True).run("make setup").run("make check")
    card = mine.card("REPEATED_ERROR")
    assert named in card["title"]
    (skill,) = mine.apply(card).values()
    assert "make setup" in skill


@pytest.mark.parametrize(
    ("error", "cards"), [("Error: licence header missing", 1), ("TypeError: bad operand", 0)]
)
def test_one_error_cured_in_different_files(mine, error, cards):
    for n, log in enumerate(mine.sessions()):
        log.run("make", error, failed=True).edit(f"src/m{n}.py").run("make")
    assert len(mine.cards()) == cards


def test_another_try_with_other_words_is_no_remedy(mine):
    for log in mine.sessions():
        log.run("ssh Box 'one two three four'", "", failed=True).run("ssh Box uptime")
        log.run("make up").edit("a.py").run("ssh Box 'five six seven eight'")
        log.run("ssh Box 'one two three four'", "", failed=True).run("ssh Box uptime")
        log.run("ssh Box 'five six seven eight'")
    assert "REPEATED_ERROR" not in [card["metadata"]["kind"] for card in mine.cards()]


def test_a_missing_program_is_found_whatever_it_was_given(mine):
    for n, log in enumerate(mine.sessions()):
        log.run(f"python job{n}.py", "bash: python: command not found", failed=True)
        log.run(f"python3 job{n}.py")
    assert "Use `python3`, not `python`" in mine.apply(mine.card("COMMAND_CORRECTION"))["CLAUDE.md"]


@pytest.mark.parametrize(("sessions", "cards"), [(3, 0), (8, 1)])
def test_two_failures_will_do_for_a_flag_in_steady_use(mine, sessions, cards):
    for n, log in enumerate(mine.sessions(sessions)):
        if n < 2:
            log.run("cargo test", "error: feature missing", failed=True)
        log.run("cargo test --all-features")
    assert len(mine.cards()) == cards


def test_a_file_whose_name_says_it_needs_no_line(mine):
    mine.repo.write("src/billing/retry.py", "LIMIT = 3\n")
    for log in mine.sessions():
        log.search("retry", "src/billing/retry.py").read("src/billing/retry.py")
    assert mine.cards() == []


def test_a_rerun_after_a_remedy_in_history(mine, history):
    flags = history(["git pull", "pytest", "docker compose up -d db", "pytest"] * 5)
    (skill,) = mine.apply(mine.card("REPEATED_ERROR", *flags), *flags).values()
    assert "docker compose up -d db" in skill


def test_commands_that_take_turns_are_a_chain(mine, history):
    mine.card("COMMAND_CHAIN", *history(["make docs", "make site"] * 12))


def test_a_secret_is_never_a_default(mine, history):
    assert mine.cards(*history(["./deploy.sh --password hunter2"] * 9)) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_random_history_gives_nothing(mine, history, seed):
    assert mine.cards(*history(random.Random(seed).choices(EVERYDAY, k=150))) == []


def test_damage_in_one_place_hides_nothing_else(mine, history):
    for log in mine.sessions():
        one_by_one(log.reply(tokens=2**70).read("a.py", offset=2**70))
    flags = history(["cd ~\0\0", *["\0\0make docs && make site"] * 3])
    subjects = {card["title"].split("`")[1] for card in mine.cards(*flags)}
    assert subjects == {CHAIN, "make docs && make site"}


def test_a_line_that_passes_at_the_second_try_holds_no_remedy(mine):
    for log in mine.sessions():
        log.run("make a && make b", "error: timed out", failed=True).run("make a && make b")
    assert "REPEATED_ERROR" not in [card["metadata"]["kind"] for card in mine.cards()]


def test_a_pair_that_chance_explains_is_no_chain(mine, history):
    strays = ["make a", "make c", "make b", "make c", "make b", "make d", "make a", "make d"]
    pairs = [f"make {name}" for other in "cdcdcd" for name in ("a", "b", other)]
    assert mine.cards(*history(pairs + strays)) == []


def test_a_remedy_listed_beside_its_command_is_not_proposed(mine):
    mine.repo.write("CLAUDE.md", "# Commands\n\n    make lint\n    make fix  # auto-fix\n")
    for log in mine.sessions():
        log.run("make lint", "", failed=True).run("make fix").run("make lint")
    assert mine.cards() == []
