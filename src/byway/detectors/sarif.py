"""A check's report as SARIF 2.1.0, for code-scanning services and editors."""

from typing import Any
from urllib.parse import quote

from byway import __version__
from byway.detectors.check import Report
from byway.detectors.finding import Finding

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def as_sarif(report: Report) -> dict[str, Any]:
    codes = sorted({finding.kind for finding in report.findings})
    rules = [
        {"id": code, "shortDescription": {"text": code.replace("_", " ").capitalize()}}
        for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "byway", "version": __version__, "rules": rules}},
        "results": [_result(finding) for finding in report.findings],
        "properties": {"score": report.score},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> dict[str, Any]:
    # Code scanning rejects a result that has no place, so those point at the root.
    uri = quote(finding.file or ".", errors="surrogateescape")
    place = {
        "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.kind,
        "level": _LEVELS[finding.severity],
        "message": {"text": " ".join([finding.message, *finding.evidence])},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"bywayKey/v1": finding.snooze_key},
    }
