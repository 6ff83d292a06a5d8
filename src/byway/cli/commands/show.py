"""`byway show`."""

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.item_commands import ids_argument
from byway.core import lifecycle
from byway.inbox.desk import Desk
from byway.inbox.memory import recall
from byway.inbox.review import listing
from byway.inbox.running.preview import Preview, preview
from byway.inbox.running.recovery import applied


@click.command()
@ids_argument
@json_option
@pass_desk
def command(desk: Desk, references: tuple[str, ...], as_json: bool) -> None:
    """Show suggestions in full: the case, the exact change, the score and the history."""
    previews = [preview(desk, listing.get(desk, reference)) for reference in references]
    if as_json:
        found = [_report(desk, shown) for shown in previews]
        emit_json(found if len(found) > 1 else found[0])
    else:
        _print(desk, previews)
        listing.mark_shown(desk, [shown.record for shown in previews])


def _report(desk: Desk, shown: Preview) -> dict[str, object]:
    memory = recall.about(desk, shown.record)
    return {**shown.record, "digest": shown.digest, "preview": shown.report(), "memory": memory}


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


def _print(desk: Desk, previews: list[Preview]) -> None:
    from byway.cli.action_view import print_action
    from byway.cli.card import print_card
    from byway.cli.console import console

    out = console()
    for position, shown in enumerate(previews):
        if position:
            out.rule(style="dim")
        print_card(out, shown, recall.about(desk, shown.record), desk.now(), full=True)
        if plan := applied(desk, shown.record):
            out.print("\nThe change that was made:", style="dim")
            print_action(out, Preview(shown.record, "files", plan))
        if hints := _ways_to_run(shown):
            out.print("\n".join(["", *hints]), style="dim", soft_wrap=True)
        elif shown.record["status"] in lifecycle.RESOLVABLE:
            out.print(f"\nTo decide on exactly this: --expect {shown.digest}", style="dim")
