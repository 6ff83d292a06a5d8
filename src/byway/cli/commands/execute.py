"""`byway execute`."""

import click

from byway.cli.approving import (
    expect_option,
    show_if_unseen,
    show_output,
    with_approval,
    yes_option,
)
from byway.cli.context import json_option, pass_desk
from byway.cli.deciding import for_each, ids_argument
from byway.core.record import Suggestion
from byway.inbox import execution
from byway.inbox.desk import Desk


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

    def execute(reference: str) -> Suggestion:
        return with_approval(
            desk,
            reference,
            show_if_unseen(desk, reference, execution.Approval(yes, expect)),
            lambda approval: execution.execute(desk, reference, approval, show_output),
        )

    for_each(references, execute, as_json)
