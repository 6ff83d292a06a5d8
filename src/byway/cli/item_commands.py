"""What the commands that act on items share: ids, one result a line, and the exit status."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click
from click.shell_completion import CompletionItem

from byway.cli.context import emit_json, invocation
from byway.cli.invocation import Invocation
from byway.cli.messages import colour, report_error
from byway.core import items, lifecycle, runs
from byway.core.clock import local_text
from byway.core.errors import BywayError, InvalidInput, NotFound
from byway.core.record import Status, Suggestion
from byway.core.text import one_line, shorten
from byway.inbox import lookup
from byway.inbox.delivery import audience
from byway.inbox.desk import Desk
from byway.inbox.review.overview import Overview
from byway.inbox.staleness.origin import Origins

_COMPLETIONS = 40


def complete_id(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    statuses = _statuses_for(ctx.command.name)
    try:
        with Invocation() as run:
            run.start(ctx.find_root().params.get("folder") or ".", None)
            start = run.starting_point()
            several = run.covers_several(False, ())
            here = contextlib.nullcontext(Overview.of(start))
            with run.projects().overview(start.actor) if several else here as view:
                found = view.each(
                    lambda it: lookup.starting_with(it.counted, typed, statuses, _COMPLETIONS)
                )
    except BywayError:
        return []
    return [
        CompletionItem(record["suggestion_id"], help=one_line(record["title"]))
        for records in found
        for record in records
    ]


def _statuses_for(command: str | None) -> tuple[Status, ...]:
    if command == "undo":
        return ("completed",)
    return (
        (*lifecycle.REOPENABLE, "deferred", "accepted") if command == "reopen" else lifecycle.OPEN
    )


id_argument = click.argument("reference", metavar="ID", shell_complete=complete_id)
ids_argument = click.argument(
    "references", metavar="ID...", nargs=-1, required=True, shell_complete=complete_id
)
expect_option = click.option(
    "--expect", metavar="DIGEST", help="Refuse if it has changed since `show` gave this digest."
)


def for_each(
    references: Sequence[str], act: Callable[[Desk, str], Suggestion], as_json: bool
) -> None:
    """Acts on each item in its own project. One item's refusal does not stop the others.

    JSON is a list when several ids are given.
    """
    if len(references) > 1:
        _refuse_stray_words(references)
    results, status = [], 0
    for reference in references:
        try:
            desk = invocation().desk_of(reference)
            record = act(desk, reference)
        except BywayError as error:
            report_error(error)
            status = max(status, error.exit_code)
            continue
        results.append(with_project(desk, record))
        if run_fell_short(record):
            report_error(failure(desk, record))
            status = max(status, 1)
        elif not as_json:
            print_result(desk, record)
    if as_json and (results or len(references) > 1):
        emit_json(results if len(references) > 1 else results[0])
    if status:
        raise click.exceptions.Exit(status)


def with_project(desk: Desk, record: Mapping[str, Any]) -> Mapping[str, Any]:
    """For JSON: an item of another project says which."""
    label = invocation().label_of(desk)
    return {**record, "project": label} if label else record


def _refuse_stray_words(references: Sequence[str]) -> None:
    """In `reject ID not a priority`, the `a` may well be the start of another item's id."""
    for word in references:
        if not word.lower().startswith(items.ID_PREFIX):
            try:
                lookup.find(invocation().desk_of(word), word)
            except NotFound:
                raise InvalidInput(
                    f"{shorten(word, 60)!r} is not an id, so nothing was done.",
                    "Put text in quotes, after its flag. --help lists the flags.",
                ) from None
            except InvalidInput:
                pass  # the start of several ids, which is reported in its turn


def run_fell_short(record: Suggestion) -> bool:
    """Whether its last change was the end of a run that failed, or that someone stopped."""
    details = record["audit_trail"][-1]["details"]
    ended = details.get("from") == "in-progress" and "build" not in details
    return ended and (record["status"] == "failed" or "stopped_by" in record["execution"])


def failure(desk: Desk, record: Suggestion) -> BywayError:
    here = str(desk.project.root)
    anywhere = "start" in record["execution"].get("published", {})  # a new branch
    flag = "" if anywhere or record["execution"].get("worktree", here) == here else " --there"
    return BywayError(
        f"{record['suggestion_id']} failed. {record['execution'].get('error', '')}",
        f"Retry it with `{runs.retry(record)}{flag}`.",
    )


def is_with_a_builder(record: Suggestion) -> bool:
    """A quick build may be over by the time that its start is reported."""
    return bool(runs.building(record)) or "build" in record["audit_trail"][-1]["details"]


def outcome(record: Suggestion) -> tuple[str, str]:
    """One word for what has just happened to the item, and what can follow."""
    identifier = record["suggestion_id"]
    if is_with_a_builder(record):
        verb = "Stopping" if "stopped_by" in record.get("execution", {}) else "Building"
        return verb, f"To follow it: byway show {identifier}"
    match record["audit_trail"][-1]["action"]:
        case "modified":
            return "Modified", ""
        case "revision_requested":
            return "Sent back", f"It waits for {items.author(record)} to file a new version."
        case "request_withdrawn":
            return "Reopened", "It no longer waits for a revision."
        case "answered":
            answer = shorten(record["user_response"]["answer"], 200)
            return "Answered", f"The agent hears: {answer}"
    return _outcome_by_status(record)


def _outcome_by_status(record: Suggestion) -> tuple[str, str]:
    identifier = record["suggestion_id"]
    verb, hint = record["status"].capitalize(), ""
    changed = record.get("execution", {}).get("files_changed")
    if sent := runs.published(record):
        verb, hint = "Sent" if "url" in sent else "Committed", f"It is now {runs.place(sent)}"
        hint += "" if "url" in sent else f". To undo: byway undo {identifier}"
    elif record["status"] == "completed" and changed:
        verb, hint = "Applied", f"Changed {', '.join(changed)}. To undo: byway undo {identifier}"
    elif record["status"] == "undone":
        hint = f"To bring it back to the inbox: byway reopen {identifier}"
    elif record["status"] == "accepted":
        can_run = items.effect(record["action"]) in ("files", "command")
        step = "To run it: byway execute" if can_run else "When it is finished: byway done"
        holder = f"It is with {record['holder']}. " if "holder" in record else ""
        hint = f"{holder}{step} {identifier}"
    elif muted := record["metadata"].get("muted"):
        verb, hint = "Muted", f"{muted} To bring it back: byway mute lift {identifier}"
    elif record["status"] == "deferred":
        hint = f"Back on {local_text(lifecycle.deferred_until(record) or 0)}."
    elif record["status"] == "pending":
        verb = "Reopened" if record["audit_trail"][-1]["details"].get("to") else "Unchanged"
    return verb, hint


def subject(desk: Desk, identifier: str, title: str) -> str:
    label = invocation().label_of(desk)
    return f"{identifier}  {one_line(title)}" + (
        f"  (in {one_line(label['name'])})" if label else ""
    )


def print_result(desk: Desk, record: Suggestion) -> None:
    verb, hint = outcome(record)
    if reason := audience.build_offer(desk, record):
        offer = f"To have it built: byway do {record['suggestion_id']}"
        hint = f"{hint}\n{offer}" if record["status"] == "accepted" else f"{reason} {offer}"
    line = (
        f"{click.style(verb, bold=True)} {subject(desk, record['suggestion_id'], record['title'])}"
    )
    if place := Origins(desk).where_it_ran(record):
        line += f"\n  {one_line(place)}"
    for part in hint.split("\n") if reason else filter(None, [hint]):
        line += "\n  " + click.style(one_line(part), dim=True)
    click.echo(line, color=colour())
