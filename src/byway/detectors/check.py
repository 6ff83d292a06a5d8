"""`byway check`: the drift detectors' findings and a score. It writes nothing."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from byway import __version__
from byway.core.items import DRIFT_PREFIX
from byway.detectors import registry
from byway.detectors.engine import run_detectors
from byway.detectors.finding import Finding, Severity
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.project.project import Project

_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


@dataclass
class Report:
    findings: list[Finding]
    files: list[str]
    is_shallow: bool

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def score(self) -> int:
        return max(0, 100 - 10 * self.count("error") - min(30, 2 * self.count("warning")))

    def as_json(self) -> dict[str, Any]:
        return {
            "score": self.score,
            "issues": [_issue(finding) for finding in self.findings],
            "files": self.files,
        }


def check(project: Project) -> Report:
    seen = Observations(project)
    names = [name for name in registry.names() if name.startswith(DRIFT_PREFIX)]
    run = run_detectors(seen, names)
    findings = [finding for found in run.findings.values() for finding in found]
    findings += [
        Finding(
            kind="CHECKER_ERROR",
            subject=name,
            severity="warning",
            message=f"The detector {name} failed, so its findings are missing: {problem}",
        )
        for name, problem in run.failures.items()
    ]
    findings.sort(key=lambda f: ((f.file or "").count("/"), f.file or "", f.line or 0))
    files = [file.path for file in seen.checked_files]
    return Report(findings, files, bool(files) and seen.load(GitHistory).is_shallow)


def _issue(finding: Finding) -> dict[str, Any]:
    issue = {
        "code": finding.kind,
        "severity": finding.severity,
        "file": finding.file,
        "line": finding.line,
        "message": finding.message,
        "subject": finding.subject,
        "evidence": list(finding.evidence),
    }
    return issue | {"action": finding.action} if finding.action else issue


def as_sarif(report: Report) -> dict[str, Any]:
    """SARIF 2.1.0, for code-scanning services and editors."""
    codes = sorted({finding.kind for finding in report.findings})
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("_", " ").capitalize()}}
        for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "byway", "version": __version__, "rules": rules}},
        "results": [_sarif_result(finding) for finding in report.findings],
        "properties": {"score": report.score},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> dict[str, Any]:
    # Code scanning rejects a result that has no place, so those point at the root.
    uri = quote(finding.file or ".", errors="surrogateescape")
    place = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.kind,
        "level": _SARIF_LEVELS[finding.severity],
        "message": {"text": " ".join([finding.message, *finding.evidence])},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"bywayKey/v1": finding.snooze_key},
    }
