"""Shows an action that needs confirmation, asks, and binds the answer to what was shown."""

from collections.abc import Callable

import click

from byway.core.errors import NeedsConfirmation, Refused
from byway.core.record import Suggestion
from byway.core.text import printable
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.running.execute import Approval
from byway.inbox.running.preview import Preview, preview, unseen_edit

there_option = click.option(
    "--there", is_flag=True, help="Apply it in the worktree where it was filed, not in this one."
)
yes_option = click.option("-y", "--yes", is_flag=True, help="Confirm without being asked.")


def with_approval(
    desk: Desk, reference: str, given: Approval, act: Callable[[Approval], Suggestion]
) -> Suggestion:
    try:
        return act(given._replace(confirmed=False))
    except NeedsConfirmation:
        shown = preview(desk, lookup.find(desk, reference))
    _show_and_ask(desk, shown, given, "Go ahead?")
    return act(Approval(confirmed=True, expect=shown.digest))


def show_if_unseen(desk: Desk, reference: str, given: Approval) -> Approval:
    if shown := unseen_edit(desk, reference):
        _show_and_ask(desk, shown, given, "Apply it?")
        return given._replace(expect=shown.digest)
    return given


def _show_and_ask(desk: Desk, shown: Preview, given: Approval, question: str) -> None:
    """With no terminal to ask on, only what carries a warning is held back."""
    from byway.cli.action_view import print_action
    from byway.cli.console import confirm, console, is_interactive

    shown.require_digest(desk, given.expect)
    print_action(console(stderr=True), shown)
    if given.confirmed:
        return
    if is_interactive():
        if not confirm(question):
            raise Refused("Not confirmed, so nothing was done.")
    elif shown.warnings:
        raise NeedsConfirmation(
            f"{shown.record['suggestion_id']} needs a confirmation, so nothing was done.",
            "Check what is shown above, then run the command again with --yes.",
        )


def show_output(text: str) -> None:
    """A command's output as it comes, on stderr so that stdout stays one JSON value."""
    click.echo(printable(click.unstyle(text).replace("\r\n", "\n")), err=True, nl=False)
