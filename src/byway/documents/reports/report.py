"""What every report comes down to."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from byway.core.errors import InvalidInput
from byway.core.record import Edit

MAX_PROBLEMS = 10_000
Severity = Literal["error", "warning", "info"]
# How tools say that they could not read a file, by rule and by message.
_UNREAD_RULES = (
    *("invalid-syntax", "syntax-error", "io-error", "parse-error", "CssSyntaxError"),
    *("E999", "E902", "E0001", "F0001"),
)
_UNREAD = re.compile(r"(?:E999|E902|E0001|F0001|invalid-syntax|Parsing error|SyntaxError)\b")


@dataclass
class Problem:
    """`identity` stays the same from run to run, though several problems may share one.

    `code` tells those apart: the text of the offending line, or a test's suite.
    """

    identity: str
    title: str
    message: str
    kind: Literal["lint", "security", "test", "validation"]
    severity: Severity = "error"
    file: str = ""
    line: int = 0
    code: str = ""
    rule: str = ""
    evidence: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


@dataclass
class Report:
    """One tool's run. `rules_out` says if it shows an earlier identity, in a file, to be gone.

    Runs of one tool that look at different things have different categories. A plain report
    says nothing of what SARIF or JUnit reported.
    """

    tool: str
    problems: list[Problem]
    rules_out: Callable[[str, str], bool] = lambda identity, file: True
    finished: bool = True
    category: str = ""
    is_plain: bool = False


def parsed_files(problems: list[Problem]) -> Callable[[str], bool]:
    """Tells whether the tool could read a file. If not, its rules never ran there."""
    unread = {p.file for p in problems if p.rule in _UNREAD_RULES or _UNREAD.match(p.message)}
    return lambda file: file not in unread


def check_count(problems: int) -> None:
    """Call it before the slow work of reading each problem's file."""
    if problems > MAX_PROBLEMS:
        raise InvalidInput(
            f"The report has more than {MAX_PROBLEMS:,} findings, so nothing was filed.",
            "Narrow the tool's rules or paths.",
        )
