"""Decisions on an item that run nothing. Each returns the record with its audit trail.

`expect` is the digest of what was shown. If the item has changed since, nothing is stored.
"""

import contextlib
from collections.abc import Iterator
from typing import Any, Literal

from byway.core import actors, items, lifecycle, runs
from byway.core.clock import DAY, is_span, parse_future, parse_time, stamp
from byway.core.errors import InvalidInput, Refused
from byway.core.record import Suggestion, UserResponse
from byway.inbox import binding, claims, ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import merge
from byway.inbox.memory import mutes
from byway.inbox.staleness import anchors, recheck

LONGEST_NOTE = 20_000
Decision = Literal["accepted", "rejected", "deferred", "modified", "answered"]


@contextlib.contextmanager
def changing(desk: Desk, reference: str, expect: str | None = None) -> Iterator[Suggestion]:
    """The item as it stands under the write lock."""
    found = lookup.find(desk, reference)
    with desk.transaction():
        record = lookup.find(desk, found["suggestion_id"])
        binding.require(desk, record, expect)
        yield record


def respond(desk: Desk, record: Suggestion, decision: Decision, notes: str = "") -> UserResponse:
    """Note who decided what, in place of any earlier decision."""
    check_length(notes)
    response: UserResponse = {
        "action_taken": decision,
        "responded_at": stamp(desk.now()),
        "responded_by": desk.actor.name,
    }
    if notes.strip():
        response["notes"] = notes.strip()
    if modified := record.get("user_response", {}).get("modified_action"):
        response["modified_action"] = modified
    record["user_response"] = response
    return response


def check_length(text: str) -> None:
    if len(text) > LONGEST_NOTE:
        raise InvalidInput(
            f"The text is longer than the limit of {LONGEST_NOTE:,} characters.", "Shorten it."
        )


def reject(
    desk: Desk, reference: str, reason: str = "", *, expect: str | None = None
) -> Suggestion:
    with changing(desk, reference, expect) as record:
        actors.require_reviewer(desk.actor, "reject")
        respond(desk, record, "rejected", reason)
        ledger.move(desk, record, "rejected", "reject", reason=reason.strip())
    return lookup.detailed(desk, record)


def defer(
    desk: Desk,
    reference: str,
    until: str | None = None,
    notes: str = "",
    *,
    expect: str | None = None,
) -> Suggestion:
    """Put an item off until a date or for a span such as `3d`, by default one day."""
    wake = desk.now() + DAY if until is None else parse_future(until, desk.now())
    with changing(desk, reference, expect) as record:
        actors.require_reviewer(desk.actor, "defer")
        respond(desk, record, "deferred", notes)["defer_until"] = stamp(wake)
        if desk.actor.is_person:
            record["metadata"].setdefault("shown_at", stamp(desk.now()))
        if "expires_at" in record and parse_time(record["expires_at"]) <= wake:
            del record["expires_at"]  # whoever defers it wants to see it again
        mutes.count_snooze(desk, record, dated=until is not None and not is_span(until))
        muted = record["metadata"].get("muted")
        details: dict[str, Any] = {
            "until": None if muted else stamp(wake),
            "notes": notes.strip(),
            "muted": muted,
        }
        if record["status"] == "deferred":
            ledger.write(desk, record, "deferred_again", **details)
        else:
            ledger.move(desk, record, "deferred", "defer", **details)
    return lookup.detailed(desk, record)


def answer(
    desk: Desk, reference: str, text: str, *, expect: str | None = None, numbered: bool = False
) -> Suggestion:
    """Answer a question, or amend its answer. If `numbered`, a number stands for that option."""
    if not text.strip():
        raise InvalidInput("The answer is empty.", "Say what the agent should know.")
    check_length(text)
    with changing(desk, reference, expect) as record:
        options = record["action"].get("options", []) if numbered else []
        record_answer(desk, record, _chosen_option(text.strip(), options))
    return lookup.detailed(desk, record)


def record_answer(desk: Desk, record: Suggestion, text: str, notes: str = "") -> None:
    actors.require_acceptor(desk.actor, record, "answer")
    if not items.is_question(record):
        raise Refused(
            f"{record['suggestion_id']} is not a question.",
            "Decide with `byway accept` or `byway reject`; both take a note.",
        )
    text = text.strip()
    response = respond(desk, record, "answered", notes)
    response["answer"] = text
    if assumption := record["action"].get("assumption"):
        response["assumption_held"] = _plain(text) == _plain(assumption)
    if record["status"] == "completed":
        ledger.write(desk, record, "answered", answer=text, amended=True)
    else:
        ledger.move(desk, record, "completed", "answer", action="answered", answer=text)


def _chosen_option(text: str, options: list[str]) -> str:
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    # Where the options are numbers themselves, a number is an answer, not a position.
    numeric = any(option.strip()[:1].isdigit() for option in options)
    return text if numeric else numbered.get(text, text)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def withdraw(desk: Desk, reference: str, reason: str = "") -> Suggestion:
    check_length(reason)
    with changing(desk, reference) as record:
        actors.require_author(desk.actor, record, "withdraw")
        ledger.move(desk, record, "withdrawn", "withdraw", reason=reason.strip())
    return lookup.detailed(desk, record)


def reopen(desk: Desk, reference: str, *, expect: str | None = None) -> Suggestion:
    """Bring a closed item back, end a deferral, or take back a decision that is unused."""
    with changing(desk, reference, expect) as record:
        running = record["status"] == "in-progress"
        if running and claims.last_ran_elsewhere(desk, record["suggestion_id"]):
            claims.release(desk, record)
            return lookup.detailed(desk, record)
        if not (record["status"] == "withdrawn" and items.is_by(record, desk.actor.name)):
            actors.require_reviewer(desk.actor, "reopen")
        identifier = record["suggestion_id"]
        if record["status"] == "pending" and items.awaits_revision(record):
            del record["metadata"]["revision_request"]
            ledger.write(desk, record, "request_withdrawn")
            return lookup.detailed(desk, record)
        if record["status"] == "failed":
            raise lifecycle.refusal(record, "reopen")
        if record["status"] == "accepted" and claims.ran_since_accepted(desk, identifier):
            raise Refused(
                f"{identifier} has run in part, so its acceptance cannot be taken back.",
                f"Retry it with `{runs.retry(record)}`, or reject it.",
            )
        if record["status"] == "completed" and recheck.with_cause_back(desk, [record]):
            ledger.move(desk, record, "undone", "reopen", reason="Its fix is not in the files.")
        if record["status"] == "resolved" and "anchor" in record["metadata"]:
            record["metadata"]["anchor"]["keep_open"] = True  # or it would close itself again
        if desk.actor.may_review:
            mutes.lift_for(desk, record)
        merge.forget_decision(record)
        ledger.move(desk, record, "pending", "reopen")
    return lookup.detailed(desk, record)


def done(desk: Desk, reference: str, notes: str = "", *, expect: str | None = None) -> Suggestion:
    """Report that accepted work was carried out by hand or by an agent."""
    check_length(notes)
    with changing(desk, reference, expect) as record:
        if record["status"] not in ("accepted", "failed"):
            raise lifecycle.refusal(record, "finish")
        if items.effect(record["action"]) == "files" and not desk.actor.is_person:
            _require_change_in_files(desk, record)
        if not runs.is_run(record.get("execution", {})):  # a run stays as it ended
            record["execution"] = {"completed_at": stamp(desk.now()), "result": "success"}
            if notes.strip():
                record["execution"]["output"] = notes.strip()
        if not desk.actor.is_person:
            record["execution"]["completed_by"] = desk.actor.name
        anchors.note_closing(desk, record)
        ledger.move(desk, record, "completed", "finish", notes=notes.strip())
    return lookup.detailed(desk, record)


def _require_change_in_files(desk: Desk, record: Suggestion) -> None:
    from byway.actions.errors import Ambiguous
    from byway.actions.planning import plan_change

    if not desk.has_checkout:
        raise Refused(
            f"This server has no files in which to find the change in {record['suggestion_id']}.",
            "Report it with `byway done` in the checkout that has the change.",
        )
    try:
        plan_change(record["action"], desk.project.root, items.as_filed(record))
    except Ambiguous:
        pass  # the old text is still there, more than once
    except Refused:
        return  # the old text is gone: the change was made, as written or in another way
    raise Refused(
        f"The change in {record['suggestion_id']} is not in the files.",
        "Make it first, or leave it for the person to apply with `byway execute`.",
    )
