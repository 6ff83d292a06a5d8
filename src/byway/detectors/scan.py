"""`byway scan`: runs every detector and makes the inbox match what they find."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from byway.core import items
from byway.core.errors import InvalidInput
from byway.core.lifecycle import UNDECIDED
from byway.core.record import Draft, Status, Suggestion
from byway.detectors import registry
from byway.detectors.cards import make_cards
from byway.detectors.engine import Progress, describe_failure, run_detectors
from byway.detectors.finding import Finding
from byway.detectors.observations import Observations
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import findings, prepare
from byway.inbox.filing.scope import Scope
from byway.inbox.memory import mutes
from byway.project.options.detectors import FILE_INFO

__all__ = ["Progress", "Scan", "scan"]

_DECIDED = ("rejected", "accepted", "in-progress", "failed")
_PLACES = {"pending": "in the inbox", "deferred": "snoozed", "rejected": "declined earlier"}


@dataclass
class Scan:
    """`records` is what was found, best first. Outside a dry run each has an `outcome`."""

    records: list[Suggestion] = field(default_factory=list)
    resolved: list[Suggestion] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def standing(self) -> dict[str, int]:
        """How many of the records are in each place that has any."""
        return Counter(
            "muted" if "muted" in record["metadata"] else _PLACES.get(record["status"], "accepted")
            for record in self.records
        )


def scan(
    desk: Desk,
    *,
    logs: Path | None = None,
    shell_history: Path | None = None,
    dry_run: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Scan:
    """A detector that failed or did not run leaves its earlier cards as they are."""
    seen = Observations(
        desk.project,
        logs=logs,
        shell_history=shell_history,
        dry_run=dry_run,
        now=desk.now(),
        cards=lambda detector: desk.store.from_source(detector, get_args(Status)),
    )
    file_info = desk.project.settings.get(FILE_INFO)
    names = registry.names()
    if progress:
        seen.report = lambda note: progress(Progress(0, len(names), "logs", note))
    run = run_detectors(seen, names, progress)
    result = Scan(
        failures=run.failures, skipped=run.skipped, remarks=seen.remarks, warnings=seen.warnings
    )
    scope = Scope(desk)
    for name, found in run.findings.items():
        if name.startswith(items.DRIFT_PREFIX) and not file_info:
            found = [finding for finding in found if finding.severity != "info"]
        drafts = _drafts(desk, scope, seen, name, found, result)
        if drafts is None:
            continue
        try:
            _file(desk, scope, name, drafts, result, dry_run)
        except InvalidInput as error:
            result.failures[name] = describe_failure(error)
    result.records.sort(key=lambda record: (record["priority"], -record["score"]))
    return result


def _drafts(
    desk: Desk, scope: Scope, seen: Observations, name: str, found: list[Finding], result: Scan
) -> list[Draft] | None:
    cards = seen.cards(name) if found else []
    decided = [card for card in cards if card["status"] in _DECIDED or "muted" in card["metadata"]]
    # A muted finding stays on its muted card, and is left off any other.
    muted = {mute["key"] for mute in mutes.listed(desk)} if found else set()
    muted -= {key for card in decided for key in items.keys(card)}
    try:
        found = [finding for finding in found if finding.snooze_key not in muted]
        theirs, left = _on_other_branches(scope, cards, found)
        return make_cards(name, found, seen.tree, [*theirs, *decided], left)
    except Exception as error:  # a third party's finding may hold anything
        result.failures[name] = describe_failure(error)
        return None


def _on_other_branches(
    scope: Scope, cards: Sequence[Suggestion], found: list[Finding]
) -> tuple[list[Suggestion], list[Suggestion]]:
    """The cards that another branch wrote, and those of this one that only others still need.

    A card's edit is for one version of a file, so two branches' findings are never mixed on it.
    """
    theirs, left, keys = [], [], {finding.snooze_key for finding in found}
    for card in cards:
        is_open = card["status"] in UNDECIDED and "muted" not in card["metadata"]
        if not is_open or items.is_from_logs(card) or not scope.findings_elsewhere(card):
            continue
        if not scope.wrote(card):
            theirs.append(card)
        elif scope.would_lose(card, keys):
            left.append(card)
    return theirs, left


def _file(
    desk: Desk, scope: Scope, name: str, drafts: list[Draft], result: Scan, dry_run: bool
) -> None:
    if dry_run:
        result.records += [lookup.scored(desk, record) for record in prepare.prepare(desk, drafts)]
        return

    def was_found_here(card: Suggestion) -> bool:
        """The scope answers for the cards that note their branches."""
        if "found_in" in card["metadata"]:
            return True
        worktree = card["metadata"].get("worktree", "")
        return worktree == str(desk.project.root) or not os.path.isdir(worktree)

    synced = findings.sync(desk, name, drafts, was_found_here, scope)
    result.records += synced.filed
    result.resolved += synced.resolved
