"""Files the problems in a tool's report, and closes those that a later report no longer has."""

import contextlib
import json
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec

from byway.core import items, jsontext, lifecycle
from byway.core.actors import Actor
from byway.core.blobs import short_hash
from byway.core.drafts import LONGEST_PATH
from byway.core.errors import StoreUnavailable
from byway.core.record import Filed, Suggestion
from byway.core.secrets import redact
from byway.core.text import shorten
from byway.core.vocabulary import STATUSES
from byway.documents.reports.reading import read_reports
from byway.documents.reports.report import Problem, Report, check_count
from byway.inbox.desk import Desk
from byway.inbox.filing import findings, report_keys, submit
from byway.inbox.filing.scope import Scope
from byway.inbox.memory import repeats
from byway.inbox.staleness.checkout import Checkout
from byway.project.files import write_atomic

_PATIENCE = 2.0
_AS_OPEN = {"status": "pending", "created_at": ""}
_CATEGORIES = {"lint": "cleanup", "security": "security", "test": "testing"}
_CONFIDENCE = {"error": 0.9, "warning": 0.65, "info": 0.4}
_RISK = {"error": "high", "warning": "medium", "info": "low"}


class Ingested(NamedTuple):
    """`unfinished` names the tools whose run failed, and so closed nothing."""

    filed: list[Filed]
    resolved: list[Suggestion]
    elsewhere: list[Suggestion]
    unfinished: list[str]


def ingest(
    desk: Desk,
    texts: Sequence[tuple[str, str]],
    source: str | None = None,
    *,
    partial: bool = False,
) -> Ingested:
    """Each text comes with its file's name. Reports of one tool and category count as one run."""
    runs: dict[tuple[str, str], list[Report]] = defaultdict(list)
    for name, text in texts:
        written_at = os.path.getmtime(name) if os.path.isfile(name) else math.inf
        for report in read_reports(text, name, desk.project.root, written_at):
            tool = shorten((source or report.tool).strip().lower() or "report", 100)
            category = "" if source and report.is_plain else shorten(report.category, 200)
            runs[tool, category].append(report)
    check_count(sum(len(report.problems) for each in runs.values() for report in each))
    digest = short_hash(json.dumps([text for _, text in texts]))
    result = Ingested([], [], [], [])
    for (tool, category), reports in runs.items():
        finished = all(report.finished for report in reports)
        if not finished:
            result.unfinished.append(tool)
        with desk.store.impatient(_PATIENCE):
            synced = _sync(desk, tool, category, reports, digest, closes=finished and not partial)
        result.filed.extend(synced.filed)
        result.resolved.extend(synced.resolved)
        result.elsewhere.extend(synced.elsewhere)
    return result


def _sync(
    desk: Desk, tool: str, category: str, reports: list[Report], digest: str, *, closes: bool
) -> findings.Synced:
    source = f"ingest:{tool}"
    # Lines and columns hold only for the files as they were, so fixes are read against them once.
    kept = desk.project.home / "ingested" / f"{short_hash(f'{source}:{category}')}.json"
    last, scope = _last_report(kept), Scope(desk, category)
    try:
        known = [_as_reported(desk, r) for r in desk.store.from_source(source, STATUSES)]
    except StoreUnavailable:
        # The last report's keys are the best guide to which item is which.
        known = [
            cast(Suggestion, {**draft, **_AS_OPEN}) for each in last.values() for draft in each
        ]
    drafts = last.get(digest, [])
    # Without a fix, the same report may well be a new run, on other code at the same lines.
    if not any("edits" in draft["action"] for draft in drafts):
        problems = [problem for report in reports for problem in report.problems]
        drafts = [_draft(tool, each, report_keys.stem_of(source, each)) for each in problems]
        report_keys.complete(drafts, known, scope.name)
    checkout = Checkout(desk.project.root)
    fixed = {r.get("snooze_key") for r in known if _fixed_since(r, digest, checkout)}
    fixed -= {r.get("snooze_key") for r in known if r["status"] in lifecycle.OPEN}
    noted = {"report": digest, "detector": source, "found_in": [scope.name]}
    current = [
        {**draft, "metadata": draft["metadata"] | noted}
        for draft in drafts
        if draft["snooze_key"] not in fixed
    ]

    def covers(record: Suggestion) -> bool:
        # A scanner or a test run that crashes leaves plain text, or nothing.
        is_plain = _noted(record, "kind") == "validation"
        proofs = [report for report in reports if is_plain or not report.is_plain]
        identity, file = _noted(record, "identity"), next(iter(items.files(record)), "")
        return closes and any(report.rules_out(identity, file) for report in proofs)

    try:
        synced = findings.sync(desk, source, current, covers, scope)
    except (StoreUnavailable, OSError):
        if not current:
            raise
        # Filing spools. A spool can only propose, so closing waits for the next report.
        filer = Actor(tool if desk.actor.is_person else desk.actor.name)
        synced = findings.Synced(submit.file(desk.acting_as(filer), current), [], [])
    if drafts and desk.project.home.is_dir():
        with contextlib.suppress(OSError):
            write_atomic(kept, jsontext.dumps({digest: drafts}), 0o600)
    return synced


def _last_report(kept: Path) -> dict[str, list[dict[str, Any]]]:
    """Its drafts, under its digest."""
    try:
        return msgspec.json.decode(kept.read_bytes(), type=dict[str, list[dict[str, Any]]])
    except (OSError, UnicodeError, msgspec.DecodeError):
        return {}


def _fixed_since(record: Suggestion, digest: str, checkout: Checkout) -> bool:
    """Whether the item came from this very report, was completed, and its files have changed."""
    if record["status"] != "completed" or _noted(record, "report") != digest:
        return False
    files = items.as_filed(record)
    return any(checkout.content_id(path) != content for path, content in files.items())


def _noted(record: Suggestion, name: str) -> str:
    """A field that only `ingest` puts in the metadata."""
    return str(record["metadata"].get(name, ""))


def _as_reported(desk: Desk, record: Suggestion) -> Suggestion:
    """A reviewer may have reworded an item before deciding on it."""
    if record["status"] == "pending":
        return record
    *_, first = repeats.versions(desk, record)
    return {**record, "title": first["title"], "description": first["description"]}


def _quoted(text: str, limit: int) -> str:
    """Cut with room to spare first, so that a secret at the limit is still seen whole."""
    return shorten(redact(text[: limit + 10_000]), limit)


def _draft(tool: str, problem: Problem, key: str) -> dict[str, Any]:
    place = f"{problem.file}:{problem.line}" if problem.file and problem.line else problem.file
    where = f" in {shorten(problem.file.rpartition('/')[2], 40)}" if problem.file else ""
    related = [problem.file] if 0 < len(problem.file) <= LONGEST_PATH else []  # it may be a URL
    headline = " ".join(_quoted(problem.title, 1000).split()).rstrip(".")
    # A scanner points at secrets, so its lines are not quoted.
    code = problem.code if problem.kind == "lint" else ""
    evidence = [f"{place}  {code}".strip(), *problem.evidence]
    headline = headline if len(headline) >= 5 else f"Fix: {headline}."
    return {
        "title": shorten(headline, 100 - len(where)) + where,
        "description": shorten(f"Reported by {tool}: {_quoted(problem.message, 1000)}", 1000),
        "type": _CATEGORIES.get(problem.kind, "next-step"),
        "snooze_key": key,
        "context": {"trigger": "error-detected", "related_files": related},
        "action": {"type": "edit-file", **({"edits": problem.edits} if problem.edits else {})},
        "impact": {
            "confidence": _CONFIDENCE[problem.severity],
            "risk_level": _RISK[problem.severity] if problem.kind == "security" else "medium",
        },
        "effort": {"complexity": "trivial" if problem.edits else "moderate"},
        "rationale": {"evidence": [_quoted(text, 4000) for text in evidence if text]},
        "metadata": {
            "agent": tool,
            "kind": problem.kind,
            "severity": problem.severity,
            "identity": shorten(problem.identity, 500) if problem.kind == "test" else "",
            "rule": shorten(problem.rule, 500),
            "code": short_hash(problem.code),
        },
    }
