"""Reads validation failures that come as lines of text or as simple JSON."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.documents.reports.report import Problem, Report, Severity

Locate = Callable[[str], str]  # a path as the tool wrote it, to one from the root
TOOL = "validation"
_MOST_LOOSE_LINES = 20
# "app.py:3:1: message", as most tools write it, and "app.ts(3,1): message".
_LOCATED = re.compile(
    r"(?P<file>(?:[A-Za-z]:)?[^:()\n]{0,400}[^\s\d:()]\d{0,3})"
    r"(?::(?P<line>\d{1,9})(?::\d+)?:?|\((?P<row>\d{1,9}),\d+\):)\s+(?P<message>\S.*)"
)
_ALL_WELL = re.compile(
    r"\W*(ok|done|valid|success\b.*|(all|validation) .*(passed|succeeded)|passed"
    r"|(found )?(no|0) (errors?|issues?|problems?|failures?)\b.*)\W*",
    re.IGNORECASE,
)
_LISTS = ("failures", "errors", "issues", "problems", "violations")


def read_lines(text: str, locate: Locate) -> Report:
    """Where some lines name a place, the others are headings and totals."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", text)
    lines = [line.strip() for line in plain.splitlines() if line.strip()]
    if located := [match for match in map(_LOCATED.fullmatch, lines) if match]:
        problems = [
            _problem(match["message"], locate(match["file"]), int(match["line"] or match["row"]))
            for match in located
            if not match["message"].startswith("note:")
        ]
        return Report(TOOL, problems)
    lines = [line for line in lines if not _ALL_WELL.fullmatch(line)]
    if len(lines) <= _MOST_LOOSE_LINES:
        return Report(TOOL, [_problem(line) for line in lines])
    whole = _problem("Validation failed")
    whole.evidence = ["\n".join(lines[-_MOST_LOOSE_LINES:])]
    return Report(TOOL, [whole])


def read_json(values: list[Any], name: str, locate: Locate) -> Report:
    if not values or jsontext.too_deep(values):
        raise InvalidInput(f"{name} is empty or nested too deeply.", "Run the tool again.")
    return Report(TOOL, list(_failures(values, name, locate)))


def _failures(value: Any, name: str, locate: Locate) -> Iterator[Problem]:
    if isinstance(value, str):
        yield _problem(value)
    elif isinstance(value, list):
        for entry in value:
            yield from _failures(entry, name, locate)
    elif not isinstance(value, dict):
        raise _not_a_failure(name)
    elif lists := [value[key] for key in _LISTS if isinstance(value.get(key), list)]:
        yield from _failures(lists, name, locate)
    elif message := _first(value, "message", "error", "description", "title", "reason"):
        rule = _first(value, "rule", "code", "check", "validator", "gate", "field")
        line = _first(value, "line")
        problem = _problem(
            f"{rule}: {message}" if rule else message,
            locate(_first(value, "file", "file_path", "filename", "path")),
            int(line) if line.isdecimal() and len(line) < 10 else 0,
        )
        problem.severity = _severity(_first(value, "severity", "level"))
        yield problem
    else:
        raise _not_a_failure(name)


def _not_a_failure(name: str) -> InvalidInput:
    return InvalidInput(
        f"{name} is JSON, but neither SARIF nor a list of failures.",
        'A failure looks like {"message": "...", "file": "app.py", "line": 3}.',
    )


def _first(entry: dict[str, Any], *keys: str) -> str:
    return next((str(entry[key]) for key in keys if isinstance(entry.get(key), str | int)), "")


def _severity(text: str) -> Severity:
    word = text.lower()
    return "warning" if word.startswith("warn") else "info" if word.startswith("info") else "error"


def _problem(message: str, file: str = "", line: int = 0) -> Problem:
    severity = _severity(message.partition(":")[0])
    return Problem(f"{file}:{message}", message, message, "validation", severity, file, line)
