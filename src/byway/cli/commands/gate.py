"""`byway gate`."""

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.table import print_table
from byway.core import lifecycle
from byway.core.text import plural
from byway.inbox.desk import Desk
from byway.inbox.review import gates


@click.command()
@json_option
@pass_desk
def command(desk: Desk, as_json: bool) -> None:
    """Exit 1 while a P0 security or critical-fix item is not fixed or turned down."""
    blocking = gates.blocking(desk)
    if as_json:
        emit_json({"passed": not blocking, "blocking": blocking})
    elif blocking:
        print_table(blocking, desk.now())
        click.echo(f"\nBlocked by {plural(len(blocking), 'item')}. Finish or reject each.")
        if closed := [r["suggestion_id"] for r in blocking if r["status"] not in lifecycle.OPEN]:
            click.echo("Some are closed, but not fixed in these files. To decide on them again:")
            click.echo(f"  byway reopen {' '.join(closed)}")
    else:
        click.echo("Nothing is blocking.")
    if blocking:
        raise click.exceptions.Exit(1)
