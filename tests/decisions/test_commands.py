"""`decide`, `decisions` and `kb` from the command line, and the recommendation in the inbox."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from byway.decisions.files.decision_index import MasterIndex
from byway.documents import frontmatter
from byway.project.options.queue import ORCHESTRATORS
from tests.decisions import sample
from tests.decisions.sample import PROBLEM, SLUG

AGENT = {"CLAUDECODE": "1"}


def statuses(cli, *options):
    return {row["slug"]: row["status"] for row in cli("decisions", "list", "--json", *options).json}


def test_one_yaml_worksheet_makes_a_whole_decision(cli, driver, repo):
    assert "constraints:" in cli("decide", PROBLEM).stdout
    sheet = frontmatter.render({"scope": {"choice": "keep"}, **sample.answers()}, "")
    pasted = "```yaml\n" + sheet.strip("-\n").replace(": ", ":\xa0") + "\n```\n"
    file = repo.write("sheet.yaml", pasted.replace("\n", "\r\n").encode("utf-16"))
    need = cli("decide", "answer", "cache-ev", file, "--json").json
    assert need["step"] == "deliberation" and "scope" in need["notes"][1]
    assert cli("decide", "--json").json == [
        {"slug": SLUG, "step": "deliberation", "problem": PROBLEM}
    ]
    unconfirmed = cli("decide", "confirm", SLUG, expect=1)
    assert "What would flip it" in unconfirmed.stdout and need["digest"] in unconfirmed.stderr
    assert statuses(cli) == {SLUG: "draft"}
    assert (
        cli("decide", "confirm", SLUG, "--expect", need["digest"], "--json").json["chosen"] == "LRU"
    )
    assert statuses(cli) == {SLUG: "confirmed", "warming-the-cache": "deferred"}
    assert [item["status"] for item in cli("list", "--status", "all", "--json").json] == [
        "completed"
    ]


def test_a_blank_worksheet_passes_no_gate(cli, driver):
    for step in [*sample.answers(), "deliberation"]:
        driver.reach(step)
        sheet = cli("decide", "next", SLUG, "--worksheet").stdout
        assert (
            f"`{step}` was not taken" in cli("decide", "answer", SLUG, input=sheet, expect=2).stderr
        )


@pytest.mark.parametrize("step", ["constraints", "candidates", "scores", "defence"])
def test_an_earlier_answer_comes_back_as_a_worksheet(cli, driver, step):
    before = driver.reach("deliberation").facts
    sheet = cli("decide", "next", SLUG, "--amend", step, "--worksheet").stdout
    after = cli("decide", "answer", SLUG, "--amend", "--json", input=sheet).json["facts"]
    assert list(after.values()) == list(before.values())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "holds no answers"),
        ("constraints:\n  binding: a: b", "not valid YAML at line 2"),
        ("constraint: {}", "Did you mean constraints?"),
        ("constraints: [1, 2]", "must be a mapping"),
    ],
    ids=range(4),
)
def test_a_bad_worksheet_is_explained(cli, driver, text, complaint):
    driver.reach("constraints")
    assert complaint in cli("decide", "answer", SLUG, input=text, expect=2).stderr


def test_accepting_the_inbox_item_confirms_the_decision(cli, driver):
    driver.reach("deliberation")
    (item,) = cli("list", "--json").json
    assert "LRU: 56 of 60" in item["rationale"]["evidence"][0]
    cli("accept", item["suggestion_id"], "--yes", env=AGENT, expect=1)
    cli("decide", "confirm", SLUG, "--yes", env=AGENT, expect=1)
    assert statuses(cli) == {SLUG: "draft"}
    assert cli("accept", item["suggestion_id"], "--yes", "--json").json["status"] == "completed"
    assert statuses(cli)[SLUG] == "confirmed"


def test_an_orchestrators_accept_confirms_nothing(cli, driver):
    driver.reach("deliberation")
    identifier = cli("list", "--json").json[0]["suggestion_id"]
    cli("--as", "planner", "accept", identifier, env={ORCHESTRATORS.variable: "planner"})
    cli("execute", identifier, "--yes", expect=1)
    assert "planner accepted this one" in cli.show(identifier)["execution"]["output"]
    assert statuses(cli) == {SLUG: "draft"}


def test_the_item_follows_the_recommendation(cli, driver):
    driver.reach("deliberation")
    driver.answer("deliberation", {"kind": "reweight", "words": "Less.", "weights": {"fit": 1}})
    (item,) = cli("list", "--json").json
    assert item["action"]["command"].endswith(driver.case.dossier.digest())
    driver.answer("candidates", sample.answers()["candidates"][:2], amend=True)
    assert cli("list", "--json").json == []


def test_an_override_rejects_the_item(cli, driver):
    driver.reach("deliberation")
    cli("decide", "confirm", SLUG, "--yes", "--override", "A ring buffer", "--reason", "Simpler.")
    (item,) = cli("list", "--status", "rejected", "--json").json
    assert item["user_response"]["notes"] == "Chose A ring buffer: Simpler."


def test_abandoning_asks_first_and_takes_the_item_away(cli, driver):
    driver.reach("deliberation")
    assert "--yes" in cli("decide", "abandon", "cache", expect=1).stderr
    assert cli("decide", "abandon", "cache", "--yes", "--json").json == {"slug": SLUG}
    assert statuses(cli) == {} and cli("list", "--json").json == []


def test_a_revisit_can_start_a_revision_while_the_record_stands(cli, repo):
    sample.write_record(repo, "storage", "accepted")
    assert "--holds or --revise" in cli("decisions", "revisit", "storage").stdout
    need = cli("decisions", "revisit", "storage", "--revise", "--because", "It grew.", "--json")
    assert need.json["step"] == "constraints"
    shown = cli("decisions", "show", "storage", "--json").json
    assert (shown["status"], shown["version"], shown["earlier"]) == ("accepted", 1, [])


def test_closing_needs_no_set_up_and_can_be_repeated(cli, repo):
    problem = 'Use C# | "Go" for *all* <services>?'
    (row,) = cli("decisions", "close", problem, "--reason", "One language.", "--json").json
    assert (row["slug"], row["status"], row["problem"]) == (
        "use-csharp-go-for-all-services",
        "closed",
        problem,
    )
    before = sample.snapshot(repo.root / ".decisions")
    cli("decisions", "close", problem, "--reason", "One language.")
    assert sample.snapshot(repo.root / ".decisions") == before
    assert "Only the user" in cli("decisions", "close", "Anything", env=AGENT, expect=1).stderr
    cli("decisions", "defer", problem, env=AGENT, expect=1)


@pytest.mark.parametrize("problem", ["../../up", "NUL", "缓存策略", "Crème brûlée", "word " * 300])
def test_any_wording_gives_one_folder_inside(cli, repo, problem):
    (row,) = cli("decisions", "defer", problem, "--json").json
    assert (repo.root / ".decisions" / row["slug"] / "adr.md").is_file()
    assert len(row["slug"]) <= 60 and row["slug"] != "nul" and row["problem"] == problem.strip()


@pytest.mark.parametrize("problem", ["", "?!"])
def test_an_unusable_problem_is_refused(cli, repo, problem):
    cli("decisions", "close", problem, expect=2)
    assert not (repo.root / ".decisions").exists()


def test_a_deferral_is_updated_in_place_and_a_confirmed_decision_is_protected(cli, repo):
    sample.write_record(repo, "storage", "accepted")
    cli("decisions", "defer", "Sharding", "--until", "data passes 1 TB", "--reason", "Small.")
    cli("decisions", "defer", "Backups", "--until", "2w", "--depends-on", "sharding")
    cli("decisions", "defer", "sharding", "--until", "data passes 2 TB")
    first, second = cli("decisions", "triage", "--json").json
    assert (first["slug"], first["resume_when"], first["age_days"]) == (
        "sharding",
        "data passes 2 TB",
        0,
    )
    assert second["unresolved"] == ["sharding"] and second["resume_when"] > second["date"]
    assert "1 TB" in repo.read(".decisions/sharding/log.md")
    assert (
        "2 TB" in repo.read(".decisions/CLAUDE.md")
        and "Small." in cli("decisions", "show", "sh").stdout
    )
    assert "decisions revisit storage" in cli("decisions", "close", "storage", expect=1).stderr
    assert statuses(cli, "--status", "confirmed") == {"storage": "accepted"}
    assert len(statuses(cli, "--status", "Accepted,deferred")) == 3
    cli("decisions", "list", "--status", "done", expect=2)
    assert [row["slug"] for row in cli("decisions", "search", "shards", "TB", "--json").json] == [
        "sharding"
    ]
    assert "Did you mean storage" in cli("decisions", "show", "strage", expect=1).stderr


def test_a_revisit_that_holds_changes_one_line(cli, repo):
    text = sample.record("storage", "confirmed", body="## Conditions for Revision\n- Big\n- Slow\n")
    repo.write(".decisions/storage/adr.md", text)
    assert cli("decisions", "revisit", "storage", "--json").json["conditions"] == ["Big", "Slow"]
    holds = ("decisions", "revisit", "storage", "--holds")
    cli(*holds, expect=2)
    cli(*holds, "--because", "A year on.", env=AGENT, expect=1)
    cli(*holds, "--because", "A year on.", "--not-triggered", "1")
    (added,) = set(repo.read(".decisions/storage/adr.md").splitlines()) ^ set(text.splitlines())
    assert added.startswith("last_reviewed: ")
    log = repo.read(".decisions/storage/log.md")
    assert "**Condition 1, not triggered:** Big\n**Condition 2, unknown:** Slow" in log


def test_check_reports_and_rebuild_repairs_the_indexes(cli, driver, repo):
    cli("decisions", "defer", "Gone")
    cli("decisions", "defer", "Moved on")
    for file in (repo.root / ".decisions/gone").iterdir():
        file.unlink()
    links = "[a](../../.kb/no.md) [b](../../.kb/systems/caching/lru.md#nope)"
    sample.write_record(repo, "moved-on", "confirmed", body=links)
    repo.write(sample.source("ARC"), sample.entry("ARC"))
    codes = [
        issue["code"] for issue in cli("decisions", "check", "--json", expect=1).json["issues"]
    ]
    assert sorted(codes) == [
        *("BROKEN_ANCHOR", "BROKEN_LINK", "INDEX_MISSING_ROW", "INDEX_MISSING_ROW"),
        *("INDEX_STALE", "INDEX_WRONG_ROW", "INDEX_WRONG_ROW"),
    ]
    left = cli("decisions", "check", "--rebuild", "--json", expect=1).json["issues"]
    assert [issue["code"] for issue in left] == ["BROKEN_LINK", "BROKEN_ANCHOR"]
    assert "| Gone | gone |" in repo.read(".decisions/history.md")


def test_kb_add_keeps_three_indexes_and_archives_the_eleventh_row(cli, repo):
    for number in range(11):
        cli("kb", "add", f"Systems/caching/Policy {number}", input=sample.entry(f"P{number}"))
    assert "| systems | [systems/](systems/CLAUDE.md) | 1 | 11 |" in repo.read(".kb/CLAUDE.md")
    assert "| 11 |" in repo.read(".kb/systems/CLAUDE.md")
    assert "policy-0" in repo.read(".kb/_archive.md") and "policy-0" not in repo.read(
        ".kb/CLAUDE.md"
    )
    assert cli("kb", "search", "p7", "--json").json[0]["path"] == ".kb/systems/caching/policy-7.md"
    again = ("kb", "add", "systems/caching/policy-7")
    assert "--replace" in cli(*again, input=sample.entry("New"), expect=1).stderr
    cli(*again, "--replace", input=sample.entry("New"))
    assert repo.read(".kb/systems/caching/CLAUDE.md").count("[policy-7.md]") == 1
    assert "no sections" in cli("kb", "add", "a/b/c", input="Just text.", expect=2).stderr
    cli("kb", "add", "../../c", input=sample.entry("Out"), expect=2)


def test_another_tools_kb_index_is_left_alone(cli, repo):
    repo.write(".kb/CLAUDE.md", "# Wiki schema\n")
    cli("decide", PROBLEM)
    assert "another tool" in cli("kb", "add", "a/b/c", input=sample.entry("C")).stderr
    assert repo.read(".kb/CLAUDE.md") == "# Wiki schema\n"


@pytest.mark.slow
def test_writers_at_the_same_time_lose_no_row(cli, repo):
    def close(number):
        with cli.start("decisions", "close", f"Topic {number}", "--json") as process:
            return json.loads(process.stdout.read())[0]["slug"]

    with ThreadPoolExecutor(4) as pool:
        slugs = set(pool.map(close, range(4)))
    assert {row.slug for row in MasterIndex(repo.root).rows()} == slugs and len(slugs) == 4


def test_a_decision_that_has_only_begun_is_listed_with_its_problem_and_date(cli):
    cli("decide", "Which café queue?")
    closed, begun = cli("decisions", "close", "Fax support", "--json").json
    assert (begun["problem"], begun["date"]) == ("Which café queue?", closed["date"])
