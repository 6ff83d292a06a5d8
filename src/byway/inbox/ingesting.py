"""Files the problems in a tool's report, and closes those that a later report no longer has."""

import contextlib
import hashlib
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from byway.core import jsontext, lifecycle
from byway.core.errors import InvalidInput
from byway.core.record import Suggestion
from byway.core.secrets import redact
from byway.core.text import shorten
from byway.core.vocabulary import STATUSES
from byway.documents.reports import plain
from byway.documents.reports.reading import read_reports
from byway.documents.reports.report import Problem, Report
from byway.inbox import findings
from byway.inbox.checkout import Checkout
from byway.inbox.desk import Desk
from byway.project.files import write_atomic

MAX_PROBLEMS = 10_000
_CATEGORIES = {"lint": "cleanup", "security": "security", "test": "testing"}
_CONFIDENCE = {"error": 0.9, "warning": 0.65, "info": 0.4}
_RISK = {"error": "high", "warning": "medium", "info": "low"}


def ingest(
    desk: Desk,
    texts: Sequence[tuple[str, str]],
    source: str | None = None,
    *,
    partial: bool = False,
) -> findings.Synced:
    """Each text comes with its name. The reports of one tool count as one run of it."""
    by_source: dict[str, list[Report]] = defaultdict(list)
    for name, text in texts:
        for report in read_reports(text, name, desk.project.root):
            by_source[shorten((source or report.tool).strip().lower() or "report", 100)].append(
                report
            )
    if sum(len(r.problems) for reports in by_source.values() for r in reports) > MAX_PROBLEMS:
        raise InvalidInput(
            f"The report has more than {MAX_PROBLEMS:,} findings, so nothing was filed.",
            "Narrow the tool's rules or paths.",
        )
    digest = _hash(json.dumps([text for _, text in texts]))
    results = [_sync(desk, tool, reports, digest, partial) for tool, reports in by_source.items()]
    return findings.Synced(
        [record for result in results for record in result.filed],
        [record for result in results for record in result.resolved],
    )


def _sync(
    desk: Desk, tool: str, reports: list[Report], digest: str, partial: bool
) -> findings.Synced:
    source = f"ingest:{tool}"
    known = desk.store.from_source(source, STATUSES)
    # Lines and columns hold only for the files as they were, so a report is read against them once.
    kept = desk.project.home / "ingested" / f"{_hash(source)}.json"
    drafts = None
    with contextlib.suppress(OSError, ValueError):
        drafts = json.loads(kept.read_bytes()).get(digest)
    if drafts is None:
        problems = [problem for report in reports for problem in report.problems]
        keys = _keys(source, problems, known)
        drafts = [_draft(tool, problem, key) for problem, key in zip(problems, keys, strict=True)]
    checkout = Checkout(desk.project.root)
    fixed = {r.get("snooze_key") for r in known if _fixed_since(r, digest, checkout)}
    fixed -= {r.get("snooze_key") for r in known if r["status"] in lifecycle.OPEN}
    current = [
        {**draft, "metadata": {**draft["metadata"], "report": digest}}
        for draft in drafts
        if draft["snooze_key"] not in fixed
    ]

    def covers(record: Suggestion) -> bool:
        identity = _extra(record, "identity")
        # A scanner or a test run that crashes leaves plain text, or nothing.
        is_plain = _extra(record, "kind") == "validation"
        proofs = [report for report in reports if is_plain or report.tool != plain.TOOL]
        return not partial and any(report.rules_out(identity) for report in proofs)

    synced = findings.sync(desk, source, current, covers)
    if desk.project.home.is_dir():
        write_atomic(kept, jsontext.dumps({digest: drafts}), 0o600)
    return synced


def _fixed_since(record: Suggestion, digest: str, checkout: Checkout) -> bool:
    """Whether this is the old report again. Of files as they were then, it is still true."""
    if record["status"] != "completed" or _extra(record, "report") != digest:
        return False
    files = record["metadata"].get("anchor", {}).get("files", {})
    return any(checkout.content_id(path) != content for path, content in files.items())


def _extra(record: Suggestion, name: str) -> str:
    return str(record["metadata"].get(name, ""))


def _keys(source: str, problems: list[Problem], known: list[Suggestion]) -> list[str]:
    """Like problems in one file keep their items: by their line's text first, then in order."""
    earlier: dict[str, dict[str, Suggestion]] = defaultdict(dict)
    for record in sorted(known, key=lambda record: record["created_at"]):
        key = record.get("snooze_key", "")
        earlier[key.rpartition("#")[0]][key] = record
    stems = [f"{source}:{_hash(_stable(problem))}" for problem in problems]
    unclaimed = {stem: dict(records) for stem, records in earlier.items()}
    keys = [""] * len(problems)
    for by_code in (True, False):
        for index, (stem, problem) in enumerate(zip(stems, problems, strict=True)):
            for key, record in unclaimed.get(stem, {}).items() if not keys[index] else ():
                same_code = _extra(record, "code") == _hash(problem.code)
                if same_code if by_code else record["status"] in lifecycle.OPEN:
                    keys[index] = key
                    del unclaimed[stem][key]
                    break
    numbers = {stem: itertools.count(len(earlier[stem]) + 1) for stem in stems}
    return [key or f"{stem}#{next(numbers[stem])}" for key, stem in zip(keys, stems, strict=True)]


def _stable(problem: Problem) -> str:
    """A number in a message is usually a count or a place. In a test's name it is a case."""
    return problem.identity if problem.kind == "test" else re.sub(r"\b\d+\b", "0", problem.identity)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def _draft(tool: str, problem: Problem, key: str) -> dict[str, Any]:
    place = f"{problem.file}:{problem.line}" if problem.file and problem.line else problem.file
    where = f" in {shorten(problem.file.rpartition('/')[2], 40)}" if problem.file else ""
    headline = " ".join(redact(problem.title).split()).rstrip(".")
    # A scanner points at secrets, so its lines are not quoted.
    quoted = problem.code if problem.kind == "lint" else ""
    evidence = [f"{place}  {quoted}".strip(), *problem.evidence]
    headline = headline if len(headline) >= 5 else f"Fix: {headline}."
    return {
        "title": shorten(headline, 100 - len(where)) + where,
        "description": shorten(f"Reported by {tool}: {redact(problem.message)}", 1000),
        "type": _CATEGORIES.get(problem.kind, "next-step"),
        "snooze_key": key,
        "context": {"trigger": "error-detected", "related_files": [problem.file] if place else []},
        "action": {"type": "edit-file", **({"edits": problem.edits} if problem.edits else {})},
        "impact": {
            "confidence": _CONFIDENCE[problem.severity],
            "risk_level": _RISK[problem.severity] if problem.kind == "security" else "medium",
        },
        "effort": {"complexity": "trivial" if problem.edits else "moderate"},
        "rationale": {"evidence": [shorten(redact(text), 4000) for text in evidence if text]},
        "metadata": {
            "agent": tool,
            "kind": problem.kind,
            "severity": problem.severity,
            "identity": shorten(problem.identity, 500) if problem.kind == "test" else "",
            "code": _hash(problem.code),
        },
    }
