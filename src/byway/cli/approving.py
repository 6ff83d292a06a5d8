"""Shows an action that needs confirmation, asks, and binds the answer to what was shown."""

from collections.abc import Callable

import click

from byway.core.errors import NeedsConfirmation, Refused
from byway.core.record import Suggestion
from byway.core.text import printable
from byway.inbox import claims, queries
from byway.inbox.desk import Desk
from byway.inbox.execution import Approval
from byway.inbox.preview import preview

yes_option = click.option("-y", "--yes", is_flag=True, help="Confirm a command or a settings edit.")
expect_option = click.option(
    "--expect", metavar="DIGEST", help="Refuse unless the preview still has this digest."
)


def with_approval(
    desk: Desk, reference: str, given: Approval, act: Callable[[Approval], Suggestion]
) -> Suggestion:
    try:
        return act(given._replace(confirmed=False))
    except NeedsConfirmation:
        from byway.cli.card import print_action
        from byway.cli.console import confirm, console, is_interactive

    shown = preview(desk, queries.find(desk, reference))
    shown.require_digest(given.expect)
    print_action(console(stderr=True), shown)
    if not given.confirmed and not is_interactive():
        raise NeedsConfirmation(
            f"{shown.record['suggestion_id']} needs a confirmation, so nothing was done.",
            "Check what is shown above, then run the command again with --yes.",
        )
    if not given.confirmed and not confirm("Go ahead?"):
        raise Refused("Not confirmed, so nothing was done.")
    return act(Approval(confirmed=True, expect=shown.digest))


def show_if_unseen(desk: Desk, reference: str, given: Approval) -> Approval:
    """An edit that was accepted elsewhere is shown against these files before it is applied."""
    record = queries.find(desk, reference)
    if record["status"] != "accepted" or not claims.was_accepted_elsewhere(desk, record):
        return given
    shown = preview(desk, record)
    if shown.warnings or shown.problem or not shown.plan:
        return given  # it is shown for its confirmation, or it cannot run
    from byway.cli.card import print_action
    from byway.cli.console import confirm, console, is_interactive

    shown.require_digest(given.expect)
    print_action(console(stderr=True), shown)
    if is_interactive() and not given.confirmed and not confirm("Apply it?"):
        raise Refused("Not confirmed, so nothing was done.")
    return given._replace(expect=shown.digest)


def show_output(text: str) -> None:
    """A command's output as it comes, on stderr so that stdout stays one JSON value."""
    click.echo(printable(click.unstyle(text).replace("\r\n", "\n")), err=True, nl=False)
