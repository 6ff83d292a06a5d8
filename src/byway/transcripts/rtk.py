"""Read what rtk has worked out from agents' logs of a project."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from byway.core.errors import BywayError
from byway.core.secrets import redact

_PATIENCE = 30
_REMEDY = "Run it yourself to see why, or set mining.rtk to false."
_SESSION_ROW = re.compile(r"^\S{8} +(?:Today|Yesterday|\d+d ago) +(\d+) +(\d+) +\d+%", re.M)

T = TypeVar("T")


class Missed(Struct):
    """A family of commands that rtk would have shortened. The saving is rtk's own estimate."""

    command: str
    count: int
    rtk_equivalent: str = ""
    estimated_savings_tokens: int = 0
    rtk_status: str = "Existing"


class Discovery(Struct):
    sessions_scanned: int = 0
    since_days: int = 30
    supported: list[Missed] = []


class Rule(Struct):
    wrong: str
    right: str
    error_type: str = ""
    occurrences: int = 1


class Lessons(Struct):
    sessions_scanned: int = 0
    rules: list[Rule] = []


class Rtk:
    def __init__(self, program: str, root: Path, environ: Mapping[str, str]) -> None:
        self._program = program
        self._root = root
        self._environ = environ

    def discover(self) -> Discovery:
        found = _decode(self._run("discover", "--format", "json"), Discovery)
        for missed in found.supported:
            missed.command = redact(missed.command)
            missed.rtk_equivalent = redact(missed.rtk_equivalent)
        return found

    def learn(self) -> Lessons:
        lessons = _decode(self._run("learn", "--format", "json"), Lessons)
        for rule in lessons.rules:
            rule.wrong, rule.right = redact(rule.wrong), redact(rule.right)
            rule.error_type = redact(rule.error_type)
        return lessons

    def adoption(self) -> tuple[int, int]:
        """How many commands recent sessions ran, and how many of those went through rtk."""
        rows = _SESSION_ROW.findall(self._run("session"))
        return sum(int(ran) for ran, _ in rows), sum(int(through_rtk) for _, through_rtk in rows)

    def _run(self, *arguments: str) -> str:
        """Empty on an error exit: older versions lack some commands."""
        try:
            done = subprocess.run(
                [self._program, *arguments],
                cwd=self._root,
                env=dict(self._environ),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BywayError(f"`rtk {arguments[0]}` did not finish: {error}.", _REMEDY) from None
        return "" if done.returncode else done.stdout.decode(errors="replace")


def _decode(output: str, shape: type[T]) -> T:
    """With nothing to report, rtk prints a sentence even when asked for JSON."""
    if not output.lstrip().startswith("{"):
        return shape()
    try:
        return msgspec.json.decode(output, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BywayError(
            f"Cannot read rtk's report: {error}.", "Update Byway, or set mining.rtk to false."
        ) from None
