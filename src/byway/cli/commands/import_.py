"""`byway import`."""

import sys
from pathlib import Path

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.inbox.admin import import_
from byway.inbox.desk import Desk


@click.command()
@click.argument("source", metavar="PATH|-")
@json_option
@pass_desk
def command(desk: Desk, source: str, as_json: bool) -> None:
    """Read an export, file or folder. Nothing runs, and newer data here is kept."""
    if source == "-":
        entries = import_.entries_in(sys.stdin.buffer, "The input")
    else:
        entries = import_.entries_at(Path(source))
    counts = import_.import_entries(desk, entries)
    summary = "Added {added:,}, updated {updated:,}, skipped {skipped:,} that were no newer."
    found = any(counts.values())
    emit(as_json, counts, summary.format_map(counts) if found else "It holds no items.")
