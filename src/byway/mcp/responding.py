"""The `respond` tool. A decision counts as the person's only once the host has asked them."""

import textwrap
from collections.abc import Container
from typing import Any, NamedTuple

from byway.core import items, lifecycle
from byway.core.actors import PERSON
from byway.core.blobs import short_hash
from byway.core.errors import InvalidInput, NotPermitted
from byway.core.record import Suggestion
from byway.core.text import one_line, plural, printable, shorten
from byway.inbox import binding, lookup
from byway.inbox.desk import Desk
from byway.inbox.review import respond
from byway.inbox.running import execute
from byway.inbox.running.preview import Preview, preview
from byway.mcp.arguments import Strict, read
from byway.mcp.catalogue import DECISIONS, REPORTS
from byway.mcp.tools import summary

_LONGEST_SHOWN = 2000
_WIDTH = 74
_OTHER_ACTIONS = {
    "accepted": "accept",
    "rejected": "reject",
    "deferred": "defer",
    "snooze": "defer",
    "answered": "answer",
    "withdrawn": "withdraw",
    "completed": "done",
}


class Response(Strict):
    id: str
    action: str
    text: str = ""
    until: str = ""
    expect: str = ""


class Confirmation(NamedTuple):
    """A question for the person. `key` changes whenever what they would agree to does."""

    key: str
    message: str
    remedy: str


def respond_to(
    desk: Desk, arguments: dict[str, Any], confirmed: Container[str] = ()
) -> dict[str, Any] | Confirmation:
    """`confirmed` holds the keys of the confirmations that the person has given."""
    response = read(Response, arguments)
    response.action = _OTHER_ACTIONS.get(response.action.lower(), response.action.lower())
    if response.action not in (*REPORTS, *DECISIONS):
        actions = ", ".join((*REPORTS, *DECISIONS))
        raise InvalidInput(
            f"There is no action {response.action[:40]!r}.", f"Use one of {actions}."
        )
    expect = response.expect or None
    record = lookup.find(desk, response.id)
    binding.require(desk, record, expect)
    if response.action == "withdraw":
        return _outcome(respond.withdraw(desk, response.id, response.text))
    if response.action == "done":
        return _outcome(respond.done(desk, response.id, response.text, expect=expect))
    if desk.actor.may_review and not _is_own_case(desk, record, response):
        return _outcome(_decide(desk, response, execute.Approval(expect=expect)))
    shown = preview(desk, record)
    question = _confirmation(shown, response)
    if question.key not in confirmed:
        return question
    agent = desk.actor
    person = PERSON._replace(host=agent.host, session_id=agent.session_id, verified=True)
    approval = execute.Approval(confirmed=True, expect=shown.digest)
    return _outcome(_decide(desk.acting_as(person), response, approval))


def _is_own_case(desk: Desk, record: Suggestion, response: Response) -> bool:
    favours = response.action in ("accept", "answer") and not desk.actor.is_person
    return favours and items.is_by(record, desk.actor.name)


def _decide(desk: Desk, response: Response, approval: execute.Approval) -> Suggestion:
    expect = approval.expect
    match response.action:
        case "accept":
            return execute.accept(desk, response.id, approval, notes=response.text)
        case "reject":
            return respond.reject(desk, response.id, response.text, expect=expect)
        case "defer":
            return respond.defer(
                desk, response.id, response.until or None, response.text, expect=expect
            )
    return respond.answer(desk, response.id, response.text, expect=expect)


def _confirmation(shown: Preview, response: Response) -> Confirmation:
    """Claude Code shows only the first three lines, so what matters most comes first."""
    identifier, action = shown.record["suggestion_id"], response.action
    _refuse_if_hopeless(shown, response)
    remedy = f"The user can run `byway {action} {identifier}` in their own terminal. Carry on."
    lines = [f"{action.capitalize()} {identifier}: {one_line(shown.record['title'])}"]
    diff = shown.plan.diff().rstrip() if action == "accept" and shown.plan else ""
    if action == "accept":
        if shown.warnings and not _fits_on_a_line(shown.command_text):
            raise NotPermitted("The user has to see all of this one before accepting it.", remedy)
        lines += _effects(shown)
    if len(diff) > _LONGEST_SHOWN:
        lines.append(f"The diff below is cut short. All of it: byway show {identifier}")
    if action == "defer":
        lines.append(f"Until: {one_line(response.until or '1d')}")
    if response.text:
        label = "Answer" if action == "answer" else "Note"
        if len(response.text) > _LONGEST_SHOWN:
            label += f" (the first {_LONGEST_SHOWN:,} of {len(response.text):,} characters)"
        lines += textwrap.wrap(f"{label}: {one_line(response.text[:_LONGEST_SHOWN])}", _WIDTH)
    if diff:
        lines.append(printable(shorten(diff, _LONGEST_SHOWN), code=True))
    agreed_to = ascii([shown.digest, action, response.text, response.until])
    return Confirmation(short_hash(agreed_to, 32), printable("\n".join(lines)), remedy)


def _fits_on_a_line(command: str | None) -> bool:
    return bool(command and command.isascii() and command.isprintable() and len(command) <= _WIDTH)


def _refuse_if_hopeless(shown: Preview, response: Response) -> None:
    """Spare the person a question whose yes could not be acted on."""
    record, action = shown.record, response.action
    if action == "answer" and not (response.text.strip() and items.is_question(record)):
        raise InvalidInput("An answer needs a question's id, and the answer as `text`.")
    closed = record["status"] not in lifecycle.UNDECIDED
    if (action in ("accept", "defer") and closed) or (
        action == "reject" and not lifecycle.allows(record, "rejected")
    ):
        raise lifecycle.refusal(record, action)
    if action == "accept" and shown.problem:
        raise shown.problem


def _effects(shown: Preview) -> list[str]:
    if shown.command_text:
        return [*shown.warnings, shown.command_text]
    if shown.plan:
        paths = one_line(printable(", ".join(shown.plan.paths), code=True))
        return [f"Changes {plural(len(shown.plan.paths), 'file')} (can be undone): {paths}"]
    assumption = shown.record["action"].get("assumption")
    return textwrap.wrap(f"Agrees with: {one_line(assumption)}", _WIDTH) if assumption else []


def _outcome(record: Suggestion) -> dict[str, Any]:
    ran = record.get("execution", {})
    details = {
        "files_changed": ran.get("files_changed"),
        "error": ran.get("error"),
        "output": shorten(ran.get("output", ""), 1000),
    }
    return summary(record) | {name: value for name, value in details.items() if value}
