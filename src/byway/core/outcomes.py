"""What became of an item, in the terms that learning and analytics count."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from byway.core import items, runs
from byway.core.clock import parse_time

if TYPE_CHECKING:
    from byway.core.record import Suggestion

# A question ends as one of the last four: "held" and "corrected" are answers to an assumption.
Verdict = Literal["accepted", "rejected", "held", "corrected", "answered", "dismissed"]
Kind = Literal["suggestion", "question", "assumption"]
_ONCE_ACCEPTED = ("accepted", "in-progress", "completed", "failed", "undone")
#: The `run_result` of an item that has run more than once. Its record has each result.
SEVERAL = "several"


class EndedRun(NamedTuple):
    result: str
    ended: float
    seconds: float | None


class Outcome(NamedTuple):
    """Times are None where there was no such event, or the record does not say when."""

    kind: Kind
    verdict: Verdict | None
    decided: float | None
    run_result: str | None
    run_ended: float | None
    run_seconds: float | None


def outcome(record: "Suggestion") -> Outcome:
    kind: Kind = "suggestion"
    if items.is_question(record):
        kind = "assumption" if record["action"].get("assumption") else "question"
    found = verdict(record)
    decided = _time(record.get("user_response", {}).get("responded_at")) if found else None
    ended = ended_runs(record)
    if not ended:
        return Outcome(kind, found, decided, None, None, None)
    result, at, seconds = ended[-1]
    return Outcome(kind, found, decided, SEVERAL if len(ended) > 1 else result, at, seconds)


def ended_runs(record: "Suggestion") -> list[EndedRun]:
    return [
        EndedRun(
            run["result"],
            parse_time(run.get("completed_at") or record["updated_at"]),
            run["duration_ms"] / 1000 if "duration_ms" in run else None,
        )
        for run in runs.of(record)
        if "result" in run and "build" not in run
    ]


def verdict(record: "Suggestion") -> Verdict | None:
    """A reviewer's standing decision. Expiry, withdrawal and automatic runs are nobody's."""
    status, response = record["status"], record.get("user_response", {})
    if items.is_question(record):
        if status != "completed":
            return "dismissed" if status == "rejected" else None
        if "assumption_held" not in response:
            return "answered"
        return "held" if response["assumption_held"] else "corrected"
    if status == "rejected":
        return "rejected"
    if status in ("resolved", "withdrawn"):
        return "accepted" if response.get("action_taken") == "accepted" else None
    ran_unasked = "execution" in record and record["action"].get("auto_executable") and not response
    return "accepted" if status in _ONCE_ACCEPTED and not ran_unasked else None


def workers(record: "Suggestion") -> set[str]:
    """Whose completed work this is: the agents that took it up, or else its author."""
    if record["status"] != "completed" or items.is_question(record):
        return set()
    named = (
        record["metadata"].get("assigned_to") or record["action"].get("agent"),
        record.get("execution", {}).get("completed_by"),
    )
    return {name.casefold() for name in named if name} or {items.author(record).casefold()}


def _time(text: str | None) -> float | None:
    return parse_time(text) if text else None
