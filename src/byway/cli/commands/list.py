"""`byway list`."""

from typing import Any

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.expired import tell_of_expired
from byway.cli.filters import filter_options, query_from
from byway.cli.messages import colour, warn
from byway.cli.table import print_table
from byway.core.text import plural
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.inbox.staleness.origin import Origins
from byway.store.query import Query

_FIRST_STEPS = """The inbox is empty. To fill it:
  byway scan    find suggestions in this project
  byway init    let Claude Code and Codex file theirs
  byway demo    or look around a sample first"""
_NOTHING_YET = """The inbox is empty. Your agents are connected, and file here as they work.
  byway scan    find suggestions in this project now"""


@click.command()
@click.option("--status", multiple=True, metavar="LIST", help="Statuses, open or all. [pending]")
@filter_options
@click.option("--limit", default=20, show_default=True, help="0 is no limit.")
@click.option("--offset", default=0, help="How many to skip.")
@json_option
@pass_desk
def command(
    desk: Desk, /, status: tuple[str, ...], limit: int, offset: int, as_json: bool, **flags: Any
) -> None:
    """Show the inbox, best first. Filters take comma lists."""
    query = query_from(desk, flags, status=status, limit=limit, offset=offset)
    records = listing.search(desk, query)
    if waiting := lookup.spooled(desk):
        warn(f"{plural(waiting, 'filing')} in the spool not shown. See `byway doctor`.")
    tell_of_expired(desk, seen=not as_json)
    if as_json:
        emit_json(records)
    elif records:
        print_table(records, desk.now(), Origins(desk))
        listing.mark_shown(desk, records)
        _print_footer(desk, query, len(records))
    else:
        click.echo(_why_empty(desk, query))


def _print_footer(desk: Desk, query: Query, shown: int) -> None:
    total, pending = lookup.count(desk, query), query.statuses == ("pending",)
    count = f"{shown:,} of {total:,}" if shown < total else f"{total:,}"
    parts = [f"{count} pending", *_others(desk)] if pending else [f"{count} shown"]
    footer = f"\n{', '.join(parts)}. Next: byway review, or byway show ID"
    click.echo(click.style(footer, dim=True), err=True, color=colour())


def _others(desk: Desk) -> list[str]:
    """Open items that the default view leaves out."""
    counts = lookup.counts_by_status(desk)
    return [f"{counts[s]:,} {s}" for s in ("accepted", "failed", "deferred") if counts[s]]


def _why_empty(desk: Desk, query: Query) -> str:
    if not lookup.counts_by_status(desk).total():
        from byway.hosts.table import is_connected

        return _NOTHING_YET if is_connected(desk.project) else _FIRST_STEPS
    if query._replace(limit=20) != Query():
        return "Nothing matches. `byway list --status all` shows everything."
    others = _others(desk)
    rest = f" `byway list --status open` shows {', '.join(others)}." if others else ""
    return f"Nothing is pending.{rest}"
