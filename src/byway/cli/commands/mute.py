"""`byway mute`."""

from collections import defaultdict

import click

from byway.cli.context import emit_json, invocation, json_option, pass_desk
from byway.cli.messages import colour
from byway.core.text import one_line
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes

targets_argument = click.argument("targets", metavar="ID|KEY...", nargs=-1, required=True)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List, add and lift mutes. Three snoozes also add one.

    What is muted leaves the inbox, and filing it again adds nothing. Questions and blocking
    items are never muted.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_mutes, as_json=as_json)


@command.command("list")
@json_option
@pass_desk
def list_mutes(desk: Desk, as_json: bool) -> None:
    """Show what is muted, newest first, and the sources that have gone quiet."""
    found = [*mutes.listed(desk), *mutes.quiet_sources(desk)]
    if not (found or as_json):
        click.echo("Nothing is muted. `byway mute add ID` mutes an item or a key.")
    _report(found, "", as_json)


@command.command()
@targets_argument
@click.option("--reason", default="", help="Whoever files it again is told this.")
@json_option
def add(targets: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Mute items, keys, or single findings of an item."""
    added = [it for desk, own in _by_project(targets) for it in mutes.add(desk, own, reason)]
    _report(added, "Muted ", as_json)


@command.command()
@targets_argument
@json_option
def lift(targets: tuple[str, ...], as_json: bool) -> None:
    """Bring muted items back, or give a quiet source such as agent:NAME a fresh start."""
    lifted = [it for desk, own in _by_project(targets) for it in mutes.lift(desk, own)]
    _report(lifted, "Lifted ", as_json)


def _by_project(targets: tuple[str, ...]) -> list[tuple[Desk, list[str]]]:
    """An id belongs to its item's project, and a key to this one."""
    found = defaultdict(list)
    for target in targets:
        found[invocation().desk_if_id(target)].append(target)
    return list(found.items())


def _report(found: list[mutes.Mute], verb: str, as_json: bool) -> None:
    if as_json:
        emit_json(found)
        return
    for mute in found:
        click.echo(click.style(verb + one_line(mute["key"]), bold=True), color=colour())
        if mute["title"]:
            item = "" if mute["suggestion_id"] == mute["key"] else f"{mute['suggestion_id']}  "
            click.echo(f"  {item}{one_line(mute['title'])}")
        signed = f" ({mute['muted_by']}, {mute['muted_at'][:10]})" if mute["muted_at"] else ""
        click.echo(click.style(f"  {one_line(mute['reason'] + signed)}", dim=True), color=colour())
