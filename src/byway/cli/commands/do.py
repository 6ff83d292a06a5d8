"""`byway do`: have one item built."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from byway.building import do, work
from byway.cli import item_commands
from byway.cli.approving import show_output
from byway.cli.context import emit_json, invocation, json_option
from byway.cli.item_commands import expect_option, for_each, id_argument
from byway.core.text import first_few, one_line, plural, printable
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.running import runs
from byway.inbox.running.preview import preview


@click.command("do")
@id_argument
@click.option("--background", is_flag=True, help="Return at once. `byway show` has the progress.")
@click.option("--land", is_flag=True, help="Also commit it to the branch that it was built from.")
@click.option("--stop", is_flag=True, help="End its build. The work so far is kept.")
@click.option("--dry-run", is_flag=True, help="Show what would be built. Writes nothing.")
@click.option(
    "--brain-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Look for the atom in this folder's suggestions/.",
)
@expect_option
@json_option
def command(
    reference: str,
    background: bool,
    land: bool,
    stop: bool,
    dry_run: bool,
    brain_dir: Path | None,
    expect: str | None,
    as_json: bool,
) -> None:
    """Have an agent build an item. The change comes back to it, for you to accept.

    The agent works in a worktree of its own, so your files and branches stay as they are. The
    setting `models.provider` chooses between Claude Code and Codex.

    ID is any open item's id. For an atom, an idea from `byway suggest`, give its id or text that
    only it matches.
    """
    if stop + dry_run + (land or background) > 1:
        raise click.UsageError("--stop and --dry-run each go alone.")
    desk = invocation().desk_if_id(reference, quick=dry_run)
    item = work.find(desk, reference, brain_dir)
    if stop:
        identifier = item.record["suggestion_id"] if item.record else item.id
        return for_each([identifier], runs.stop, as_json)
    if dry_run:
        result = do.dry_run(desk, item)
    else:
        try:
            result = do.build(
                desk,
                item,
                land=land,
                in_background=background,
                expect=expect,
                on_output=show_output,
            )
        except KeyboardInterrupt:
            again = f"byway do {shlex.quote(reference)}"
            click.echo(printable(f"\nAny work so far is kept. To go on: {again}"), err=True)
            raise
    if as_json:
        emit_json(item_commands.with_project(desk, asdict(result)))
    else:
        click.echo(printable("\n".join(_lines(desk, result))))
    held_back = land and result.outcome == "proposed"
    if result.passed is False or result.outcome == "stopped" or held_back:
        raise click.exceptions.Exit(1)
    return None


def _lines(desk: Desk, result: do.Result) -> Iterator[str]:
    identifier = result.suggestion_id or result.id
    subject = item_commands.subject(desk, identifier or result.id, result.title)
    changed = f"{plural(len(result.files), 'file')}: {one_line(first_few(result.files, 10))}"
    reasons = [f"  {one_line(reason)}" for reason in result.reasons]
    if result.passed is None:
        reasons.append("  Nothing was checked: no `verify` command is set.")
    elif result.passed:
        reasons.append(f"  The check `{one_line(result.verify or '')}` passed.")
    match result.outcome:
        case "brief":
            yield f"{result.brief}\nNothing was built or changed."
        case "dry-run":
            yield f"dry-run: {identifier} would be built on {result.branch}, from {result.base}."
            yield f"Agent: {result.agent}"
            yield f"Check: {result.verify or 'none is set'}"
            yield f"Prompt:\n\n{result.brief}"
        case "started":
            yield f"Building {subject}"
            yield f"  To follow it: byway show {identifier}"
            yield f"  To stop it:   byway do {identifier} --stop"
        case "proposed":
            yield from (f"Built {subject}", f"  It changes {changed}", *reasons)
            if result.left_on_branch:
                rest = one_line(first_few(result.left_on_branch))
                yield f"  A patch cannot carry {rest}. All of it is on {result.branch}."
            yield f"  To see it:   byway show {identifier}"
            if result.left_on_branch:
                yield f"  To land it:  byway do {identifier} --land"
            elif result.passed is not False:
                there = preview(desk, lookup.find(desk, identifier)).there
                yield f"  To apply it: byway accept {identifier}{' --there' if there else ''}"
            if result.passed is False:
                yield f"  To have it corrected: byway do {identifier}"
        case "landed":
            yield from (f"Landed {subject}", f"  {result.base} has the change to {changed}")
            yield from (*reasons, f"  To undo: byway undo {identifier}")
        case _:
            yield f"{result.outcome.capitalize()} {subject}"
            yield from reasons[: len(result.reasons)]
            yield f"  To have the agent try again: byway do {shlex.quote(identifier)}"
