"""The inbox item in which a recommendation waits. A person who accepts it confirms the decision."""

import contextlib
from typing import Any, get_args

from byway.core import lifecycle, trail
from byway.core.actors import USER
from byway.core.errors import NotPermitted, StoreUnavailable
from byway.core.record import Status, Suggestion
from byway.core.text import shorten
from byway.decisions import sensitivity, summary
from byway.decisions.case import Case
from byway.documents.decision_files import FOLDER
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import findings, submit
from byway.inbox.review import respond
from byway.project.launch import own_command

SOURCE = "decide"
PROPOSAL = "proposal"  # the metadata of an item that would record a decision unevaluated
ABANDONED = "The decision was abandoned."
_CONFIDENCE = {"High": 0.9, "Medium": 0.7, "Low": 0.5}


def offer(case: Case) -> None:
    """File the recommendation, or bring its item up to date."""
    record = file(case.folder.desk, case.dossier.slug, _draft(case))
    if record["status"] == "rejected":
        case.notes += filter(None, [rejection(case)])
    else:
        case.notes.append(f"The recommendation waits in the inbox as {record['suggestion_id']}.")


def file(desk: Desk, slug: str, draft: dict[str, Any]) -> Suggestion:
    """A decision has one item, which this takes the place of."""
    try:
        for old in _cards(desk, slug, ("accepted", "failed")):
            if old["action"] != draft["action"]:  # it was accepted for an earlier state
                with desk.transaction():
                    ledger.resolve(desk, old, "The recommendation has changed.")
        return findings.sync(desk, SOURCE, [draft], lambda r: _is_for(desk, r, slug)).filed[0]
    except StoreUnavailable:
        return submit.file(desk, [draft])[0]


def metadata(desk: Desk, slug: str) -> dict[str, Any]:
    """Private, since the files are in this worktree and nobody elsewhere could confirm it."""
    worktree = str(desk.project.root)
    return {"detector": SOURCE, "decision": slug, "worktree": worktree, "private": True}


def rejection(case: Case) -> str:
    """Who turned the present recommendation down in the inbox, and why. Else nothing."""
    desk = case.folder.desk
    for record in _turned_down(case, ("rejected",)):
        name = trail.decider(desk.store.trail(record["suggestion_id"]))
        by = f" by {name}" if name not in ("", USER) else ""
        reason = record.get("user_response", {}).get("notes")
        because = f", because: {reason}" if reason else "."
        return f"This recommendation was rejected in the inbox{by}{because}"
    return ""


def latest(desk: Desk, slug: str) -> Suggestion | None:
    """The decision's newest item, from this worktree if it has one."""
    found = desk.store.from_source(SOURCE, get_args(Status))
    found = [each for each in found if dict(each["metadata"]).get("decision") == slug]
    found = [each for each in found if PROPOSAL not in each["metadata"]]
    return max(found, key=lambda r: (_is_for(desk, r, slug), r["created_at"]), default=None)


def was_abandoned(desk: Desk, record: Suggestion) -> bool:
    return ABANDONED in map(trail.remark, desk.store.trail(record["suggestion_id"]))


def withdraw(desk: Desk, slug: str, reason: str = "The recommendation no longer stands.") -> None:
    """Take the item away, as there is no recommendation to confirm any more."""
    with contextlib.suppress(StoreUnavailable):
        for record in _cards(desk, slug, lifecycle.RESOLVABLE):
            with desk.transaction():
                ledger.resolve(desk, record, reason)


def require_personal_accept(desk: Desk, slug: str) -> None:
    """An item's command runs as the user, so whoever accepted the item must have been the user."""
    with contextlib.suppress(StoreUnavailable):
        for record in _cards(desk, slug, ("in-progress",)):
            if (acceptor := record.get("user_response", {}).get("responded_by")) != USER:
                raise NotPermitted(
                    f"Only the user may confirm a decision, and {acceptor} accepted this one.",
                    "Ask the person to accept its item themselves."
                    if PROPOSAL in record["metadata"]
                    else f"Ask the person to run `byway decide confirm {slug}`.",
                )


def settle(case: Case, record_path: str, override: str) -> None:
    """Close the item of a decision that was confirmed elsewhere. An override rejects it."""
    desk, slug = case.folder.desk, case.dossier.slug
    with contextlib.suppress(StoreUnavailable):
        for record in () if override else _turned_down(case, ("rejected", "expired")):
            respond.reopen(desk, record["suggestion_id"])  # the person has changed their mind
        for record in _cards(desk, slug, lifecycle.RESOLVABLE):
            with desk.transaction():
                if override:
                    respond.respond(desk, record, "rejected", override)
                    ledger.move(desk, record, "rejected", "reject", reason=override)
                    continue
                if record["status"] in ("pending", "deferred"):
                    respond.respond(desk, record, "accepted")
                    ledger.move(desk, record, "accepted", "accept")
                respond.done(desk, record["suggestion_id"], f"Recorded in {record_path}.")


def _cards(desk: Desk, slug: str, statuses: tuple[Status, ...]) -> list[Suggestion]:
    return [each for each in desk.store.from_source(SOURCE, statuses) if _is_for(desk, each, slug)]


def _turned_down(case: Case, statuses: tuple[Status, ...]) -> list[Suggestion]:
    found = _cards(case.folder.desk, case.dossier.slug, statuses)
    return [record for record in found if record.get("snooze_key") == _key(case)]


def _key(case: Case) -> str:
    dossier = case.dossier
    return f"decide:{dossier.slug}{dossier.suffix}:{dossier.started}:{dossier.defended}"


def _is_for(desk: Desk, record: Suggestion, slug: str) -> bool:
    about: dict[str, Any] = dict(record["metadata"])
    return about.get("decision") == slug and about.get("worktree") == str(desk.project.root)


def _draft(case: Case) -> dict[str, Any]:
    dossier, matrix = case.dossier, case.dossier.matrix()
    defence = dossier.defence
    assert defence is not None
    level, doubts = case.confidence()
    closing = f"Accepting confirms it. `byway decide {dossier.slug}` shows the whole case."
    pitch = shorten(f"{dossier.defended}: {defence.summary} {defence.why}", 800)
    return {
        "type": "architecture",
        "title": shorten(f"Confirm {shorten(dossier.defended, 40)} for: {case.title}", 100),
        "description": f"{pitch}\n{closing}",
        "snooze_key": _key(case),
        "context": {"related_files": [f"{FOLDER}/{dossier.slug}/{case.paper('evaluation')}"]},
        "action": {"type": "run-command", "command": _command(case), "reversible": False},
        "impact": {"confidence": _CONFIDENCE[level], "risk_level": "medium"},
        "effort": {"complexity": "simple"},
        "display": {"action_button_text": "Confirm"},
        "rationale": {
            "why": defence.why,
            "evidence": [
                *summary.score_lines(matrix),
                *sensitivity.describe(matrix),
                *summary.falsification_lines(case),
                *(f"Assumes: {each}" for each in defence.assumptions),
                f"Confidence {level}. {' '.join(doubts)}",
            ],
            "alternatives": [
                {"description": name, "cons": [reason]} for name, reason in defence.why_not.items()
            ],
        },
        "metadata": metadata(case.folder.desk, dossier.slug),
    }


def _command(case: Case) -> str:
    dossier = case.dossier
    confirm = ("decide", "confirm", dossier.slug, "--yes", "--expect", dossier.digest())
    return own_command("-C", str(case.folder.root), *confirm)
