import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

needs_ruff = pytest.mark.skipif(not find_spec("ruff"), reason="ruff is not installed")
SOURCE = 'import os\nimport re\n\nprint("😀é", f"plain")\n'


def ruff(repo, *flags):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F", *flags]
    return subprocess.run(command, cwd=repo.root, capture_output=True).stdout


def pending(cli):
    return cli("list", "--limit", 0, "--json").json


def sarif(*results, **run):
    return json.dumps({"runs": [{"tool": {"driver": {"name": "Scan"}}, "results": results, **run}]})


def result(line, **fields):
    place = {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": line}}
    message = {"text": f"Unsafe call on line {line}"}
    return {
        "ruleId": "S1",
        "message": message,
        "locations": [{"physicalLocation": place}],
        **fields,
    }


@needs_ruff
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_ruffs_fixes_become_edits_that_give_ruffs_own_result(cli, repo, ending):
    path = repo.write("sub dir/é.py", SOURCE.replace("\n", ending))
    report = ruff(repo, "--output-format", "sarif")
    filed = cli("ingest", "-", "--json", input=report).json
    assert len(filed) == 3
    cli("accept", filed[0]["suggestion_id"])
    cli("ingest", "-", input=report)  # the old report, whose line numbers are now wrong
    cli("accept", *(record["suggestion_id"] for record in pending(cli)))
    applied = path.read_bytes()
    repo.write("sub dir/é.py", SOURCE.replace("\n", ending))
    ruff(repo, "--fix")
    assert applied == path.read_bytes()


@needs_ruff
def test_a_rerun_updates_and_closes(cli, repo):
    repo.write("a.py", SOURCE)
    first = cli("ingest", "-", "--json", input=ruff(repo, "--output-format", "sarif")).json
    repo.write("a.py", "# moved down\n\n" + SOURCE.replace("import os\n", ""))
    cli("ingest", "-", input=ruff(repo, "--output-format", "sarif"))
    assert [cli.show(r["suggestion_id"])["status"] for r in first] == ["resolved", *["pending"] * 2]
    assert len(pending(cli)) == 2


def test_pytests_failures_close_only_when_their_module_ran(cli, repo):
    def run(*paths):
        command = [sys.executable, "-m", "pytest", "--junitxml", "report.xml", *paths]
        subprocess.run(command, cwd=repo.root, capture_output=True)
        cli("ingest", "report.xml")
        return sorted(record["context"]["related_files"][0] for record in pending(cli))

    repo.write("test_a.py", "def test_one():\n    assert 1 == 2\n")
    repo.write("test_b.py", "def test_two():\n    raise OSError\n")
    assert run() == ["test_a.py", "test_b.py"]
    repo.write("test_a.py", "def test_one():\n    assert 2 == 2, 'fixed'\n")
    assert run("test_a.py") == ["test_b.py"]


def test_a_rejection_follows_its_line_among_like_findings(cli, repo):
    repo.write("a.py", "eval(a)\neval(b)\n")
    first, second = cli("ingest", "-", "--json", input=sarif(result(1), result(2))).json
    cli("reject", second["suggestion_id"])
    repo.write("a.py", "eval(b)\n")
    assert cli("ingest", "-", "--json", input=sarif(result(1))).json[0]["outcome"] == "suppressed"
    assert cli.show(first["suggestion_id"])["status"] == "resolved"


def test_a_severe_security_finding_blocks_until_a_finished_run_drops_it(cli):
    severe = result(1, properties={"security-severity": "9.1"})
    silenced = result(2, suppressions=[{"kind": "inSource"}])
    assert len(cli("ingest", "-", "--json", input=sarif(severe, silenced)).json) == 1
    crashed = {"toolExecutionNotifications": [{"level": "error"}]}
    for invocation in ({"executionSuccessful": False}, crashed):
        assert "failed" in cli("ingest", "-", input=sarif(invocations=[invocation])).stderr
    cli("ingest", "-", "--partial", input=sarif())
    cli("gate", expect=1)
    cli("ingest", "-", input=sarif())
    cli("gate")


@pytest.mark.parametrize(
    "text",
    [
        "a.py:3: error: Bad type\na.py:3: note: See the docs\nb.ts(4,1): Oops\nFound 2 errors",
        '{"errors": [{"message": "Bad type", "file": "a.py", "line": 3}, "Manifest is missing"]}',
        "[ERROR] The manifest is missing\n\nThe version is not set\n",
    ],
)
def test_plain_failures(cli, text):
    for _ in range(2):
        cli("ingest", "-", input=text.encode("utf-16"))
    assert len(pending(cli)) == 2
    cli("ingest", "-", input="All checks passed!\n")
    assert pending(cli) == []


@pytest.mark.parametrize(
    "text",
    [
        '{"runs": [{"results": 5}]}',
        '{"runs": [',
        "<testsuite><testcase",
        "<html/>",
        '<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>',
        '{"unrelated": 1}',
        '{"errors": [], "results": [{"issue_text": "Unsafe call"}]}',
        "".join(f"a.py:1: error {n}\n" for n in range(10_001)),
    ],
    ids=range(8),
)
def test_a_bad_report_is_refused_and_closes_nothing(cli, text):
    cli("ingest", "-", input="a.py:1: error: Bad type")
    assert cli("ingest", "-", input=text, expect=2).stderr
    assert len(pending(cli)) == 1


def test_a_finding_that_was_closed_but_not_fixed_comes_back(cli, repo):
    repo.write("a.py", "eval(text)\n")
    report = sarif(result(1, level="error", properties={"tags": ["security"]}))
    name = cli("ingest", "-", "--json", input=report).json[0]["suggestion_id"]
    cli("accept", name)
    cli("done", name)
    cli("ingest", "-", input=report)
    cli("gate", expect=1)
    repo.write("a.py", "eval(text)\nmore = 1\n")
    cli("ingest", "-", input=report)
    cli("gate", expect=1)


@pytest.mark.parametrize("output", ["", "scan: command not found\n"])
def test_a_scanner_that_crashed_closes_nothing(cli, output):
    report = sarif(result(1, level="error", properties={"tags": ["security"]}))
    cli("ingest", "-", "--source", "scan", input=report)
    cli("ingest", "-", "--source", "scan", input=output)
    cli("gate", expect=1)


def test_a_plain_failure_is_one_item_however_its_path_is_written(cli, repo):
    path = repo.write("pkg/a.py", "x = 1\n")
    type(cli)(path.parent)("ingest", "-", input="a.py:1: error: Bad type")
    for spelling in (path, "./pkg/a.py"):
        cli("ingest", "-", input=f"{spelling}:1: error: Bad type")
    found = cli("list", "--status", "all", "--json").json
    assert [record["context"]["related_files"] for record in found] == [["pkg/a.py"]]


def test_an_empty_report_leaves_nothing_behind(cli, repo):
    cli("ingest", "-", input="")
    assert not (repo.root / ".git/byway").exists()
    repo.write(".git/byway/config.toml", "")
    cli("ingest", "-", input=sarif())
    assert not {"ingested", "byway.db"} & set(os.listdir(repo.root / ".git/byway"))


def test_findings_are_spooled_while_the_store_is_unavailable(cli, repo):
    repo.write("a.py", "eval(a)\neval(b)\n")
    first, second = cli("ingest", "-", "--json", input=sarif(result(1), result(2))).json
    cli("reject", second["suggestion_id"])
    repo.write("a.py", "eval(b)\nexec(c)\n")
    report = sarif(result(1), result(2, ruleId="S2", properties={"security-severity": "9"}))
    store = repo.root / ".git/byway/byway.db"
    aside = store.rename(store.with_name("aside"))
    store.mkdir()
    spooled = cli("ingest", "-", "--json", input=report)
    assert [record["outcome"] for record in spooled.json] == ["spooled"] * 2
    assert "spooled" in spooled.stderr
    store.rmdir()
    aside.rename(store)
    cli("gate", expect=1)
    assert cli.show(first["suggestion_id"])["status"] == "pending"  # a spool closes nothing
    again = cli("ingest", "-", "--json", input=report).json
    assert [record["outcome"] for record in again] == ["suppressed", "repeat"]
    assert [record["suggestion_id"] for record in pending(cli)] == [
        spooled.json[1]["suggestion_id"]
    ]


def test_a_rejection_stays_with_its_suite_among_tests_of_one_name(cli):
    def report(cart):
        suite = (
            '<testsuite name="{}"><testcase classname="test" name="adds">{}</testcase></testsuite>'
        )
        cases = suite.format("cart", cart) + suite.format("tax", "<failure/>")
        return f"<testsuites>{cases}</testsuites>"

    cart, tax = cli("ingest", "-", "--json", input=report("<failure/>")).json
    cli("reject", cart["suggestion_id"])
    cli("ingest", "-", input=report(""))
    assert [record["suggestion_id"] for record in pending(cli)] == [tax["suggestion_id"]]


def test_a_finding_at_a_very_long_address_is_filed(cli):
    place = {"artifactLocation": {"uri": "https://example.com/?q=" + "a" * 2000}}
    report = sarif(result(1, locations=[{"physicalLocation": place}]))
    (filed,) = cli("ingest", "-", "--json", input=report).json
    assert filed["rationale"]["evidence"][0].startswith("https://example.com/")


def said(text, rule="S1", secure=True):
    rated = {"properties": {"security-severity": "9"}} if secure else {}
    return result(1, ruleId=rule, message={"text": text}, **rated)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (said("Vulnerable", "CVE-2023-1"), said("Vulnerable", "CVE-2024-2")),
        (said("Bad", f"cwe-79.{'x' * 30}.taint"), said("Bad", f"cwe-89.{'x' * 30}.taint")),
        (said("Port 22 is open"), said("Port 3389 is open")),
        (said("Has CVE-2023-1", secure=False), said("Has CVE-2024-2", secure=False)),
    ],
)
@pytest.mark.parametrize("decision", ["reject", "defer", "accept"])
def test_a_decision_does_not_cover_a_finding_with_other_numbers(cli, repo, old, new, decision):
    repo.write("a.py", "django==4\n")
    first = cli("ingest", "-", "--json", input=sarif(old)).json[0]["suggestion_id"]
    cli(decision, first)
    filed = cli("ingest", "-", "--json", input=sarif(new, old)).json
    assert (filed[0]["outcome"], filed[1]["suggestion_id"]) == ("created", first)


def test_a_rejection_outlasts_a_linters_count_and_a_rewording(cli, repo):
    repo.write("a.py", "def f():\n")
    report = sarif(said("Too complex (12 > 10)", secure=False), said("Port 22 is open", "S2"))
    for record in cli("ingest", "-", "--json", input=report).json:
        cli("modify", record["suggestion_id"], "--title", "In my own words")
        cli("modify", record["suggestion_id"], "--description", "Told in other words.")
        cli("reject", record["suggestion_id"])
    again = cli("ingest", "-", "--json", input=report.replace("12", "13")).json
    assert [record["outcome"] for record in again] == ["suppressed"] * 2


def test_a_report_closes_only_its_own_category(cli):
    def run(name, *results):
        cli("ingest", "-", input=sarif(*results, automationDetails={"id": name}))
        return len(pending(cli))

    assert [run("linux/1", result(1)), run("windows/1"), run("mac/1", result(1))] == [1, 1, 1]
    assert [run("linux/2"), run("mac/2")] == [1, 0]


def junit(*cases):
    each = (f'<testcase classname="t.js" name="{name}">{body}</testcase>' for name, body in cases)
    return f'<testsuite name="t.js">{"".join(each)}</testsuite>'


TIMED_OUT = {"toolExecutionNotifications": [{"message": {"text": "Timeout when running on a.py:"}}]}
MYPY = "a.py:1: error: Bad type  [misc]\nFound 1 error in 1 file (checked 1 source file)\n"
ESLINT = "\na.py\n  1:1  error  Missing semicolon  semi\n"
FAILED = junit(("adds", "<failure/>"))


@pytest.mark.parametrize(
    ("first", "blind", "clean"),
    [
        (sarif(result(1)), sarif(result(1, ruleId="invalid-syntax")), sarif()),
        (sarif(result(1)), sarif(result(1, ruleId="typecheck")), sarif()),
        (sarif(result(1)), sarif(invocations=[TIMED_OUT]), sarif()),
        (FAILED, junit(("t.js", "<failure/>")), junit(("adds", ""))),
        (FAILED, junit(("subtracts", "")), junit(("adds", ""))),
        (junit(("removed", "<failure/>")), junit(("setUp", "<error/>")), junit(("adds", ""))),
        (MYPY, "All checks passed!", "Success: no issues found in 1 source file"),
        ("a.py:1: Bad type", "", "ok"),
        ("a.py:1: Bad type", "The settings cannot be read", "ok"),
        ("The manifest is missing", "sh: 1: validate: not found", "ok"),
        (ESLINT, "ok", '[{"filePath": "a.py", "messages": []}]'),
        (ESLINT, '[{"filePath": "t.js", "messages": []}]', "\nt.js\n  1:1  error  Other  rule\n"),
    ],
    ids=range(12),
)
def test_a_run_that_did_not_look_closes_nothing(cli, repo, first, blind, clean):
    repo.write("a.py", "x = 1\n")
    repo.write("t.js", "test('adds')\ntest('subtracts')\n")
    (filed,) = cli("ingest", "-", "--json", input=first).json
    for report, status in ((blind, "pending"), (clean, "resolved")):
        cli("ingest", "-", input=report)
        assert cli.show(filed["suggestion_id"])["status"] == status


def test_empty_input_says_how_to_report_a_clean_run(cli):
    cli("ingest", "-", "--source", "lint", input=ESLINT)
    advice = cli("ingest", "-", "--source", "lint", input=" \n").stderr
    assert ("echo ok | byway ingest - --source lint" in advice, len(pending(cli))) == (True, 1)
    cli("ingest", "-", "--source", "lint", input="ok\n")
    assert pending(cli) == []


@pytest.mark.parametrize(("tool", "tags"), [("Gitleaks", []), ("Trivy", ["secret", "LOW"])])
def test_a_secret_blocks(cli, tool, tags):
    cli("ingest", "-", input=sarif(result(1, properties={"tags": tags})).replace("Scan", tool))
    cli("gate", expect=1)


@needs_ruff
def test_a_report_older_than_the_file_gives_no_edit(cli, repo):
    repo.write("a.py", "import os\n")
    report = repo.write("r.sarif", ruff(repo, "--output-format", "sarif").decode())
    repo.write("a.py", "keep = 1\nimport os\n")
    os.utime(report, (1, 1))
    assert "edits" not in cli("ingest", "r.sarif", "--json").json[0]["action"]


def test_a_like_finding_on_another_branch_gets_its_own_item(cli, repo):
    for name in ("a", "b"):
        repo.git("checkout", "-qb", name)
        repo.write("a.py", f"eval({name})\n")
        repo.commit()
        assert cli("ingest", "-", "--json", input=sarif(result(1))).json[0]["outcome"] == "created"
