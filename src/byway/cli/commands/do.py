"""`byway do`: have one item built, checked and landed."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from byway.cli.approving import show_output
from byway.cli.context import emit_json, invocation, json_option
from byway.core import items
from byway.core.errors import NotFound
from byway.core.text import one_line, plural, printable
from byway.shortlist import do, work


@click.command("do")
@click.argument("reference", metavar="ID")
@click.option("--land", is_flag=True, help="Check a parked branch again and fast-forward to it.")
@click.option("--dry-run", is_flag=True, help="Show what would be built. Writes nothing.")
@click.option(
    "--brain-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Look for the atom in this folder's suggestions/.",
)
@json_option
def command(
    reference: str, land: bool, dry_run: bool, brain_dir: Path | None, as_json: bool
) -> None:
    """Have an agent build an item on a branch of its own.

    ID is an atom's id, text that matches one atom, or the id of an accepted hand-off.
    A big or unsafe item prints a planning brief instead.
    """
    if land and dry_run:
        raise click.UsageError("Give only one of --land and --dry-run.")
    run, is_id = invocation(), reference.startswith(items.ID_PREFIX)
    desk = run.desk(quick=dry_run)
    with contextlib.suppress(NotFound):  # it may be an atom's text after all
        desk = run.desk_of(reference) if is_id else desk
    item = work.find(desk, reference, brain_dir)
    if land:
        result = do.land(desk, item, show_output)
    else:
        result = do.build(desk, item, dry_run=dry_run, on_output=show_output)
    if as_json:
        emit_json(asdict(result))
    else:
        click.echo(printable("\n".join(_lines(result))))
    if result.passed is False:
        raise click.exceptions.Exit(1)


def _lines(result: do.Result) -> Iterator[str]:
    changed = f"{plural(len(result.files), 'file')}: {one_line(', '.join(result.files))}"
    match result.outcome:
        case "brief":
            yield f"{result.brief}\nNothing was built or changed."
        case "dry-run":
            yield f"dry-run: {result.id} would be built on {result.branch}, from {result.base}."
            yield f"Agent: {result.agent}"
            yield f"Check: {result.verify or 'none is set, so the branch would be parked'}"
            yield f"Prompt:\n\n{result.brief}"
        case "parked":
            yield f"parked: {result.branch} changes {changed}"
            yield from (f"  {one_line(reason)}" for reason in result.reasons)
            yield f"Review it: git diff {shlex.quote(f'{result.base}...{result.branch}')}"
            yield f"Land it:   byway do {shlex.quote(result.id)} --land"
        case _:
            yield f"{result.outcome}: {result.base} now has the change to {changed}"
