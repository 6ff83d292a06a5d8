"""`byway show`."""

import click

from byway.cli.context import emit_json, invocation, json_option
from byway.cli.item_commands import ids_argument, with_project
from byway.core import lifecycle
from byway.core.text import one_line
from byway.inbox.desk import Desk
from byway.inbox.memory import recall
from byway.inbox.review import listing, order
from byway.inbox.running.preview import Preview, preview
from byway.inbox.running.recovery import applied


@click.command()
@ids_argument
@click.option("--why", is_flag=True, help="Also explain its score, level and place in the list.")
@json_option
def command(references: tuple[str, ...], why: bool, as_json: bool) -> None:
    """Show items in full: the case, the exact change and the history."""
    desks = [(invocation().desk_of(reference), reference) for reference in references]
    previews = [(desk, preview(desk, listing.get(desk, reference))) for desk, reference in desks]
    if as_json:
        found = [with_project(desk, _report(desk, shown)) for desk, shown in previews]
        emit_json(found if len(found) > 1 else found[0])
    else:
        _print(previews, why)
        for desk, shown in previews:
            listing.mark_shown(desk, [shown.record])


def _report(desk: Desk, shown: Preview) -> dict[str, object]:
    memory = recall.about(desk, shown.record)
    report = {**shown.record, "digest": shown.digest, "preview": shown.report(), "memory": memory}
    return {**report, "standing": order.standing(desk, shown.record)}


def _ways_to_run(shown: Preview) -> list[str]:
    record, hints = shown.record, []
    verb = "accept" if record["status"] in lifecycle.UNDECIDED else "execute"
    command = f"byway {verb} {record['suggestion_id']}"
    if shown.runs and not shown.problem:
        hints.append(f"To run exactly this: {command} --expect {shown.digest}")
    if shown.there and not shown.there.problem:
        hints.append(
            f"To run it where it was filed: {command} --there --expect {shown.there.digest}"
        )
    return hints if record["status"] in lifecycle.OPEN else []


def _print(previews: list[tuple[Desk, Preview]], why: bool) -> None:
    from rich.text import Text

    from byway.cli.action_view import print_action
    from byway.cli.card import print_card
    from byway.cli.console import console

    out = console()
    for position, (desk, shown) in enumerate(previews):
        if position:
            out.rule(style="dim")
        if label := invocation().label_of(desk):
            out.print(Text(one_line(f"In {label['name']}: {label['root']}"), "blue"))
        print_card(out, desk, shown, full=True, why=why)
        if plan := applied(desk, shown.record):
            out.print("\nThe change that was made:", style="dim")
            print_action(out, Preview(shown.record, "files", plan))
        if hints := _ways_to_run(shown):
            out.print("\n".join(["", *hints]), style="dim", soft_wrap=True)
        elif shown.record["status"] in lifecycle.RESOLVABLE:
            out.print(f"\nTo decide on exactly this: --expect {shown.digest}", style="dim")
