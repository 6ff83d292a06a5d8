"""What the readers make of SARIF, JUnit and plain output."""

import contextlib
import json
from random import Random

import pytest

from byway.core.errors import InvalidInput
from byway.documents.reports.reading import read_reports

RULE = {"id": "R", "defaultConfiguration": {"level": "error"}, "helpUri": None}


@pytest.fixture
def read(tmp_path):
    root = tmp_path.resolve()
    (root / "src/lib").mkdir(parents=True)
    (root / "src/lib/a.py").write_text("x = '😀'; y\nsecond\n", "utf-8")
    (root / "same").write_text("a\n" * 200)
    return lambda text: [p for report in read_reports(text, "r", root) for p in report.problems]


def sarif(result, **run):
    driver = {"name": "T", "rules": [RULE], "globalMessageStrings": {"m": {"text": "{{{0}}}"}}}
    tool = {"driver": driver, "extensions": [{"rules": [{**RULE, "id": "E"}]}]}
    return json.dumps({"runs": [{"tool": tool, "results": [result], **run}]})


def fixing(region, uri="src/lib/a.py"):
    replacement = {"deletedRegion": region, "insertedContent": {"text": "Z"}}
    change = {"artifactLocation": {"uri": uri}, "replacements": [replacement]}
    return {"fixes": [{"artifactChanges": [change]}]}


OVERRIDE = {"descriptor": {"index": 0}, "configuration": {"level": "note"}}


@pytest.mark.parametrize(
    ("result", "run", "title", "severity"),
    [
        ({"ruleIndex": 0, "level": None, "locations": None}, {}, "R: R", "error"),
        ({"ruleId": "R/md5", "message": {"text": "${{ a }}"}}, {}, "R/md5: ${{ a }}", "error"),
        ({"rule": {"index": 0, "toolComponent": {"index": 0}}}, {}, "E: E", "error"),
        ({"ruleId": "R", "level": "high"}, {}, "R: R", "warning"),
        ({"ruleId": "R", "kind": "review"}, {}, "R: R", "info"),
        (
            {"ruleId": "R"},
            {"invocations": [{"ruleConfigurationOverrides": [OVERRIDE]}]},
            "R: R",
            "info",
        ),
        ({"message": {"id": "m", "arguments": ["x"]}}, {}, "{x}", "warning"),
        ({"message": {"text": "From [this input](1)"}}, {}, "From this input", "warning"),
    ],
)
def test_a_results_rule_level_and_message(read, result, run, title, severity):
    (problem,) = read(sarif(result, **run))
    assert (problem.title, problem.severity) == (title, severity)


@pytest.mark.parametrize(
    "place",
    [
        {"uri": "a.py", "uriBaseId": "LIB"},
        {"uri": "file:///C:/build/src/lib/a.py"},
        {"uri": "file:///home/runner/work/app/src/lib/a.py"},
        {"uri": "\\home\\runner\\src\\lib\\a.py"},
        {"uri": "C:\\build\\src\\lib\\a.py"},
        {"uri": "src/lib/%61.py", "uriBaseId": "LOOP"},
    ],
)
def test_a_path_from_another_machine(read, place):
    bases = {
        "LIB": {"uri": "lib/", "uriBaseId": "SRC"},
        "SRC": {"uri": "src/", "uriBaseId": "ROOT"},
        "ROOT": {"uri": "file:///build/"},
        "LOOP": {"uriBaseId": "LOOP"},
    }
    result = {"locations": [{"physicalLocation": {"artifactLocation": place}}]}
    assert read(sarif(result, originalUriBaseIds=bases))[0].file == "src/lib/a.py"


@pytest.mark.parametrize(
    ("region", "kind", "new"),
    [
        ({"startLine": 1, "startColumn": 10}, "unicodeCodePoints", ["x = '😀'; Z\n"]),
        ({"startLine": 1, "startColumn": 11}, "utf16CodeUnits", ["x = '😀'; Z\n"]),
        ({"charOffset": 9, "charLength": 1}, "unicodeCodePoints", ["x = '😀'; Z\n"]),
        ({"charOffset": 10, "charLength": 1}, "utf16CodeUnits", ["x = '😀'; Z\n"]),
        ({"charOffset": 9, "charLength": 1}, "", []),
        ({"startLine": 1, "startColumn": 10}, "", []),
        ({"byteOffset": 12, "byteLength": 1}, "", ["x = '😀'; Z\n"]),
        ({"startLine": 2, "endLine": 3, "endColumn": 1}, "", ["Z"]),
        ({"startLine": 1, "startColumn": 99, "endColumn": 99}, "utf16CodeUnits", []),
        ({"startLine": 9}, "", []),
    ],
)
def test_a_fix_becomes_an_edit_only_where_it_fits(read, region, kind, new):
    (problem,) = read(sarif(fixing(region), columnKind=kind))
    assert [edit["new"] for edit in problem.edits] == new


def test_a_fix_that_no_nearby_text_singles_out_is_left_out(read):
    assert read(sarif(fixing({"startLine": 100}, "same")))[0].edits == []


def test_logs_in_a_row_are_all_read(read):
    assert len(read(sarif({"ruleId": "A"}) + "\n" + sarif({"ruleId": "B"}))) == 2


@pytest.mark.parametrize(
    ("suite", "places"),
    [
        ('name="setup"><error message="No database"/>', [("", 0)]),
        ('><testcase name="a"><failure>&#27;[31m&#x0;</failure></testcase>', [("", 0)]),
        ('><testcase name="a"><flakyFailure/></testcase>', []),
        (">" + '<testcase name="retried"><failure/></testcase>' * 2, [("", 0)]),
        ('><testcase name="a"><failure file="same" line="7"/></testcase>', [("same", 7)]),
        (
            'name="same"><testcase name="F401" line="1"><failure/></testcase>'
            '<testcase name="F401" line="2"><failure/></testcase>',
            [("same", 1), ("same", 2)],
        ),
    ],
)
def test_junit_failures(read, suite, places):
    assert [(p.file, p.line) for p in read(f"<testsuite {suite}</testsuite>")] == places


@pytest.mark.parametrize(
    "text",
    [
        "error[E0425]: cannot find `y`\n --> src/lib/a.py:2:5\n  |\n2 | second\n  | ^\n",
        "<stdin>:1:1: note: read\nsrc/lib/a.py:2: error: bad\n",
        '[{"filename": "src/lib/a.py", "location": {"row": 2}, "message": "bad"}]',
    ],
)
def test_plain_output_with_a_place(read, text):
    assert [(problem.file, problem.line) for problem in read(text)] == [("src/lib/a.py", 2)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("<testsuite>" * 101, "more than 100 levels"),
        ('{"runs": [], "x": ' + "[" * 101 + "]" * 101 + "}", "more than 100 levels"),
        ("[" * 40 + "]" * 40, "more than 32 levels"),
        (json.dumps({"runs": [{"results": [{}] * 10_001}]}), "more than 10,000 findings"),
    ],
    ids=["junit", "sarif", "json", "count"],
)
def test_limits(read, text, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        read(text)


def test_a_report_past_the_size_limit_is_refused(cli, repo):
    with (repo.root / "big.log").open("wb") as file:
        file.truncate(65 << 20)
    assert "64 MB" in cli("ingest", "big.log", expect=2).stderr


def test_sarif_with_any_value_replaced_is_read_or_refused(read):
    def slots(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from slots(value[key])

    random, problems = Random(0), 0
    for _ in range(300):
        log = json.loads(sarif({"ruleIndex": 0, **fixing({"startLine": 1, "endColumn": 2})}))
        holder, key = random.choice(list(slots(log)))
        holder[key] = random.choice([None, -1, 10**30, "", "%00", "\ud800", "file://[", [], {}])
        with contextlib.suppress(InvalidInput):
            problems += len(read(json.dumps(log)))
    assert problems


def test_a_test_nested_in_another_is_read(read):
    inner = '<testcase name="inner"><failure message="no"/></testcase>'
    (problem,) = read(f'<testsuite><testcase name="outer">{inner}</testcase></testsuite>')
    assert problem.identity == "::inner"


def test_a_validators_totals_beside_its_errors_are_passed_over(read):
    (problem,) = read(json.dumps({"errors": ["No licence"], "results": {"passed": 3}}))
    assert problem.message == "No licence"


def test_a_fix_that_could_mean_something_else_is_no_edit(read, tmp_path, monkeypatch):
    def edits(region, text="Z", uri="b.py", times=1, **fields):
        fixes = json.loads(json.dumps(fixing(region, uri)).replace("Z", text))["fixes"]
        return read(sarif({"fixes": fixes * times, **fields}))[0].edits

    for name in ("b.py", "b.ipynb", "src/b.py"):
        (tmp_path / name).write_bytes(b"h = md5(x).hex()\r\nend\r\n")
    call = {"startLine": 1, "startColumn": 5, "endColumn": 11}
    assert edits(call)[0]["new"] == "h = Z.hex()\n"
    assert not edits(call, "h = sha(x).hex()")
    assert not edits(call, uri="b.ipynb")
    assert not edits(call, times=2)
    assert not edits(call, uri="/usr/lib/site-packages/other/b.py")
    offsets = {"charOffset": 18, "charLength": 3}
    assert not edits(offsets, uri="file:///home/runner/app/b.py")
    assert edits(offsets, uri=(tmp_path / "b.py").resolve().as_uri())[0]["new"] == "Z\n"
    region = {"startLine": 1, "snippet": {"text": "other = 1"}}
    place = {"physicalLocation": {"artifactLocation": {"uri": "b.py"}, "region": region}}
    assert not edits(call, locations=[place])
    monkeypatch.chdir(tmp_path / "src")
    assert not edits(call)


ESLINT = """
/ci/app/src/lib/a.py
  1:5  warning  's' is never reassigned. Use 'const' instead  prefer-const
  2:1  error    Parsing error: Unexpected token

✖ 2 problems (1 error, 1 warning)
  0 errors and 1 warning potentially fixable with the `--fix` option.
"""
STYLELINT = """
src\\lib\\a.py
  1:5  \x1b[33m⚠\x1b[39m  's' is never reassigned.     prefer-const
          Use 'const' instead
  2:1  ✖  Parsing error: Unexpected token
"""
NEVER = "'s' is never reassigned. Use 'const' instead"
ESLINT_MESSAGES = [
    {"ruleId": "prefer-const", "severity": 1, "message": f"{NEVER}.", "line": 1},
    {"ruleId": None, "severity": 2, "message": "Parsing error: Unexpected token", "line": 2},
]
ESLINT_JSON = json.dumps([{"filePath": "/ci/src/lib/a.py", "messages": ESLINT_MESSAGES}])


@pytest.mark.parametrize("text", [ESLINT, ESLINT.replace("\n", "\r\n"), STYLELINT, ESLINT_JSON])
def test_findings_grouped_by_file(read, text):
    assert [(p.file, p.line, p.severity, p.title) for p in read(text)] == [
        ("src/lib/a.py", 1, "warning", f"prefer-const: {NEVER}"),
        ("src/lib/a.py", 2, "error", "Parsing error: Unexpected token"),
    ]
