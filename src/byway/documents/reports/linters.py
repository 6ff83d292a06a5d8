"""Reads what ESLint and stylelint write by default, and as JSON: findings grouped by file."""

import re
from typing import Any

import msgspec

from byway.documents.reports.report import Problem, Report, Severity, check_count, parsed_files
from byway.documents.reports.sources import Sources

# "  3:7  error  Message  rule". A finding on the whole file has no place.
_ROW = re.compile(
    r"\s+(?:(?P<line>\d{1,9}):\d+\s+)?(?P<mark>error|warning|[✖×⚠‼ℹi])\s\s+(?P<rest>\S.*)"
)
_RULE = re.compile(r"\s\s([@\w][\w/@.-]*)$")
_ERRORS = ("error", "✖", "×", 2)


class _Message(msgspec.Struct, rename="camel"):
    severity: int | str = 2
    line: int | None = None
    message: str = ""
    text: str = ""
    rule_id: str | None = None
    rule: str | None = None


class _File(msgspec.Struct, rename="camel"):
    file_path: str = ""
    messages: list[_Message] | None = None
    source: str = ""  # to stylelint the path, and to ESLint the text
    warnings: list[_Message] | None = None


def read_lines(text: str, sources: Sources) -> Report | None:
    """None if the text is in another form."""
    rows: list[tuple[str, re.Match[str], list[str]]] = []
    heading, column = "", 0
    for line in map(str.rstrip, text.splitlines()):
        row = _ROW.fullmatch(line)
        if row and heading and (row["line"] or row["mark"] in "✖⚠"):
            rows.append((heading, row, []))
            column = row.start("rest")
        elif not line[:1].isspace():
            heading, column = line, 0
        elif column and line[:column].isspace():  # stylelint wraps a long message
            rows[-1][2].append(line.strip())
    if not rows:
        return None
    check_count(len(rows))
    problems = []
    for path, row, wrapped in rows:
        rule = _RULE.search(row["rest"])
        message = " ".join([row["rest"][: rule.start() if rule else None].strip(), *wrapped])
        found = _Message(row["mark"], int(row["line"] or 0), message, rule=rule and rule[1])
        problems.append(_problem(found, path, sources))
    tool = "eslint" if rows[0][1]["mark"] in ("error", "warning") else "stylelint"
    parsed = parsed_files(problems)
    return Report(tool, problems, lambda identity, file: parsed(file), is_plain=True)


def read_json(value: Any, sources: Sources) -> Report | None:
    """None if the value is in another form. It lists every file that was checked."""
    try:
        files = msgspec.convert(value, list[_File])
    except msgspec.ValidationError:
        return None
    if files and all(file.file_path and file.messages is not None for file in files):
        tool, found = "eslint", [(file.file_path, file.messages or []) for file in files]
    elif files and all(file.source and file.warnings is not None for file in files):
        tool, found = "stylelint", [(file.source, file.warnings or []) for file in files]
    else:
        return None
    check_count(sum(len(messages) for _, messages in found))
    problems = [_problem(each, path, sources) for path, messages in found for each in messages]
    listed, parsed = {sources.relative(path) for path, _ in found}, parsed_files(problems)

    def rules_out(identity: str, file: str) -> bool:
        return parsed(file) and (file in listed or not sources.has(file))

    return Report(tool, problems, rules_out, is_plain=True)


def _problem(found: _Message, path: str, sources: Sources) -> Problem:
    rule, file, line = found.rule_id or found.rule or "", sources.relative(path), found.line or 0
    # As the default output has it, so that a finding is the same in both forms.
    message = " ".join((found.message or found.text).removesuffix(f" ({rule})").split()).rstrip(".")
    severity: Severity = "error" if found.severity in _ERRORS else "warning"
    title = f"{rule}: {message}" if rule else message
    identity, code = f"{rule}:{file}:{message}", sources.code(file, line)
    return Problem(identity, title, message, "validation", severity, file, line, code, rule)
