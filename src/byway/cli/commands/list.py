"""`byway list`."""

from typing import Any

import click

from byway.cli.context import emit_json, invocation, json_option
from byway.cli.expired import tell_of_expired
from byway.cli.filters import chosen_projects, filter_options, query_from
from byway.cli.messages import colour, warn
from byway.cli.table import print_table
from byway.core.text import one_line, plural
from byway.inbox import lookup
from byway.inbox.review.overview import Found, Overview
from byway.inbox.staleness.origin import Origins
from byway.project import register
from byway.runtime import reach
from byway.store.query import Query

_FIRST_STEPS = """The inbox is empty. To fill it:
  byway scan           find suggestions in this project
  byway init --global  let your agents file theirs, in every project
  byway demo           or look around a sample first"""
_NOTHING_YET = """The inbox is empty. Your agents are connected, and file here as they work.
  byway scan    find suggestions in this project now"""


@click.command()
@click.option("--status", multiple=True, metavar="LIST", help="Statuses, open or all. [pending]")
@filter_options
@click.option("--limit", default=20, show_default=True, help="0 is no limit.")
@click.option("--offset", default=0, help="How many to skip.")
@json_option
def command(status: tuple[str, ...], limit: int, offset: int, as_json: bool, **flags: Any) -> None:
    """Show the inbox, best first. Filters take comma lists.

    Outside a project, it shows all of your projects.
    """
    query, narrow = query_from(flags, status=status, limit=limit, offset=offset)
    view = chosen_projects(flags)
    found = view.search(query, narrow)
    if waiting := sum(view.each(lambda member: lookup.spooled(member.desk))):
        warn(f"{plural(waiting, 'filing')} in the spool not shown. See `byway doctor`.")
    view.each(lambda member: tell_of_expired(member.desk, seen=not as_json))
    scope = _scope(flags)
    if as_json:
        emit_json(view.labelled(found))
    elif found:
        _print_rows(view, found)
        view.mark_shown(found)
        _print_footer(view, query, len(found), view.count(query, narrow), scope)
    else:
        narrowed = query._replace(limit=20) != Query() or flags["file"] or flags["changed"]
        click.echo(_why_empty(view, bool(narrowed), scope))


def _print_rows(view: Overview, found: list[Found]) -> None:
    origins = {member.id: Origins(member.desk) for member, _ in found}
    print_table(
        [record for _, record in found],
        found[0].member.desk.now(),
        [origins[member.id].label(record, short=True) for member, record in found],
        [member.name for member, _ in found if view.merged],
    )


def _scope(flags: dict[str, Any]) -> str:
    """The flags that make a suggested command cover the same projects."""
    if flags["projects"]:
        import shlex

        return f" --project {shlex.quote(one_line(','.join(flags['projects'])))}"
    return " --all" if flags["everything"] else ""


def _print_footer(view: Overview, query: Query, shown: int, total: int, scope: str) -> None:
    count = f"{shown:,} of {total:,}" if shown < total else f"{total:,}"
    pending = query.statuses == ("pending",)
    summary = ", ".join([f"{count} pending", *_others(view)] if pending else [f"{count} shown"])
    where = f" in {plural(len(view.members), 'project')}" if view.merged else ""
    footer = f"\n{summary}{where}. Next: byway review{scope}, or byway show ID"
    click.echo(click.style(footer, dim=True), err=True, color=colour())


def _others(view: Overview) -> list[str]:
    """Open items that the default view leaves out."""
    counts = view.counts_by_status()
    return [f"{counts[s]:,} {s}" for s in ("accepted", "failed", "deferred") if counts[s]]


def _why_empty(view: Overview, narrowed: bool, scope: str) -> str:
    if not view.counts_by_status().total():
        if view.troubles:
            return "Nothing is pending in the projects that could be read."
        return _how_to_begin(view)
    if narrowed:
        return f"Nothing matches. `byway list{scope} --status all` shows everything."
    others = _others(view)
    rest = f" `byway list{scope} --status open` shows {', '.join(others)}." if others else ""
    return f"Nothing is pending.{rest}"


def _how_to_begin(view: Overview) -> str:
    from byway.hosts.table import is_connected

    start = invocation().starting_point()
    text = _NOTHING_YET if is_connected(start.project) else _FIRST_STEPS
    if view.merged or not register.known(start.project.environ, start.project)[1:]:
        return text
    if reach.sees_all(start.actor):
        return f"{text}\nYour other projects have inboxes of their own: byway list --all"
    if register.is_outside(start.project):
        return "Nothing was filed in this folder. An agent sees only the project that it works in."
    return text
