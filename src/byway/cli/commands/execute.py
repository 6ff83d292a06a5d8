"""`byway execute`."""

import click

from byway.cli.approving import show_if_unseen, show_output, there_option, with_approval, yes_option
from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.running import execute


@click.command()
@ids_argument
@there_option
@yes_option
@expect_option
@json_option
def command(
    references: tuple[str, ...],
    there: bool,
    yes: bool,
    expect: str | None,
    as_json: bool,
) -> None:
    """Run accepted items, or retry failed ones."""

    def execute_item(desk: Desk, reference: str) -> Suggestion:
        place = execute.desk_to_run(desk, reference, there)
        return with_approval(
            place,
            reference,
            show_if_unseen(place, reference, execute.Approval(yes, expect)),
            lambda approval: execute.execute(place, reference, approval, show_output),
        )

    for_each(references, execute_item, as_json)
