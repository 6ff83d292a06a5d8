"""Turns findings into inbox drafts. Findings of one kind in one file share a card.

Those that have one cause in several files share a card for those files.
"""

from collections.abc import Sequence
from itertools import count

from byway.core.record import Action, Draft, Edit, Metadata, Saving, Suggestion
from byway.core.text import one_line, plural, shorten
from byway.detectors.edits import combine
from byway.detectors.finding import SEVERITIES, Finding, make_key
from byway.documents.tree import FileTree

_CONFIDENCE = {"error": 0.95, "warning": 0.75, "info": 0.5}
_MOST_LINES_OF_EVIDENCE = 60
_NOUNS = {
    "MISSING_PATH": "missing path",
    "BROKEN_LINK": "broken link",
    "DEAD_COMMAND": "dead command",
    "DEAD_EDGE": "dead edge",
    "INDEX_MISSING_ENTRY": "unlisted pattern",
    "INDEX_ORPHAN_ENTRY": "orphaned row",
    "DEPENDENCY_MISSING": "undeclared package",
    "VERSION_MISMATCH": "wrong version",
    "CROSS_FILE_CONFLICT": "conflicting statement",
    "GROUNDING_GONE": "lost symbol",
    "GROUNDING_AMBIGUOUS": "moved symbol",
    "WORKSPACE_DEPENDENCY_INVALID": "untrue dependency",
    "WORKSPACE_DEPENDENCY_MISSING": "unmentioned link",
    "HOTSPOT": "much-changed file",
    "DORMANT_CONTEXT": "dormant section",
    "TODO_FIXME": "TODO marker",
    "UNDOCUMENTED_SCRIPT": "undocumented script",
}


def make_cards(
    detector: str,
    findings: Sequence[Finding],
    tree: FileTree,
    kept: Sequence[Suggestion] = (),
    left: Sequence[Suggestion] = (),
) -> list[Draft]:
    """A `kept` card keeps the findings that it lists, and later ones get a card of their own.

    One that is `left` to other branches gets none.
    """
    taken = {card.get("snooze_key") for card in (*kept, *left)}
    covered = {
        finding_key: card["snooze_key"]
        for card in kept
        for finding_key in card["metadata"].get("finding_keys", [])
        if "snooze_key" in card
    }
    groups: dict[str, list[Finding]] = {}
    sharing: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.cause and finding.file:
            sharing.setdefault(finding.cause, []).append(finding)
    shared_keys = {
        cause: make_key(min(it.kind for it in same), "+".join(_files(same)))
        for cause, same in sharing.items()
        if len(_files(same)) > 1
    }
    for finding in findings:
        own_key = make_key(finding.kind, finding.file or finding.subject)
        first = shared_keys.get(finding.cause, own_key)
        keys = (first if number == 1 else f"{first}#{number}" for number in count(1))
        key = covered.get(finding.snooze_key) or next(key for key in keys if key not in taken)
        groups.setdefault(key, []).append(finding)
    return [_card(detector, key, group, tree) for key, group in groups.items()]


def _files(group: list[Finding]) -> list[str]:
    return sorted({finding.file for finding in group if finding.file})


def _card(detector: str, key: str, group: list[Finding], tree: FileTree) -> Draft:
    group.sort(key=lambda finding: (not finding.measured, finding.file or "", finding.line or 0))
    worst = min(group, key=lambda finding: SEVERITIES.index(finding.severity))
    measured = any(finding.measured for finding in group)
    action, fixed = _action(group, tree)
    files = [path for finding in group for path in (finding.file, *finding.related_files) if path]
    evidence = [line for finding in group for line in (_located(finding), *finding.evidence)]
    metadata: Metadata = {
        "agent": detector,
        "detector": detector,
        "kind": worst.kind,
        "severity": worst.severity,
        "finding_keys": sorted({finding.snooze_key for finding in group}),
    }
    if saving := _total_saving(group):
        metadata["estimated_saving"] = saving
    if any(finding.private for finding in group):
        metadata["private"] = True
    confidence = _CONFIDENCE[worst.severity] if worst.confidence is None else worst.confidence
    return {
        "title": _title(group),
        "description": _description(group, fixed),
        "type": worst.category,
        "snooze_key": key,
        "context": {"trigger": "analysis", "related_files": list(dict.fromkeys(files))},
        "action": action,
        "impact": {
            "confidence": 1.0 if measured else confidence,
            "risk_level": "medium" if measured else "low",
        },
        "effort": {"complexity": "trivial" if fixed else "simple"},
        "rationale": {"evidence": list(dict.fromkeys(evidence))[:_MOST_LINES_OF_EVIDENCE]},
        "metadata": metadata,
    }


def _located(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return f"{place}: {finding.message}" if finding.file else finding.message


def _title(group: list[Finding]) -> str:
    first = group[0]
    subjects = {finding.subject for finding in group}
    noun = _NOUNS.get(first.kind, f"{first.kind.lower().replace('_', ' ')} finding")
    files = _files(group)
    where = plural(len(files), "file") if len(files) > 1 else first.file
    if len(subjects) > 1:
        place = "not mentioned in" if first.kind == "HOTSPOT" else "in"
        title = f"{plural(len(subjects), noun)} {place} {where}"
    elif first.title or first.kind not in _NOUNS:
        title = first.title or first.message
    else:
        title = f"{noun[0].upper()}{noun[1:]} in {where}: {first.subject}"
    return shorten(one_line(title if len(title) >= 5 else f"Finding: {title}"), 100)


def _description(group: list[Finding], fixed: int) -> str:
    if len(group) == 1:
        text = _located(group[0])
        return shorten(text if len(text) >= 10 else f"Detected: {text}", 1000)
    lines = [f"- {f'Line {f.line}: ' if f.line else ''}{f.message}" for f in group]
    if len(_files(group)) > 1:
        lines = [f"- {_located(finding)}" for finding in group]
    ending = []
    if 0 < fixed < len(group):
        ending = [
            f"Accepting fixes {fixed} of {len(group)} findings. The next scan files the rest."
        ]
    shown = len(lines)
    while shown > 1 and sum(len(line) + 1 for line in lines[:shown]) > 850:
        shown -= 1
    more = [f"- and {len(lines) - shown:,} more"] if shown < len(lines) else []
    return "\n".join([shorten("\n".join(lines[:shown]), 850), *more, *ending])


def _action(group: list[Finding], tree: FileTree) -> tuple[Action, int]:
    """The card's action, and how many of its findings that fixes with no agent's help."""
    first = group[0]
    actions = [finding.action for finding in group if finding.action]
    if len(actions) > 1 and (joined := _joined_edits(group, tree)):
        return joined, len(actions)
    if actions:
        concrete = any(name in actions[0] for name in ("edits", "patch", "content", "command"))
        return actions[0], int(concrete)
    briefs = list(dict.fromkeys(finding.brief for finding in group if finding.brief))
    if not briefs and first.file is None:
        return {"type": "manual"}, 0
    details = [f"- {' '.join([_located(finding), *finding.evidence])}" for finding in group]
    action: Action = {"type": "edit-file", "task_template": {"brief": "\n".join(briefs + details)}}
    if first.file and len(_files(group)) == 1:
        action["file_path"] = first.file
    return action, 0


def _joined_edits(group: list[Finding], tree: FileTree) -> Action | None:
    """The findings' actions as one, if each only edits its own file and none contradicts."""
    by_file: dict[str, list[Edit]] = {}
    for finding in group:
        if finding.action:
            if not finding.file or not _edits_only(finding.action, finding.file):
                return None
            by_file.setdefault(finding.file, []).extend(finding.action["edits"])
    joined: list[Edit] = []
    for file, edits in by_file.items():
        if not (combined := combine(tree.read(file) or "", edits)):
            return None
        if len(by_file) == 1:
            return {"type": "edit-file", "file_path": file, "edits": combined}
        joined += [{"file_path": file, "old": it["old"], "new": it["new"]} for it in combined]
    return {"type": "edit-file", "edits": joined}


def _edits_only(action: Action, file: str) -> bool:
    edits = action.get("edits", [])
    return {edit.get("file_path", action.get("file_path")) for edit in edits} == {file}


def _total_saving(group: list[Finding]) -> Saving | None:
    savings = [finding.saving for finding in group if finding.saving]
    alike = [saving for saving in savings if saving["unit"] == savings[0]["unit"]]
    if len(alike) < 2:
        return alike[0] if alike else None
    return {
        "amount": sum(saving["amount"] for saving in alike),
        "unit": alike[0]["unit"],
        "arithmetic": "; plus ".join(saving["arithmetic"] for saving in alike),
    }
