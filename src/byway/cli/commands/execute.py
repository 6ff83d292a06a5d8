"""`byway execute`."""

import click

from byway.cli.approving import show_if_unseen, show_output, with_approval, yes_option
from byway.cli.context import json_option, pass_desk
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.running import execute


@click.command()
@ids_argument
@yes_option
@expect_option
@json_option
@pass_desk
def command(
    desk: Desk, references: tuple[str, ...], yes: bool, expect: str | None, as_json: bool
) -> None:
    """Run accepted suggestions, or retry failed ones, in this worktree."""

    def execute_item(reference: str) -> Suggestion:
        return with_approval(
            desk,
            reference,
            show_if_unseen(desk, reference, execute.Approval(yes, expect)),
            lambda approval: execute.execute(desk, reference, approval, show_output),
        )

    for_each(references, execute_item, as_json)
