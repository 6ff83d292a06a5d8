"""Runs Byway and its peers on a repository, and reads their reports into one shape."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import SCRIPTS

# The peers also judge style, length and secrets. Only their claims of drift are compared.
_CTXLINT_CHECKS = ("paths", "commands", "contradictions", "frontmatter")
_AGNIX_RULES = ("REF-", "CC-MEM-001", "CC-MEM-004", "XP-004")


class Report(NamedTuple):
    """One error or warning."""

    file: str
    line: int | None
    severity: str
    message: str


def byway_command() -> list[str | Path]:
    return [SCRIPTS / "byway", "check", "--json"]


def ctxlint_command(program: Path) -> list[str | Path]:
    return [program, ".", "--format", "json"]


def context_files(root: Path) -> list[str]:
    return _json(byway_command(), root)["files"]


def byway(root: Path) -> list[Report]:
    issues = _json(byway_command(), root)["issues"]
    return _faults(Report(i["file"], i["line"], i["severity"], i["message"]) for i in issues)


def ctxlint(program: Path, root: Path) -> list[Report]:
    command = [*ctxlint_command(program), "--checks", ",".join(_CTXLINT_CHECKS)]
    return _faults(
        Report(file["path"], issue.get("line"), issue["severity"], issue["message"])
        for file in _json(command, root).get("files", [])
        for issue in file["issues"]
    )


def agnix(program: Path, root: Path) -> list[Report]:
    files = context_files(root)
    found = _json([program, "--format", "json", *files], root) if files else {}
    return _faults(
        Report(issue["file"], issue["line"], issue["level"], issue["message"])
        for issue in found.get("diagnostics", [])
        if issue["rule"].startswith(_AGNIX_RULES)
    )


def git(root: Path, *arguments: str | Path, stdin: bytes | None = None) -> str:
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    command = ["git", *identity, "-c", "core.quotepath=off", *arguments]
    done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def _faults(reports) -> list[Report]:
    return [report for report in reports if report.severity in ("error", "warning")]


def _json(command: list[str | Path], root: Path) -> dict:
    done = subprocess.run(command, cwd=root, capture_output=True, timeout=600)
    return json.loads(done.stdout)
