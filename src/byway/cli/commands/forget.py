"""`byway forget`."""

import click

from byway.cli.console import confirm
from byway.cli.context import emit_json, json_option, pass_desk
from byway.core.errors import NeedsConfirmation
from byway.core.text import plural
from byway.inbox.admin import forget_logs
from byway.inbox.desk import Desk


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
@pass_desk
def command(desk: Desk, yes: bool, as_json: bool) -> None:
    """Delete all that was mined from logs and shell history, and the cards made from it.

    The logs and history files themselves, and changes that you accepted, are left alone.
    """
    cards = forget_logs.mined_cards(desk)
    decided = sum(card["status"] not in ("pending", "resolved", "expired") for card in cards)
    loss = f"This also deletes your decisions on {plural(decided, 'card')}, and their undo data."
    if decided and not yes and not confirm(f"{loss} Go on?"):
        raise NeedsConfirmation(f"{loss} Nothing was deleted.", "Confirm with --yes.")
    deleted = forget_logs.forget(desk, cards)
    if as_json:
        emit_json({"cards_deleted": len(cards)})
    elif deleted:
        click.echo(f"Deleted {', '.join(deleted)}.")
        click.echo("The next scan reads the logs again, unless mining.logs is false.")
    else:
        click.echo("There is nothing to forget: nothing here came from logs or shell history.")
