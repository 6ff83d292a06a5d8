"""Find out from a command's output whether it failed, and key each reason so that repeats match."""

import re

from byway.core.secrets import redact
from byway.transcripts.events import Problem

_KEPT_AT_EACH_END = 6000
_LONGEST_LINE = 400
_LONGEST_SAMPLE = 160
_MOST_PROBLEMS = 12

_COLOUR = re.compile(r"\x1b[\[(][0-9;]*[A-Za-z]")
_MAY_NAME_A_LINE = re.compile(r"[:(]\d(?:(?<=:.)|\d*+,)")
_PLACED = re.compile(r"(?:\[[\w:.-]+\] )?(?P<file>[\w./\\@:-]+\.\w+)[:(]\d+(?:[:,]\d+)?\)?:? (.+)")
# What follows `file:line:column`, as each checker prints it.
_RULE_AFTER_PLACE = [
    re.compile(pattern)
    for pattern in (
        r"(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<text>.+)",  # ruff, flake8
        r"(?P<text>.+) \((?P<rule>[a-z][a-z0-9_-]+|report[A-Z]\w+)\)",  # golangci-lint, pylint
        r"(?:error|warning): (?P<text>.+?) +\[(?P<rule>[a-zA-Z][\w.=-]+|-W[\w=-]+)\]",  # mypy, gcc
        r"(?:- )?(?:error|warning) (?P<rule>[A-Z]{2}\d{4}): (?P<text>.+)",  # tsc, dotnet
        r"[CWE]: (?:\[\w+\] )?(?P<rule>[A-Z]\w+/\w+): (?P<text>.+)",  # rubocop
        r"(?P<rule>lint/\w+/\w+)(?P<text>)\b.*",  # biome
    )
]
_ESLINT = re.compile(r"\s+\d+:\d+ +(?:error|warning) +(?P<text>.+?)  +(?P<rule>[@\w/-]+)")
_FILE_HEADING = re.compile(r"[\w./\\@:-]+\.\w+")
_ARROW = re.compile(r" *--> (\S+?):\d+")
_RULE_BEFORE_ARROW = re.compile(r"(?P<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?P<text>.+)")
_CLIPPY = re.compile(r"rust-clippy/\S+#(\w+)")
# Half-written code gives these in any project; there is nothing to learn from them.
_COMPILE_ERRORS = frozenset(
    "typecheck compile syntax syntax-error name-defined attr-defined F821 E999 TS1005 "
    "TS1128 TS2304 TS2322 TS2339 TS2345 TS2554 CS0103 CS1002".split()
)

_FAILURE = re.compile(
    r"\n(?:FAIL|--- FAIL|ERROR|error[:\[]|fatal:|panic:|npm (?:ERR!|error)|make.{0,5}: \*\*\*"
    r"|Traceback|\w+(?:Error|Exception): |\[[\w:-]+\] ERROR|gh: .*HTTP [45]|[= ]*\d+ failed"
    r"|Tests: +\d+ failed)"
)
# Passing tests print the errors that they provoke.
_ALL_PASSED = re.compile(r"(?<!\d)0 fail|(?:Tests:? +|=+ |\n)\d+ passed(?!.*(?:failed|error))")
_ERROR_LINE = re.compile(
    r"error|exception|fatal|not found|no such|unknown|unrecogni[sz]ed|invalid|denied|refused"
    r"|cannot|can't|could not|couldn't|unable to|missing|no module|not (?:defined|set|installed)"
    r"|does not exist|exclude all|already in use|required|out of date"
    r"|is locked|timed out|not running|unauthori[sz]ed|forbidden|expired|not permitted"
)
_ORDINARY = re.compile(
    r"(?i)assert|expected|task failed|exit (?:code|status)|^(?:-*\s?FAIL|=== |make\b|ok\s|\$ |> |#)"
    r"|syntax ?error|nameerror|indentationerror|could not compile|\d+ errors?\b"
    r"|^npm (?:ERR!|error) (?:code|A complete|Lifecycle|$)|ELIFECYCLE|^(?:File|raise|at) "
    r"|^\[\S+\] (?!ERROR)|exited with|some errors|warn|^\d* *[|│]|^[●✕✗]|^[=_]{3}"
)
_TEST_PREFIX = re.compile(r"^(?:E |(?:FAILED|ERROR) \S+\.py\S* - )")
_EXCEPTION = re.compile(r"[\w.]+(?:Error|Exception): ")
_PARTICULARS = re.compile(
    r"(?<![\w.:/])(?:[A-Z]:)?[~.]*[/\\][^\s'\":]+|\b[0-9a-f]{7,}\b|(?<!HTTP )\b\d+"
)


def diagnose(output: str, failed: bool) -> tuple[bool, list[Problem]]:
    """Whether a command failed, and why. A pipe hides the exit code, so the output counts too."""
    if len(output) > 2 * _KEPT_AT_EACH_END:
        head, tail = output[:_KEPT_AT_EACH_END], output[-_KEPT_AT_EACH_END:]
        output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    if _MAY_NAME_A_LINE.search(output) and (broken := _broken_rules(_lines(output))):
        return True, [it for it in broken if it.key not in _COMPILE_ERRORS][:_MOST_PROBLEMS]
    looks_failed = "command not found" in output or _FAILURE.search("\n" + output)
    if failed or (looks_failed and not _ALL_PASSED.search(output[-600:])):
        return True, _first_error(_lines(output))
    return False, []


def _lines(output: str) -> list[str]:
    return [line.rstrip() for line in output.splitlines() if len(line) < _LONGEST_LINE]


def _broken_rules(lines: list[str]) -> list[Problem]:
    found: dict[tuple[str, str], str] = {}
    file = previous = headline = ""
    for line in lines:
        rule = None
        if ":" not in line[2:]:
            file = line if _FILE_HEADING.fullmatch(line) else file
        elif placed := _PLACED.match(line):
            file = placed["file"]
            rule = next(filter(None, (it.fullmatch(placed[2]) for it in _RULE_AFTER_PLACE)), None)
        elif arrow := _ARROW.match(line):
            file, headline = arrow[1], previous.partition(": ")[2]
            rule = _RULE_BEFORE_ARROW.fullmatch(previous)
        elif "rust-clippy" in line and (lint := _CLIPPY.search(line)):
            found.setdefault((f"clippy::{lint[1]}", file), headline)
        elif line.startswith(" "):
            rule = _ESLINT.fullmatch(line)
        if rule:
            found.setdefault((rule["rule"], file), rule["text"])
        previous = line
    return [Problem(rule, _sample(text), file) for (rule, file), text in found.items() if file]


def _first_error(lines: list[str]) -> list[Problem]:
    if any(line.startswith(("--- FAIL", "test result: ", "error[E")) for line in lines):
        return []  # the rest is the compiler's detail, or whatever the code under test prints
    lines = [_TEST_PREFIX.sub("", line).strip() for line in lines]
    # The source lines and banners of a traceback come before its exception, and mention errors too.
    for line in [*filter(_EXCEPTION.match, lines), *lines]:
        if (
            _ERROR_LINE.search(line.lower())
            and not _ORDINARY.search(line)
            and not _PLACED.match(line)
        ):
            sample = _sample(line)
            return [Problem(_PARTICULARS.sub("…", sample), sample)]
    return []


def _sample(text: str) -> str:
    return redact(text)[:_LONGEST_SAMPLE]
