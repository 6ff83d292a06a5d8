"""Looking at a settled decision again: it either still holds, or a revision begins."""

from collections.abc import Mapping
from typing import Literal

from byway.core.actors import require_person
from byway.core.errors import InvalidInput, Refused
from byway.core.text import one_line
from byway.decisions import opening
from byway.decisions.case import Case
from byway.decisions.files import problem_index
from byway.decisions.files.folder import DecisionFolder
from byway.documents.decision_records import Decision
from byway.documents.page import Page
from byway.inbox.desk import Desk

Rating = Literal["triggered", "not triggered", "unknown"]


def require_settled(decision: Decision) -> None:
    if not decision.is_settled:
        raise Refused(
            f"{decision.slug} is {decision.status}, so there is nothing to revisit.",
            f"`byway decide {decision.slug}` evaluates it.",
        )


def uphold(desk: Desk, decision: Decision, motive: str, ratings: Mapping[int, Rating]) -> None:
    """Record that it was looked at today, and stands. Another tool's file stays as it is."""
    require_person(desk.actor, "confirm that a decision still holds")
    folder = DecisionFolder(desk)
    with folder.lock():
        page = Page(folder.root, decision.path) if decision.in_own_folder else None
        if page:
            page.set_fields(last_reviewed=folder.today)
        _log_request(folder, decision, motive, ratings)
        folder.log(decision.slug, "revisit-confirmed", f"Version {decision.version} still holds.")
        if page:
            page.save()
            problem_index.update(folder.root, decision, folder.today, "revisit-confirmed")


def revise(desk: Desk, decision: Decision, motive: str, ratings: Mapping[int, Rating]) -> Case:
    """Start the full procedure. The old version stands until the new one is confirmed."""
    folder = DecisionFolder(desk)
    with folder.lock():
        _log_request(folder, decision, motive, ratings)
        return opening.begin(folder, decision.slug, "revision")


def _log_request(
    folder: DecisionFolder, decision: Decision, motive: str, ratings: Mapping[int, Rating]
) -> None:
    require_settled(decision)
    conditions = dict(enumerate(decision.revision_conditions, 1))
    if not motive.strip():
        raise InvalidInput("A revisit needs a motive.", "Say what prompted it with --because.")
    if stray := sorted(set(ratings) - set(conditions)):
        raise InvalidInput(
            f"{decision.slug} has no condition {stray[0]}.",
            f"`byway decisions revisit {decision.slug}` numbers them.",
        )
    fields = {f"Condition {n}, {ratings.get(n, 'unknown')}": text for n, text in conditions.items()}
    folder.log(decision.slug, "revisit-requested", one_line(motive), fields)
