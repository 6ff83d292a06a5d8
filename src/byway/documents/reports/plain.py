"""Reads validation failures that come as lines of text or as simple JSON."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.documents.reports.report import (
    MAX_PROBLEMS,
    Problem,
    Report,
    Severity,
    check_count,
    parsed_files,
)
from byway.documents.reports.sources import Sources

TOOL = "validation"
_MOST_LOOSE_LINES = 20
# "app.py:3:1: message", as most tools write it, and "app.ts(3,1): message".
_LOCATED = re.compile(
    r"(?P<file>(?:[A-Za-z]:)?[^:()\n]{0,400}[^\s\d:()]\d{0,3})"
    r"(?::(?P<line>\d{1,9})(?::\d+)?:?|\((?P<row>\d{1,9}),\d+\):)\s+(?P<message>\S.*)"
)
# rustc, clippy and ruff give the place on the line below the message.
_POINTED_AT = re.compile(r"(?m)^(\S.*)\n *--> (.+:\d+:\d+)$")
_ALL_WELL = re.compile(
    r"\W*(ok|done|valid|success\b.*|(all|validation) .*(passed|succeeded)|passed"
    r"|(found )?(no|0) (errors?|issues?|problems?|failures?)\b.*)\W*",
    re.IGNORECASE,
)
_CRASH = re.compile(
    r"(?m)^Traceback \(most recent|: (?:command )?not found$|is not recognized as|: No module named"
    r"|^Segmentation fault|^Killed$|^Oops! Something went wrong|^ruff failed$"
    r"|errors prevented further checking"
)
# Tools that show who they are, whether or not they find anything.
_SIGNATURES = {
    "mypy": r"(?m)^Found \d+ errors? in \d+ files? \(|^Success: no issues found in \d+ source",
    "ruff": r"(?m)^Found \d+ errors?(?: \(\d+ fixed.*)?\.$|^All checks passed!$",
}
_LISTS = ("failures", "errors", "issues", "problems", "violations")


def read_lines(text: str, sources: Sources) -> list[Report]:
    """Where some lines name a place, the others are headings and totals."""
    lines = [line.strip() for line in _POINTED_AT.sub(r"\2: \1", text).splitlines() if line.strip()]
    whole, problems = "\n".join(lines), _problems(lines, sources)
    category = next((tool for tool, sign in _SIGNATURES.items() if re.search(sign, whole)), "")
    parsed = parsed_files(problems)
    # Text that names no place and does not say that all is well may be any kind of failure.
    saw_files = not problems or any(problem.file for problem in problems)

    def rules_out(identity: str, file: str) -> bool:
        return not file or (saw_files and parsed(file))

    finished = bool(lines) and not _CRASH.search(whole)
    # Any validator might say "All checks passed!".
    categories = [category, ""] if whole == "All checks passed!" else [category]
    return [Report(TOOL, problems, rules_out, finished, each, is_plain=True) for each in categories]


def _problems(lines: list[str], sources: Sources) -> list[Problem]:
    if located := [match for match in map(_LOCATED.fullmatch, lines) if match]:
        located = [match for match in located if not match["message"].startswith("note:")]
        check_count(len(located))
        problems = [
            _problem(at["message"], sources.relative(at["file"]), int(at["line"] or at["row"]))
            for at in located
        ]
        return [_with_code(problem, sources) for problem in problems]
    lines = [line for line in lines if not _ALL_WELL.fullmatch(line)]
    if len(lines) <= _MOST_LOOSE_LINES:
        return [_problem(line) for line in lines]
    whole = _problem("Validation failed")
    whole.evidence = ["\n".join(lines[-_MOST_LOOSE_LINES:])]
    return [whole]


def _with_code(problem: Problem, sources: Sources) -> Problem:
    problem.code = sources.code(problem.file, problem.line)
    return problem


def read_json(values: list[Any], name: str, sources: Sources) -> Report:
    jsontext.require_shallow(values, name)
    problems = list(islice(_failures(values, name, sources), MAX_PROBLEMS + 1))
    check_count(len(problems))
    problems, parsed = [_with_code(each, sources) for each in problems], parsed_files(problems)
    return Report(TOOL, problems, lambda identity, file: parsed(file), is_plain=True)


def _failures(value: Any, name: str, sources: Sources) -> Iterator[Problem]:
    if isinstance(value, str):
        yield _problem(value)
    elif isinstance(value, list):
        for entry in value:
            yield from _failures(entry, name, sources)
    elif not isinstance(value, dict):
        raise _not_a_failure(name)
    elif lists := [value[key] for key in _LISTS if isinstance(value.get(key), list)]:
        results = value.get("results")
        if "errors" in value and len(lists) == 1 and results and isinstance(results, list):
            raise _not_a_failure(name)  # a scanner's own format, where `errors` are its crashes
        yield from _failures(lists, name, sources)
    elif message := _first(value, "message", "error", "description", "title", "reason"):
        rule = _first(value, "rule", "code", "check", "validator", "gate", "field")
        place = value["location"] if isinstance(value.get("location"), dict) else value
        line = _first(place, "line", "row").removesuffix(".0")
        problem = _problem(
            f"{rule}: {message}" if rule else message,
            sources.relative(_first(value, "file", "file_path", "filename", "path")),
            int(line) if line.isdecimal() and len(line) < 10 else 0,
        )
        problem.severity = _severity(_first(value, "severity", "level"))
        yield problem
    else:
        raise _not_a_failure(name)


def _not_a_failure(name: str) -> InvalidInput:
    return InvalidInput(
        f"{name} is JSON, but neither SARIF nor a list of failures.",
        'A failure looks like {"message": "...", "file": "app.py", "line": 3}. '
        "Most linters and scanners can write SARIF.",
    )


def _first(entry: dict[str, Any], *keys: str) -> str:
    return next(
        (str(entry[key]) for key in keys if isinstance(entry.get(key), str | int | float)), ""
    )


def _severity(text: str) -> Severity:
    word = text.lower()
    return "warning" if word.startswith("warn") else "info" if word.startswith("info") else "error"


def _problem(message: str, file: str = "", line: int = 0) -> Problem:
    severity = _severity(message.partition(":")[0])
    return Problem(f"{file}:{message}", message, message, "validation", severity, file, line)
