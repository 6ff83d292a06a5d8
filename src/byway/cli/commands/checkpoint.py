"""`byway checkpoint`."""

from pathlib import Path

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.messages import warn
from byway.cli.table import print_table
from byway.core.text import plural
from byway.documents.workflows import read_checkpoint
from byway.inbox.desk import Desk
from byway.inbox.review import gates
from byway.runtime import upkeep


@click.command()
@click.argument("workflow", type=click.Path(path_type=Path))
@click.argument("step")
@click.option("--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Then exit 1.")
@json_option
@pass_desk
def command(desk: Desk, workflow: Path, step: str, timeout: float | None, as_json: bool) -> None:
    """Honour the suggestion_checkpoint of STEP in a workflow file.

    Shows what is pending at its priorities, and waits for review only if it says so.
    """
    checkpoint = read_checkpoint(workflow, step)
    priorities = checkpoint["auto_surface_priority"] if checkpoint["enabled"] else []
    surfaced = gates.awaiting_review(desk, priorities)
    if surfaced and not as_json:
        print_table(surfaced, desk.now())
    elif not as_json:
        click.echo(
            "Nothing to review." if checkpoint["enabled"] else "This step has no checkpoint."
        )
    unreviewed = []
    if priorities and checkpoint["review_before_next_step"]:
        if surfaced:
            warn(f"Waiting for {plural(len(surfaced), 'item')} to be decided: byway review")
        unreviewed = gates.wait_for_review(desk, priorities, timeout, upkeep.run)
    if as_json:
        emit_json({"passed": not unreviewed, "enabled": checkpoint["enabled"], "items": surfaced})
    if unreviewed:
        warn(f"The time is up, with {len(unreviewed):,} still pending.")
        raise click.exceptions.Exit(1)
