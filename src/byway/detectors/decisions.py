"""Decisions that need another look: their files are gone or rewritten, or their wait is over."""

import re
from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase

from byway.core.text import plural
from byway.detectors.finding import Finding
from byway.detectors.observations import Observations
from byway.documents.decision_records import Decision, date_in, read_decisions, unresolved
from byway.documents.tree import join
from byway.project.git import try_git
from byway.project.options.decisions import CHANGED_SHARE

FEWEST_CHANGED_LINES = 10
MOST_SEPARATE_CARDS = 3
_DATE = re.compile(r"(?i)(^|\b(?:on|after|by|until|from|in)\s+)?(\d{4}[-/.]\d\d?[-/.]\d\d?)")


def detect(seen: Observations) -> Iterator[Finding]:
    decisions = read_decisions(seen.root)
    yield from _waits_over(decisions, date.fromtimestamp(seen.now).isoformat())
    for decision in decisions:
        if decision.standing == "confirmed" and decision.files and seen.project.in_git:
            paths = [p for name in decision.files if "\0" not in name and (p := join("", name))]
            present = [path for path in paths if _exists(seen, path)]
            yield from _gone(seen, decision, [path for path in paths if path not in present])
            yield from _rewritten(seen, decision, present)


def _waits_over(decisions: list[Decision], today: str) -> Iterator[Finding]:
    # A dependency that was settled before the deferral cannot be all that it was waiting for.
    never_blocked = {}
    for decision in (each for each in decisions if each.standing == "deferred"):
        due = _due_date(decision)
        needs = [each for each in decisions if {each.slug, each.papers} & {*decision.depends_on}]
        if due and due <= today:
            yield _ready(decision, f"It was deferred until {due}.", 0.9)
        elif needs and not unresolved(decision, decisions):
            reason = f"What it depends on is settled: {', '.join(decision.depends_on)}."
            if max(each.date for each in needs) > decision.date:
                yield _ready(decision, reason, 0.8)
            elif not due:
                never_blocked[decision] = reason
    if len(never_blocked) <= MOST_SEPARATE_CARDS:
        yield from (_ready(decision, reason, 0.4) for decision, reason in never_blocked.items())
        return
    yield Finding(
        kind="DECISION_DUE",
        subject="backlog",
        title=f"{len(never_blocked)} deferred decisions have no open dependency",
        message=f"Nothing that they depend on is open: {', '.join(d.slug for d in never_blocked)}.",
        related_files=[decision.path for decision in never_blocked],
        brief="Go through them with `byway decisions triage`.",
        category="architecture",
        confidence=0.4,
    )


def _ready(decision: Decision, reason: str, confidence: float) -> Finding:
    return Finding(
        kind="DECISION_DUE",
        subject=decision.slug,
        title=f"Deferred decision is ready: {decision.title}",
        message=f"{decision.slug} can be taken up. {reason}",
        evidence=[f"Resume when: {decision.outcome}"] if decision.outcome else [],
        related_files=[decision.path],
        brief=f"Evaluate it with `byway decide {decision.slug}`, or defer or close it.",
        category="architecture",
        confidence=confidence,
    )


def _due_date(decision: Decision) -> str:
    """A date in the resume condition, unless it only recounts something that came before."""
    for found in _DATE.finditer(decision.outcome):
        if found[1] is not None or date_in(found[2]) > decision.date:
            return date_in(found[2])
    return ""


def _gone(seen: Observations, decision: Decision, absent: list[str]) -> Iterator[Finding]:
    """A file that git never had is one that the decision plans, and is not reported."""
    gone = [path for path in absent if _git(seen, "log", "-1", "--format=%h", path=path)]
    if not gone:
        return
    evidence = []
    for path in gone:
        namesakes = seen.tree.named(path.rpartition("/")[2])
        moved = f"; it may have moved to {namesakes[0]}" if len(namesakes) == 1 else ""
        evidence.append(f"{path} is gone{moved}")
    yield Finding(
        kind="DECISION_FILES_GONE",
        subject=decision.slug,
        severity="warning",
        title=f"Files of a decision are gone: {decision.title}",
        message=f"{decision.slug} constrains {plural(len(gone), 'path')} that no longer "
        f"{'exists' if len(gone) == 1 else 'exist'}: {', '.join(gone)}.",
        evidence=evidence,
        related_files=[decision.path, *gone],
        brief=f"If they moved, correct `files:` in {decision.path}. "
        f"Otherwise run `byway decisions revisit {decision.slug}`.",
        category="architecture",
    )


def _rewritten(seen: Observations, decision: Decision, present: list[str]) -> Iterator[Finding]:
    """Counts lines that were replaced or removed. Added ones are the decision being built."""
    base = _baseline(seen, decision) if present else ""
    if not base:
        return
    share = seen.project.settings.get(CHANGED_SHARE)
    diff = ("diff", "--numstat", "--ignore-all-space", "--no-renames", "--no-textconv")
    changed, evidence = [], []
    for path in present:
        removed = _column_sum(_git(seen, *diff, base, path=path), 1)
        if removed < FEWEST_CHANGED_LINES:
            continue
        counts = _git(seen, "grep", "-I", "-c", "-h", "", base, path=path)
        if removed >= share * (before := _column_sum(counts, 0)):
            changed.append(path)
            evidence.append(f"{path}: {removed} of {before} lines replaced since {base[:10]}")
    if changed:
        yield Finding(
            kind="DECISION_FILES_CHANGED",
            subject=decision.slug,
            title=f"Files of a decision were rewritten: {decision.title}",
            message=f"Much of {', '.join(changed)} has changed since {decision.slug} was decided.",
            evidence=evidence,
            related_files=[decision.path, *changed],
            brief=f"Compare the code with {decision.path}, "
            f"then run `byway decisions revisit {decision.slug}`.",
            category="architecture",
        )


def _baseline(seen: Observations, decision: Decision) -> str:
    """The commit that last touched the record; failing that, the last one on its date."""
    commit, _, day = _git(seen, "log", "-1", "--format=%H %cs", path=decision.path).partition(" ")
    reviewed = max(decision.date, decision.last_reviewed)
    edited = decision.last_reviewed and _git(seen, "status", "--porcelain", path=decision.path)
    if commit and day >= decision.last_reviewed and not edited:
        return commit
    return _git(seen, "rev-list", "-1", f"--before={reviewed} 23:59:59", "HEAD") if reviewed else ""


def _exists(seen: Observations, path: str) -> bool:
    pattern = _pattern(path)
    matches = (name for name in seen.tree.files if fnmatchcase(name, pattern))
    return seen.tree.exists(path) or ("*" in path and any(matches))


def _pattern(path: str) -> str:
    """As git and `fnmatch` both read it: `*` crosses folders, and `[id]` is a name."""
    return path.replace("**/", "*").replace("[", "[[]") if "*" in path else path


def _column_sum(output: str, column: int) -> int:
    cells = (line.split("\t")[column] for line in output.splitlines())
    return sum(int(cell) for cell in cells if cell.isdigit())


def _git(seen: Observations, *arguments: str, path: str = "") -> str:
    magic = "" if "*" in path else "literal"
    pathspec = ("--", f":({magic}){_pattern(path)}") if path else ()
    return (try_git(seen.root, *arguments, *pathspec) or "").strip()
