"""What every report comes down to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from byway.core.record import Edit

Severity = Literal["error", "warning", "info"]


@dataclass
class Problem:
    """`identity` stays the same from run to run, though several problems may share one.

    `code` is the text of the offending line, which tells those apart.
    """

    identity: str
    title: str
    message: str
    kind: Literal["lint", "security", "test", "validation"]
    severity: Severity = "error"
    file: str = ""
    line: int = 0
    code: str = ""
    evidence: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


@dataclass
class Report:
    """One tool's run. `rules_out` says if the run shows an earlier identity to be gone."""

    tool: str
    problems: list[Problem]
    rules_out: Callable[[str], bool] = lambda identity: True
