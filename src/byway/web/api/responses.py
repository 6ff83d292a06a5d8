"""Decisions on suggestions, one at a time or in bulk."""

from collections.abc import Callable
from typing import Any, Literal, TypedDict

from msgspec import Struct

from byway.building.do import again_if_built
from byway.core import shown
from byway.core.errors import BywayError, InvalidInput
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.review import respond
from byway.inbox.review.modify import modify as change_item
from byway.inbox.review.revise import request as request_revision
from byway.inbox.running import execute
from byway.web.api.suggestions import Ids
from byway.web.call import Call
from byway.web.problems import Problem, describe
from byway.web.routing import ITEM, Routes

routes = Routes()


class _Body(Struct, forbid_unknown_fields=True):
    """A misspelt field must not be passed over."""


class Bound(_Body):
    """`expect` is the digest of what was shown. If the item has changed since, it is refused."""

    expect: str | None = None


class Reason(_Body):
    reason: str = ""


class Rejection(Bound):
    reason: str = ""


class Notes(Bound):
    notes: str = ""


class Deferral(Notes):
    """`until` is a date, or a span such as `4h` or `3d`. The default is one day."""

    until: str | None = None


class Answer(Bound, kw_only=True):
    answer: str


class Comment(Bound, kw_only=True):
    """`text` says what the author should change."""

    text: str


class Modification(Bound):
    """`changes` is merged into the record; null removes a field."""

    changes: dict[str, Any] = {}
    assign: str | None = None


class Bulk(_Body):
    """Accepting in bulk applies nothing. `notes` is a rejection's reason.

    `expect` gives a digest for each id.
    """

    decision: Literal["accept", "reject", "defer", "reopen"]
    ids: Ids
    notes: str = ""
    until: str | None = None
    expect: dict[str, str] | None = None


class Refusal(TypedDict):
    suggestion_id: str
    error: Problem


class Decided(Suggestion):
    """`digest` binds a further decision that runs nothing, such as taking this one back."""

    digest: str


class Accepted(Decided):
    """`taken_by` says who gets work that Byway does not carry out itself. Otherwise it is empty."""

    taken_by: str


class BulkResult(TypedDict):
    changed: list[Decided]
    refused: list[Refusal]


def decided(record: Suggestion) -> Decided:
    return {**record, "digest": shown.digest(record)}


@routes.post(f"{ITEM}/reject")
def reject(call: Call, item: str, body: Rejection) -> Decided:
    """Reject. The reason goes back to the agent."""
    return decided(respond.reject(call.desk, item, body.reason, expect=body.expect))


@routes.post(f"{ITEM}/revise")
def revise(call: Call, item: str, body: Comment) -> Decided:
    """Send it back to its author, who files the next version with `revises`.

    A change that a build made is built again.
    """
    record = request_revision(call.desk, item, body.text, expect=body.expect)
    return decided(again_if_built(call.desk, record))


@routes.post(f"{ITEM}/defer")
def defer(call: Call, item: str, body: Deferral) -> Decided:
    """Snooze."""
    return decided(respond.defer(call.desk, item, body.until, body.notes, expect=body.expect))


@routes.post(f"{ITEM}/answer")
def answer(call: Call, item: str, body: Answer) -> Decided:
    """Answer a question, or amend its answer."""
    return decided(respond.answer(call.desk, item, body.answer, expect=body.expect))


@routes.post(f"{ITEM}/modify")
def modify(call: Call, item: str, body: Modification) -> Suggestion:
    """Change what a suggestion proposes, its priority, or who takes it up."""
    return change_item(call.desk, item, body.changes, body.assign, expect=body.expect)


@routes.post(f"{ITEM}/withdraw")
def withdraw(call: Call, item: str, body: Reason) -> Suggestion:
    """Take back your own item."""
    return respond.withdraw(call.desk, item, body.reason)


@routes.post(f"{ITEM}/reopen")
def reopen(call: Call, item: str, body: Bound) -> Suggestion:
    """Bring a closed or snoozed suggestion back, or take back an answer or an acceptance."""
    return respond.reopen(call.desk, item, expect=body.expect)


@routes.post(f"{ITEM}/done")
def done(call: Call, item: str, body: Notes) -> Suggestion:
    """Report that accepted work was carried out."""
    return respond.done(call.desk, item, body.notes, expect=body.expect)


@routes.post("/api/bulk", spans=True)
def bulk(call: Call, body: Bulk) -> BulkResult:
    """Make one decision on many suggestions. Each succeeds or is refused by itself."""
    seen = (body.expect or {}).get
    if body.expect is not None and set(body.expect) != set(body.ids):
        raise InvalidInput("`expect` does not name the same ids as `ids`.", "Give each a digest.")
    decisions: dict[str, Callable[[Desk, str], Suggestion]] = {
        "accept": lambda desk, name: execute.accept(
            desk, name, execute.Approval(expect=seen(name)), notes=body.notes, run=False
        ),
        "reject": lambda desk, name: respond.reject(desk, name, body.notes, expect=seen(name)),
        "defer": lambda desk, name: respond.defer(
            desk, name, body.until, body.notes, expect=seen(name)
        ),
        "reopen": lambda desk, name: respond.reopen(desk, name, expect=seen(name)),
    }
    result: BulkResult = {"changed": [], "refused": []}
    for name in dict.fromkeys(body.ids):
        try:
            desk = call.view.holder(name).desk
            result["changed"].append(decided(decisions[body.decision](desk, name)))
        except BywayError as error:
            result["refused"].append({"suggestion_id": name, "error": describe(error)[1]})
    return result
