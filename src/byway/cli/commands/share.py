"""`byway share`."""

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.cli.item_commands import id_argument
from byway.core import jsontext
from byway.core.errors import NeedsConfirmation
from byway.core.text import one_line, printable_json
from byway.inbox.admin import share
from byway.inbox.desk import Desk


@click.command()
@id_argument
@click.option("-y", "--yes", is_flag=True, help="Do not show it and ask first.")
@json_option
@pass_desk
def command(desk: Desk, reference: str, yes: bool, as_json: bool) -> None:
    """Share a private item, such as one made from your logs, with the team."""
    record = share.to_share(desk, reference)
    if not yes:
        from byway.cli.console import confirm

        # The whole record, since a card leaves fields out and all of them would be sent.
        click.echo(printable_json(jsontext.dumps(record, 2)), err=True)
        if not confirm("Share all of this with everyone who uses the store?"):
            raise NeedsConfirmation(
                "Not confirmed, so nothing was shared.",
                "Check what is shown above, then run the command again with --yes.",
            )
    shared = share.share(desk, record)
    emit(as_json, shared, f"Shared {shared['suggestion_id']}  {one_line(shared['title'])}")
