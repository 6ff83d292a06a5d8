"""The words in which an agent hears what became of an item. They follow from the record alone."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from byway.core import items, lifecycle, runs
from byway.core.text import first_few, one_line, printable, shorten
from byway.store.local.outbox import ACTION, NORMAL, QUIET

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_LONGEST_REPLY = 1500


class News(NamedTuple):
    """`is_work` marks a hand-off, which one agent must take up even if no agent filed it.

    With `changed_files`, the hook adds what that means for the copy of the agent that hears it.
    """

    text: str
    urgency: int
    is_work: bool = False
    changed_files: bool = False


def quoted(text: str, limit: int = 200) -> str:
    """Text as one JSON string, which can neither end its line nor close a host's markup."""
    literal = json.dumps(printable(shorten(text, limit)), ensure_ascii=False)
    return shorten(literal[:-1].replace("</", "<\\/"), limit + limit // 2) + '"'


def about(record: Suggestion, *, amended: bool = False) -> News | None:
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    response, run = record.get("user_response", {}), record.get("execution", {})
    said = _said(record)
    if items.awaits_revision(record):
        return _request(record, subject)
    match record["status"]:
        case "completed" if "answer" in response:
            return _answer(record, subject, amended)
        case "rejected":
            advice = "Keep to your assumption." if items.is_question(record) else "Leave it."
            reason = _reply(record, "Reason", response.get("notes")) or " No reason was given."
            return News(f"{subject} was declined by {_decider(record)}.{reason} {advice}", NORMAL)
        case "accepted":
            return _acceptance(record, subject)
        case "completed" if (sent := runs.published(record)) and sent.get("to") != "commit":
            text = f"{subject} was accepted, and is now {quoted(runs.place(sent), 300)}.{said}"
            return News(f"{text} No file of yours changed. Do no work on it.", NORMAL)
        case "completed" | "undone" if change := file_change(record):
            return change._replace(text=change.text + said, urgency=NORMAL)
        case "completed" if "completed_by" not in run:  # or an agent reported it, and knows
            said += "" if runs.is_run(run) else _reply(record, "Note", run.get("output"))
            return News(f"{subject} was accepted, and is done.{said}", NORMAL) if said else None
        case "failed":
            text = f"{subject} was accepted, but carrying it out failed: "
            text += quoted(run.get("error", ""), 300)
            return News(text + said, NORMAL if said else QUIET)
        case "deferred" if response.get("notes") not in (None, record["metadata"].get("muted")):
            if "responded_by" in response:
                return News(f"{subject} was put off by {_decider(record)}.{said}", NORMAL)
    return None


def file_change(record: Suggestion) -> News | None:
    """What its last run, or the undoing of it, did to the files."""
    every = runs.of(record)
    if not (every and (paths := every[-1].get("files_changed"))):
        return None
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    what = "changed" if record["status"] == "completed" else "was undone, which restored"
    named = first_few([quoted(path) for path in paths])
    named += ", in a commit of its own" if runs.published(record) else ""
    return News(f"The accepted item {subject} {what} {named}.", QUIET, changed_files=True)


def left_to_its_branch(record: Suggestion) -> News:
    """For an author that has gone to another branch."""
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    advice = f"It is work on the branch {quoted(items.branch(record))}: leave it to an agent there."
    return News(f"{subject} was accepted by {_decider(record)}.{_said(record)} {advice}", NORMAL)


def taken_back(record: Suggestion) -> News:
    """For an agent that heard of an acceptance or an answer which no longer stands."""
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    if runs.last_was_build(record):
        advice = "Stop any work on it, and tell the user what you have changed for it so far."
        return News(f"Correction: the user gave {subject} to another agent. {advice}", ACTION)
    if items.is_question(record):
        advice = "The question is open again: do not build on that answer."
        return News(f"Correction: the answer to {subject} was taken back. {advice}", ACTION)
    advice = "Stop any work on it, and tell the user what you have changed for it so far."
    return News(f"Correction: the acceptance of {subject} was taken back. {advice}", ACTION)


def request_taken_back(record: Suggestion) -> News:
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    return News(f"The request to revise {subject} no longer stands. Leave it as it is.", NORMAL)


def _request(record: Suggestion, subject: str) -> News:
    request, identifier = record["metadata"]["revision_request"], record["suggestion_id"]
    asked = f"Revision requested: {_name(request['requested_by'])} sent back {subject}."
    tool = "ask" if items.is_question(record) else "add"
    advice = (
        f"It is not declined. Change no files for it: file the whole new version with Byway's "
        f'`{tool}` tool and `revises: "{identifier}"`, or `byway {tool} --revises {identifier}`.'
    )
    comment = _reply(record, "Comment", request["text"])
    if (note := record.get("user_response", {}).get("notes")) != record["metadata"].get("muted"):
        comment += _reply(record, "Later note", note)
    return News(f"{asked}{comment}{_alteration(record)} {advice}", ACTION, is_work=True)


def _said(record: Suggestion) -> str:
    notes = record.get("user_response", {}).get("notes")
    return _reply(record, "Note", notes) + _alteration(record)


def _alteration(record: Suggestion) -> str:
    if "modified_action" not in record.get("user_response", {}):
        return ""
    what = {"files": "edit", "command": "command"}.get(items.effect(record["action"]), "action")
    return f" The reviewer altered the {what}: `byway show {record['suggestion_id']}` has theirs."


def _answer(record: Suggestion, subject: str, amended: bool) -> News:
    response, assumption = record["user_response"], record["action"].get("assumption")
    answer = _reply(record, "Answer", response["answer"])
    answer += _reply(record, "Note", response.get("notes"))
    by = _decider(record)
    if amended:
        advice = "It replaces any earlier answer; revise what you built on that."
        return News(f"Correction: {by} changed the answer to {subject}.{answer} {advice}", ACTION)
    if response.get("assumption_held"):
        return News(f"{subject}: {by} confirmed your assumption.{answer}", QUIET)
    if assumption:
        advice = f"You assumed {quoted(assumption)}; revise what you built on that."
        return News(f"Correction: {by} answered {subject}.{answer} {advice}", ACTION)
    return News(f"{subject} was answered by {by}.{answer}", ACTION)


def _acceptance(record: Suggestion, subject: str) -> News | None:
    if "atom" in record["metadata"]:
        return None  # `byway do` builds these, in a worktree of their own.
    identifier, action = record["suggestion_id"], record["action"]
    note = _said(record)
    accepted = f"{subject} was accepted by {_decider(record)}"
    effect = items.effect(action)
    if effect in ("files", "command"):
        return News(f"{accepted}, and waits for them to run it.{note}", NORMAL if note else QUIET)
    finish = f"then report it with Byway's `respond` tool or `byway done {identifier}`"
    if effect == "record":
        advice = f"If it is work for you, do it when your task allows, {finish}."
        return News(f"{accepted}.{note} {advice}", NORMAL)
    agent = record["metadata"].get("assigned_to") or action.get("agent")
    meant_for = f" It is meant for the agent {quoted(agent, 60)}." if agent else ""
    advice = f"Read `byway show {identifier}`, do it when your task allows, {finish}."
    return News(f"Hand-off: {accepted}.{note}{meant_for} {advice}", ACTION, is_work=True)


def file_line(record: Suggestion) -> str | None:
    """What an agent that opens one of the item's files should know."""
    subject = f"{record['suggestion_id']} {quoted(record['title'])}"
    if record["status"] == "rejected":
        reason = record.get("user_response", {}).get("notes")
        return f"declined: {subject}" + (f" because {quoted(reason, 160)}" if reason else "")
    if record["status"] in lifecycle.RESOLVABLE:
        return f"{record['status']}: {subject}"
    return None


def _decider(record: Suggestion) -> str:
    return _name(record.get("user_response", {}).get("responded_by", "user"))


def _name(name: str) -> str:
    return "the user" if name == "user" else quoted(one_line(name), 60)


def _reply(record: Suggestion, label: str, text: str | None) -> str:
    if not text:
        return ""
    limit = _LONGEST_REPLY if label in ("Answer", "Comment") else _LONGEST_REPLY // 3
    rest = f" (all of it: `byway show {record['suggestion_id']}`)" if len(text) > limit else ""
    return f" {label}: {quoted(text, limit)}{rest}."
