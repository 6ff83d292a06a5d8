"""Looking at a settled decision again: it either still holds, or a revision begins."""

from collections.abc import Mapping
from typing import Literal

from byway.core.actors import require_person
from byway.core.errors import InvalidInput, Refused
from byway.decisions import opening, slugs
from byway.decisions.case import Case
from byway.decisions.files import problem_index
from byway.decisions.files.writing import Ledger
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
    """Record that it was looked at today, and stands."""
    require_person(desk.actor, "confirm that a decision still holds")
    if not decision.in_own_folder:
        raise Refused(
            f"{decision.path} is in another tool's layout.", "Note the review in it by hand."
        )
    ledger = Ledger(desk)
    with ledger.lock():
        page = Page(ledger.root, decision.path)
        page.set_fields(last_reviewed=ledger.today)
        _log_request(ledger, decision, motive, ratings)
        ledger.log(decision.slug, "revisit-confirmed", f"Version {decision.version} still holds.")
        page.save()
        problem_index.update(ledger.root, decision, ledger.today, "revisit-confirmed")


def revise(desk: Desk, decision: Decision, motive: str, ratings: Mapping[int, Rating]) -> Case:
    """Start the full procedure. The old version stands until the new one is confirmed."""
    ledger = Ledger(desk)
    with ledger.lock():
        _log_request(ledger, decision, motive, ratings)
        return opening.begin(ledger, decision.slug, "revision")


def _log_request(
    ledger: Ledger, decision: Decision, motive: str, ratings: Mapping[int, Rating]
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
    ledger.log(decision.slug, "revisit-requested", slugs.statement(motive, "motive"), fields)
