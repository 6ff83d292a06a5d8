"""From `list`'s flags to a query, and the inbox in words. It loads without click."""

import os
from typing import Any

from byway.cli.invocation import Invocation, emit_json
from byway.cli.messages import echo, painter, warn
from byway.cli.table import print_table
from byway.core.text import one_line, plural, printable, shorten
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import expiry, filters, listing
from byway.inbox.review.overview import Found, Narrow, Overview
from byway.inbox.staleness.origin import Origins
from byway.project import register
from byway.runtime import reach
from byway.store.query import Query

LIMIT = 20
_PAGE = ("status", "limit", "offset")
_FIRST_STEPS = """The inbox is empty. To fill it:
  byway scan           find suggestions in this project
  byway init --global  let your agents file theirs, in every project
  byway demo           or look around a sample first"""
_NOTHING_YET = """The inbox is empty. Your agents are connected, and file here as they work.
  byway scan    find suggestions in this project now"""
_MOST_NAMED = 10


def show_list(run: Invocation, flags: dict[str, Any]) -> None:
    query, narrow = query_from(flags, **{name: flags[name] for name in _PAGE})
    as_json = flags["as_json"]
    view = run.overview(flags["everything"], filters.split_list(flags["projects"]))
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
        narrowed = query._replace(limit=LIMIT) != Query() or flags["file"] or flags["changed"]
        echo(_why_empty(run, view, bool(narrowed), scope))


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
    echo(painter(err=True)(footer, "dim"), err=True)


def _others(view: Overview) -> list[str]:
    """Open items that the default view leaves out."""
    counts = view.counts_by_status()
    return [f"{counts[s]:,} {s}" for s in ("accepted", "failed", "deferred") if counts[s]]


def _why_empty(run: Invocation, view: Overview, narrowed: bool, scope: str) -> str:
    if not view.counts_by_status().total():
        if view.troubles:
            return "Nothing is pending in the projects that could be read."
        return _how_to_begin(run, view)
    if narrowed:
        return f"Nothing matches. `byway list{scope} --status all` shows everything."
    others = _others(view)
    rest = f" `byway list{scope} --status open` shows {', '.join(others)}." if others else ""
    return f"Nothing is pending.{rest}"


def _how_to_begin(run: Invocation, view: Overview) -> str:
    from byway.hosts.table import is_connected

    start = run.starting_point()
    text = _NOTHING_YET if is_connected(start.project) else _FIRST_STEPS
    if view.merged or not register.known(start.project.environ, start.project)[1:]:
        return text
    if reach.sees_all(start.actor):
        return f"{text}\nYour other projects have inboxes of their own: byway list --all"
    if register.is_outside(start.project):
        return "Nothing was filed in this folder. An agent sees only the project that it works in."
    return text


def query_from(flags: dict[str, Any], **rest: Any) -> tuple[Query, Narrow]:
    def narrow(desk: Desk, query: Query) -> Query:
        query = query._replace(files=tuple(_paths(desk, flags["file"])))
        return filters.within_diff(desk.project, query) if flags["changed"] else query

    query = filters.build_query(
        priority=flags["priority"],
        type=flags["type"],
        agent=flags["agent"],
        text=flags["search"],
        **rest,
    )
    return query, narrow


def _paths(desk: Desk, typed: tuple[str, ...]) -> list[str]:
    """Each path as seen from the root, and from here."""
    names = [*typed, *filters.split_list(typed)]
    return filters.paths_from(desk.project, [*names, *map(os.path.abspath, names)]) if typed else []


def tell_of_expired(desk: Desk, *, seen: bool = True) -> None:
    """The note is repeated until a person has `seen` it, which output for a program is not."""
    if not (expired := expiry.untold(desk)):
        return
    warn(f"{plural(len(expired), 'item')} expired. To bring one back: byway reopen ID")
    for record in expired[:_MOST_NAMED]:
        title = printable(shorten(record["title"], 80))
        echo(f"  {record['suggestion_id']}  {title}", err=True)
    if more := len(expired[_MOST_NAMED:]):
        echo(f"  and {more:,} more: byway list --status expired", err=True)
    if seen:
        listing.mark_shown(desk, expired)
