"""`byway accept`."""

import click

from byway.cli.approving import show_output, there_option, with_approval, yes_option
from byway.cli.context import json_option
from byway.cli.item_commands import expect_option, for_each, ids_argument
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.inbox.running import execute


@click.command()
@ids_argument
@click.option("--notes", "--reason", default="", help="A note for the agent and the audit trail.")
@click.option("--no-run", is_flag=True, help="Record the decision; `byway execute` runs it later.")
@there_option
@click.option("--commit", is_flag=True, help="Also commit each change, apart from your other work.")
@click.option(
    "--branch", metavar="NAME", help="Commit on a new branch, and leave your files alone."
)
@click.option("--pr", is_flag=True, help="Push a new branch, and open a draft pull request.")
@yes_option
@expect_option
@json_option
def command(
    references: tuple[str, ...],
    notes: str,
    no_run: bool,
    there: bool,
    commit: bool,
    branch: str | None,
    pr: bool,
    yes: bool,
    expect: str | None,
    as_json: bool,
) -> None:
    """Accept items, and apply those that hold an edit or a command.

    Accepting a question agrees with its assumption.
    """
    if commit or pr or branch is not None:
        from byway.cli.publishing import accept_into_git

        if no_run:
            raise click.UsageError("--no-run cannot go with --commit, --branch or --pr.")
        given = execute.Approval(yes, expect)
        accept_into_git(references, given, branch, pr, there, notes, as_json)
        return

    def accept(desk: Desk, reference: str) -> Suggestion:
        place = execute.desk_to_run(desk, reference, there)

        def act(approval: execute.Approval) -> Suggestion:
            return execute.accept(
                desk,
                reference,
                approval,
                notes=notes,
                run=not no_run,
                there=there,
                on_output=show_output,
            )

        return with_approval(place, reference, execute.Approval(yes, expect), act)

    for_each(references, accept, as_json)
