"""`byway scan`."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.messages import warn
from byway.cli.table import print_table
from byway.core.text import one_line, plural
from byway.detectors.scan import Progress, Scan, scan
from byway.inbox.desk import Desk
from byway.inbox.review import listing

_QUIET_SECONDS = 5


@click.command()
@click.option(
    "--logs",
    type=click.Path(exists=True, path_type=Path),
    metavar="DIR",
    help="Read agents' session logs from here instead of their usual folders.",
)
@click.option(
    "--history",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read this shell history file.",
)
@click.option("--dry-run", is_flag=True, help="Show what would be filed, and write nothing.")
@json_option
@pass_desk
def command(
    desk: Desk, logs: Path | None, history: Path | None, dry_run: bool, as_json: bool
) -> None:
    """Run every detector, file what they find, and close what is fixed."""
    with _progress() as progress:
        result = scan(desk, logs=logs, shell_history=history, dry_run=dry_run, progress=progress)
    for warning in result.warnings:
        warn(warning)
    for name, problem in result.failures.items():
        warn(f"The detector {name} failed, and its items were left as they are: {problem}")
    if as_json:
        emit_json(result.records)
    else:
        _print(desk, result, dry_run)
    if result.failures:
        raise click.exceptions.Exit(1)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    """A status line on a terminal. Elsewhere, a plain line now and then."""

    def describe(step: Progress) -> str:
        return one_line(f"Scanning {step.done + 1}/{step.total}: {step.detector} {step.note}")

    if sys.stderr.isatty():
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        from byway.cli.console import console

        # Without a thread to refresh it: logs are read on several cores only if there is none.
        spinner = Spinner("dots", "Scanning")
        with Live(
            spinner, console=console(stderr=True), auto_refresh=False, transient=True
        ) as live:

            def show(step: Progress) -> None:
                spinner.update(text=Text(describe(step) if step.detector else "Filing"))
                live.refresh()

            yield show
        return
    last = time.monotonic()

    def now_and_then(step: Progress) -> None:
        nonlocal last
        if step.detector and time.monotonic() - last >= _QUIET_SECONDS:
            last = time.monotonic()
            click.echo(describe(step), err=True)

    yield now_and_then


def _print(desk: Desk, result: Scan, dry_run: bool) -> None:
    waiting = [record for record in result.records if record["status"] == "pending"]
    if dry_run:
        for record in waiting:
            click.echo(f"{record['priority']}  {one_line(record['title'])}")
    elif waiting:
        print_table(waiting, desk.now())
        listing.mark_shown(desk, waiting)
    click.echo("\n" * bool(waiting) + _summary(result, dry_run))
    for remark in result.remarks:
        click.echo(one_line(remark))
    for reason, count in Counter(filter(None, result.skipped.values())).items():
        click.echo(f"{plural(count, 'detector')} did not run: {one_line(reason).rstrip('.')}.")
    if waiting and not dry_run:
        click.echo("Next: byway review, or byway show ID")


def _summary(result: Scan, dry_run: bool) -> str:
    if dry_run:
        return f"Found {plural(len(result.records), 'item')}. Nothing was filed."
    outcomes = Counter(record.get("outcome") for record in result.records)
    counts = {
        "new": outcomes["created"],
        "found again": outcomes["repeat"],
        "declined earlier": outcomes["suppressed"],
        "resolved": len(result.resolved),
    }
    parts = [f"{count:,} {label}" for label, count in counts.items() if count]
    snoozed = result.standing().get("snoozed")
    aside = f" Of these, {snoozed:,} snoozed." if snoozed else ""
    return f"Items: {', '.join(parts)}.{aside}" if parts else "Nothing to suggest."
