"""What every report comes down to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from byway.core.errors import InvalidInput
from byway.core.record import Edit

MAX_PROBLEMS = 10_000
Severity = Literal["error", "warning", "info"]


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
    """One tool's run. `rules_out` says if the run shows an earlier identity to be gone."""

    tool: str
    problems: list[Problem]
    rules_out: Callable[[str], bool] = lambda identity: True
    finished: bool = True


def check_count(problems: int) -> None:
    """Call it before the slow work of reading each problem's file."""
    if problems > MAX_PROBLEMS:
        raise InvalidInput(
            f"The report has more than {MAX_PROBLEMS:,} findings, so nothing was filed.",
            "Narrow the tool's rules or paths.",
        )
