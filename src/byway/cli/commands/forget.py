"""`byway forget`."""

import click

from byway.cli.console import confirm, is_interactive
from byway.cli.context import emit, emit_json, json_option, pass_desk
from byway.core.errors import NeedsConfirmation
from byway.core.text import one_line, plural
from byway.inbox.admin import erase, forget_logs
from byway.inbox.desk import Desk


@click.command()
@click.argument("reference", metavar="[ID]", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
@pass_desk
def command(desk: Desk, reference: str | None, yes: bool, as_json: bool) -> None:
    """Erase one item everywhere, backups included; or all that came from logs and shell history.

    The logs and history files themselves, and changes that you accepted, are left alone.
    """
    if reference is None:
        _forget_logs(desk, yes, as_json)
        return
    record = erase.to_forget(desk, reference)
    identifier = record["suggestion_id"]
    loss = f"This erases {identifier} ({one_line(record['title'])}), its history and its undo data."
    if not yes and is_interactive() and not confirm(f"{loss} Go on?"):
        raise NeedsConfirmation("Not confirmed, so nothing was erased.", "Confirm with --yes.")
    erase.forget(desk, identifier)
    lines = [f"Erased {identifier}."]
    if desk.store.parts[0].is_remote and not record["metadata"].get("private"):
        lines.append("The database's own backups, and teammates' machines, may still hold it.")
    emit(as_json, {"erased": identifier}, *lines)


def _forget_logs(desk: Desk, yes: bool, as_json: bool) -> None:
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
