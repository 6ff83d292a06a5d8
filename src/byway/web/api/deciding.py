"""Decisions on suggestions, one at a time or in bulk."""

from collections.abc import Callable
from typing import Any, Literal, TypedDict

from msgspec import Struct

from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.inbox import execution, modifying, review
from byway.web.api.suggestions import Ids
from byway.web.call import Call
from byway.web.problems import Problem, describe
from byway.web.routing import Routes
from byway.web.wording import terminal_text

routes = Routes()
_ITEM = "/api/suggestions/{id}"


class _Body(Struct, forbid_unknown_fields=True):
    """A misspelt `expect` or `run` must not be passed over."""


class Approval(_Body):
    """`expect` is a preview's digest. `confirm` says that its warnings were seen."""

    expect: str | None = None
    confirm: bool = False


class Acceptance(Approval):
    """With `run` false, the decision is recorded and nothing is applied."""

    notes: str = ""
    run: bool = True


class Reason(_Body):
    reason: str = ""


class Notes(_Body):
    notes: str = ""


class Deferral(Notes):
    """`until` is a date, or a span such as `4h` or `3d`. The default is one day."""

    until: str | None = None


class Answer(_Body):
    answer: str


class Modification(_Body):
    """`changes` is merged into the record; null removes a field."""

    changes: dict[str, Any] = {}
    assign: str | None = None


class Bulk(_Body):
    """Accepting in bulk applies nothing. `notes` is a rejection's reason."""

    decision: Literal["accept", "reject", "defer", "reopen"]
    ids: Ids
    notes: str = ""
    until: str | None = None


class Refusal(TypedDict):
    suggestion_id: str
    error: Problem


class BulkResult(TypedDict):
    changed: list[Suggestion]
    refused: list[Refusal]


@routes.post(f"{_ITEM}/accept", body=Acceptance, returns=Suggestion, streams=True)
def accept(call: Call) -> Suggestion:
    """Accept, and apply an edit or run a command. A run that fails has the status `failed`."""
    desk, reference, asked = call.desk, call.path("id"), call.body(Acceptance)
    approval = execution.Approval(asked.confirm, asked.expect)
    return execution.accept(
        desk, reference, approval, notes=asked.notes, run=asked.run, on_output=_output(call)
    )


@routes.post(
    f"{_ITEM}/execute", body=Approval, returns=Suggestion, streams=True, needs_checkout=True
)
def execute(call: Call) -> Suggestion:
    """Run an accepted suggestion, or retry one that failed."""
    asked = call.body(Approval)
    approval = execution.Approval(asked.confirm, asked.expect)
    return execution.execute(call.desk, call.path("id"), approval, _output(call))


def _output(call: Call) -> Callable[[str], None]:
    return lambda text: call.report({"output": terminal_text(text)})


@routes.post(f"{_ITEM}/undo", returns=Suggestion, needs_checkout=True)
def undo(call: Call) -> Suggestion:
    """Restore the files from before an applied edit."""
    return execution.undo(call.desk, call.path("id"))


@routes.post(f"{_ITEM}/reject", body=Reason, returns=Suggestion)
def reject(call: Call) -> Suggestion:
    """Reject. The reason goes back to the agent."""
    return review.reject(call.desk, call.path("id"), call.body(Reason).reason)


@routes.post(f"{_ITEM}/defer", body=Deferral, returns=Suggestion)
def defer(call: Call) -> Suggestion:
    """Snooze."""
    asked = call.body(Deferral)
    return review.defer(call.desk, call.path("id"), asked.until, asked.notes)


@routes.post(f"{_ITEM}/answer", body=Answer, returns=Suggestion)
def answer(call: Call) -> Suggestion:
    """Answer a question, or amend its answer."""
    return review.answer(call.desk, call.path("id"), call.body(Answer).answer)


@routes.post(f"{_ITEM}/modify", body=Modification, returns=Suggestion)
def modify(call: Call) -> Suggestion:
    """Change what a suggestion proposes, its priority, or who takes it up."""
    asked = call.body(Modification)
    return modifying.modify(call.desk, call.path("id"), asked.changes, asked.assign)


@routes.post(f"{_ITEM}/withdraw", body=Reason, returns=Suggestion)
def withdraw(call: Call) -> Suggestion:
    """Take back your own suggestion."""
    return review.withdraw(call.desk, call.path("id"), call.body(Reason).reason)


@routes.post(f"{_ITEM}/reopen", returns=Suggestion)
def reopen(call: Call) -> Suggestion:
    """Bring a closed or snoozed suggestion back."""
    return review.reopen(call.desk, call.path("id"))


@routes.post(f"{_ITEM}/done", body=Notes, returns=Suggestion)
def done(call: Call) -> Suggestion:
    """Report that accepted work was carried out."""
    return review.done(call.desk, call.path("id"), call.body(Notes).notes)


@routes.post("/api/bulk", body=Bulk, returns=BulkResult)
def bulk(call: Call) -> BulkResult:
    """Make one decision on many suggestions. Each succeeds or is refused by itself."""
    desk, asked = call.desk, call.body(Bulk)
    decisions: dict[str, Callable[[str], Suggestion]] = {
        "accept": lambda name: execution.accept(desk, name, notes=asked.notes, run=False),
        "reject": lambda name: review.reject(desk, name, asked.notes),
        "defer": lambda name: review.defer(desk, name, asked.until, asked.notes),
        "reopen": lambda name: review.reopen(desk, name),
    }
    result: BulkResult = {"changed": [], "refused": []}
    for name in dict.fromkeys(asked.ids):
        try:
            result["changed"].append(decisions[asked.decision](name))
        except BywayError as error:
            result["refused"].append({"suggestion_id": name, "error": describe(error)[1]})
    return result
