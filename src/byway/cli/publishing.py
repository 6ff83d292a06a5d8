"""Shows what would be committed or sent, asks, and binds the answer to what was shown."""

from collections.abc import Sequence
from dataclasses import replace

import click
from rich.console import Console
from rich.text import Text

from byway.cli.action_view import print_diff, print_rows
from byway.cli.approving import show_output
from byway.cli.console import confirm, console, is_interactive
from byway.cli.context import emit_json, invocation
from byway.cli.item_commands import failure, for_each, print_result, run_fell_short, with_project
from byway.cli.messages import report_error
from byway.core.errors import InvalidInput, NeedsConfirmation, Refused
from byway.core.record import Destination, Suggestion
from byway.core.text import printable
from byway.inbox.desk import Desk
from byway.inbox.publishing import wording
from byway.inbox.publishing.outgoing import Outgoing
from byway.inbox.publishing.publish import Unapproved, publish
from byway.inbox.running.execute import Approval


def accept_into_git(
    references: Sequence[str],
    given: Approval,
    branch: str | None,
    pr: bool,
    there: bool,
    notes: str,
    as_json: bool,
) -> None:
    """With neither `branch` nor `pr`, each item is committed in turn on the current branch."""
    if branch is None and not pr:

        def commit(desk: Desk, name: str) -> Suggestion:
            return publish_if_approved(desk, [name], "commit", given, there=there, notes=notes)[0]

        for_each(references, commit, as_json)
        return
    if branch is not None and not branch.strip():
        raise InvalidInput("The branch has no name.", "Give one, such as fix-typo.")
    desk, *others = dict.fromkeys(map(invocation().desk_of, references))
    if others:
        raise InvalidInput(
            "These are not the items of one project, so nothing was done.",
            "Give each project's ids in a command of their own.",
        )
    to: Destination = "pull-request" if pr else "branch"
    done = publish_if_approved(
        desk, references, to, given, branch=branch or "", there=there, notes=notes
    )
    if as_json:
        results = [with_project(desk, record) for record in done]
        emit_json(results if references[1:] else results[0])
    if run_fell_short(done[0]):  # they stand or fall together
        report_error(failure(desk, done[0]))
        raise click.exceptions.Exit(1)
    for record in () if as_json else done:
        print_result(desk, record)


def publish_if_approved(
    desk: Desk,
    references: Sequence[str],
    to: Destination,
    given: Approval,
    *,
    branch: str = "",
    there: bool = False,
    notes: str = "",
) -> list[Suggestion]:
    def act(approval: Approval) -> list[Suggestion]:
        return publish(
            desk,
            references,
            to,
            approval,
            branch=branch,
            there=there,
            notes=notes,
            on_output=show_output,
        )

    try:
        return act(given._replace(confirmed=False))
    except Unapproved as held:
        out = held.outgoing
    print_outgoing(console(stderr=True), out)
    if not out.is_confirmed(given):
        if not is_interactive():
            flags = f"--yes --expect {out.digest}" if out.sends_private else "--yes"
            raise NeedsConfirmation(
                "This needs a confirmation, so nothing was done.",
                f"Check what is shown above, then run the command again with {flags}.",
            )
        if not confirm(question(out)):
            raise Refused("Not confirmed, so nothing was done.")
    return act(Approval(confirmed=True, expect=out.digest))


def question(out: Outgoing) -> str:
    if out.sends_private:
        return "It is private. Send it all the same?"
    return "Send it?" if out.leaves_machine else "Go ahead?"


def print_outgoing(screen: Console, out: Outgoing) -> None:
    if out.leaves_machine:
        _print_text(screen, out.to.replace("-", " ").capitalize(), f"{out.title}\n\n{out.body}")
    for record, plan in zip(out.records, out.plans, strict=False):
        _print_text(screen, "Commit", wording.message(record))
        for change in plan.changes:
            print_diff(screen, replace(plan, changes=[change]).diff())
            screen.print()
    screen.print(Text(printable(out.summary, code=True), "bold"), soft_wrap=True)
    for warning in out.warnings:
        screen.print(Text(printable(warning, code=True), "yellow"), soft_wrap=True)


def _print_text(screen: Console, heading: str, text: str) -> None:
    """Set off by a margin, so that no line of an item can pass for one of Byway's."""
    lines = text.rstrip("\n").split("\n")
    print_rows(screen, [(heading, "bold"), *((f"| {line}".rstrip(), "") for line in lines)])
    screen.print()
