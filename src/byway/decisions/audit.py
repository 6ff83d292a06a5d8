"""Verifies the arithmetic, links and indexes of `.decisions/` and `.kb/`, and rebuilds indexes."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from byway.decisions.evidence import anchors
from byway.decisions.files import knowledge_index, problem_index
from byway.decisions.files.decision_index import (
    INDEX,
    LINE_BUDGET,
    RECENT_ROWS,
    Listed,
    MasterIndex,
)
from byway.decisions.files.evaluations import Evaluation
from byway.decisions.files.folder import DecisionFolder, entry_for
from byway.decisions.files.knowledge import read_categories, researched_on, unread_indexes
from byway.documents import frontmatter, markdown
from byway.documents.decision_files import DOSSIER_FILE, FOLDER
from byway.documents.decision_records import UNREADABLE, Decision, read_decisions
from byway.documents.decision_status import UNKNOWN, standing_of
from byway.documents.tree import NOT_UNICODE, FileTree, join
from byway.inbox.desk import Desk

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Issue:
    code: str
    severity: Severity
    file: str
    line: int | None
    message: str


@dataclass(frozen=True)
class Report:
    """`sums` is how many products and totals were recomputed."""

    records: int
    sums: int
    issues: list[Issue]


def check(root: Path) -> Report:
    tree, decisions = FileTree(root), read_decisions(root)
    issues = list(_records(decisions))
    anchors_of = cache(lambda path: anchors(tree.read(path) or ""))
    sums = 0
    for file in sorted((root / FOLDER).glob("*/*.[mM][dD]")):
        path = file.relative_to(root).as_posix()
        text = tree.read(path)
        if text is None and not any(each.path == path and each.fault for each in decisions):
            issues.append(Issue("BAD_RECORD", "warning", path, None, UNREADABLE))
        if tree.is_not_unicode(path):
            issues.append(Issue("BAD_RECORD", "warning", path, None, NOT_UNICODE))
        if not text:
            continue
        issues += _links(tree, path, text, anchors_of)
        for each in Evaluation(text).sums() if file.name.lower().startswith("evaluation") else ():
            sums += 1
            if not each.is_right:
                message = (
                    f"{each.what} is written as {each.written:g} but comes to {each.computed:g}"
                )
                issues.append(Issue("WRONG_SUM", "error", path, each.line, message))
    issues += _master_index(root, decisions)
    for stale in (each for each in decisions if _folder_index_is_stale(tree, each)):
        path = problem_index.path_for(stale.slug)
        issues.append(Issue("INDEX_STALE", "warning", path, None, f"the record is {stale.status}"))
    issues += _knowledge_indexes(tree)
    return Report(len(decisions), sums, sorted(issues, key=lambda issue: issue.severity))


def rebuild(desk: Desk) -> list[str]:
    """Make the indexes agree with the folders. Rows that go are kept in the archive."""
    folder = DecisionFolder(desk)
    tree, warnings = FileTree(folder.root), []
    with folder.lock():
        decisions = read_decisions(folder.root)
        if (folder.root / FOLDER).is_dir():
            index = MasterIndex(folder.root)
            index.retire([row for row, _ in _wrong_rows(folder.root, index, decisions)])
            for decision in sorted(_unlisted(index, decisions), key=lambda each: each.date):
                index.put(entry_for(decision))
            warnings.append(index.trim())
            index.save()
        for decision in decisions:
            if _folder_index_is_stale(tree, decision):
                problem_index.update(folder.root, decision, folder.today, "index rebuilt")
        for category in read_categories(folder.root):
            for subject in (each for each in category.subjects if not each.line):
                title = frontmatter.read(tree.read(subject.path) or "").data.get("title")
                dated = researched_on(tree, subject) or folder.today
                entry = replace(subject, title=str(title or subject.title), added=dated)
                warnings.append(knowledge_index.list_subject(folder.root, entry))
    return [warning for warning in dict.fromkeys(warnings) if warning]


def _records(decisions: list[Decision]) -> Iterator[Issue]:
    slugs = {name for each in decisions for name in (each.slug, each.papers)}
    for each in decisions:
        if each.fault:
            yield Issue("BAD_RECORD", "error", each.path, None, each.fault)
        elif each.status == UNKNOWN:
            yield Issue("BAD_RECORD", "warning", each.path, None, "it has no status")
        for slug in (name for name in each.depends_on if name not in slugs):
            message = f"it depends on {slug}, which has no record"
            yield Issue("UNKNOWN_DEPENDENCY", "warning", each.path, None, message)


def _links(
    tree: FileTree, path: str, text: str, anchors_of: Callable[[str], list[str]]
) -> Iterator[Issue]:
    for span in markdown.parse(text).spans("link") if "](" in text else ():
        name = markdown.local_target(span.text)
        target = join(posixpath.dirname(path), name) if name else None
        if target is None:
            continue
        anchor = unquote(span.text.partition("#")[2])
        if not tree.exists(target):
            # A score or a choice whose evidence is gone can no longer be checked.
            severity: Severity = "error" if target.startswith(".kb/") else "warning"
            yield Issue("BROKEN_LINK", severity, path, span.line, f"{name} does not exist")
        elif _names_heading(target, anchor) and anchor.casefold() not in anchors_of(target):
            message = f"{target} has no heading #{anchor}"
            yield Issue("BROKEN_ANCHOR", "warning", path, span.line, message)


def _names_heading(path: str, anchor: str) -> bool:
    return path.endswith(".md") and not re.fullmatch(r"|L[\dL-]+", anchor)


def _master_index(root: Path, decisions: list[Decision]) -> Iterator[Issue]:
    index = MasterIndex(root)
    for listed, message in _wrong_rows(root, index, decisions):
        yield Issue("INDEX_WRONG_ROW", "warning", INDEX, listed.row.line + 1, message)
    for each in _unlisted(index, decisions):
        yield Issue("INDEX_MISSING_ROW", "warning", INDEX, None, f"{each.slug} is not listed")
    recent = len(index.rows("confirmed"))
    if recent > RECENT_ROWS or index.length > LINE_BUDGET:
        message = (
            f"it has {recent} recent rows and {index.length} lines, "
            f"against a budget of {RECENT_ROWS} and {LINE_BUDGET}"
        )
        yield Issue("INDEX_TOO_LONG", "warning", INDEX, None, message)


def _wrong_rows(
    root: Path, index: MasterIndex, decisions: list[Decision]
) -> Iterator[tuple[Listed, str]]:
    by_slug = {each.slug: each for each in decisions}
    for listed in (each for each in index.rows() if each.slug.strip("-—– ")):
        decision = by_slug.get(listed.slug)
        if decision is None:
            yield listed, f"{listed.slug} has no record"
        elif listed.standing == "draft" and (root / FOLDER / listed.slug / DOSSIER_FILE).exists():
            continue
        elif decision.standing != listed.standing:
            yield listed, f"{listed.slug} is listed as {listed.standing} but is {decision.status}"


def _unlisted(index: MasterIndex, decisions: list[Decision]) -> list[Decision]:
    listed = {(each.slug, each.standing) for each in index.rows()}
    listed |= {(slug, "confirmed") for slug in index.archived_slugs("accepted")}
    own = (each for each in decisions if each.in_own_folder and each.standing != "superseded")
    return [each for each in own if (each.slug, each.standing) not in listed]


def _folder_index_is_stale(tree: FileTree, decision: Decision) -> bool:
    text = tree.read(problem_index.path_for(decision.slug)) if decision.is_recorded else None
    status = frontmatter.read(text or "").data.get("status")
    return bool(status) and standing_of(str(status).casefold()) != decision.standing


def _knowledge_indexes(tree: FileTree) -> Iterator[Issue]:
    for path in unread_indexes(tree):
        yield Issue("BAD_RECORD", "warning", path, None, UNREADABLE)
    for category in read_categories(tree.root):
        for each in category.missing:
            yield Issue(
                "BROKEN_LINK", "error", category.index, each.line, f"{each.path} does not exist"
            )
        for each in (subject for subject in category.subjects if not subject.line):
            yield Issue(
                "INDEX_MISSING_ROW", "warning", category.index, None, f"{each.path} is not listed"
            )
