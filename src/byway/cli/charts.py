"""The analytics report as text and bar charts."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from byway.core.analytics import Acceptance, Durations, Group, Period, Report, duration_text
from byway.core.text import one_line, plural, shorten

_BAR = 20
_MOST_ROWS = 12
_WIDEST_NAME = 24


def print_report(out: Console, report: Report) -> None:
    period = f"The last {plural(report['days'], 'day')}" if report["days"] else "All time"
    out.print(period, style="bold")
    summary = _grid()
    for label, text in _summary(report):
        summary.add_row(Text(label, "dim"), Text(text))
    out.print(summary)
    charts = {
        "agent": report["by_agent"],
        "type": report["by_type"],
        "priority": report["by_priority"],
        "detector": report["by_detector"],
    }
    names = [_name(group) for groups in charts.values() for group in groups[:_MOST_ROWS]]
    width = max(map(cell_len, names), default=0)
    for subject, groups in charts.items():
        if groups:
            out.print(f"\nAccepted, by {subject}", style="bold")
            _print_groups(out, groups, width)
    if trend := report["trend"]:
        each = "day" if trend[0]["days"] == 1 else plural(trend[0]["days"], "day")
        out.print(f"\nFiled, each {each}", style="bold")
        _print_trend(out, trend, width)


def _summary(report: Report) -> Iterator[tuple[str, str]]:
    runs, repeats, questions = report["executions"], report["repeats"], report["questions"]
    yield "Filed", plural(report["filed"], "item")
    yield "Accepted", _accepted(report["acceptance"])
    if report["time_to_decision"]["count"]:
        yield "Decided in", _durations(report["time_to_decision"])
    if total := runs["succeeded"] + runs["failed"]:
        took = f"; {_durations(runs['duration'])}" if runs["duration"]["count"] else ""
        yield "Succeeded", f"{runs['success_rate']:.0%} of {plural(total, 'run')}{took}"
    kinds = f"{repeats['folded']:,} of open items, {repeats['suppressed']:,} of declined or muted"
    yield (
        "Repeats",
        f"{repeats['absorbed']:,} absorbed" + (f": {kinds}" if repeats["absorbed"] else ""),
    )
    asked = f"{questions['asked']:,} asked without blocking"
    if questions["held_rate"] is not None:
        tested = questions["held"] + questions["corrected"]
        asked += (
            f"; the assumption held for {questions['held_rate']:.0%} "
            f"({questions['held']:,} of {tested:,})"
        )
    yield "Questions", asked


def _name(group: Group) -> str:
    return shorten(one_line(group["name"]), _WIDEST_NAME)


def _print_groups(out: Console, groups: list[Group], width: int) -> None:
    chart = _grid()
    for group in groups[:_MOST_ROWS]:
        name = set_cell_size(_name(group), width)
        figure = Text(_accepted(group)).append("  quiet" if group["quiet"] else "", "yellow")
        chart.add_row(Text(name), _bar(out, group["rate"] or 0, "green"), figure)
    out.print(chart)
    if len(groups) > _MOST_ROWS:
        out.print(f"and {len(groups) - _MOST_ROWS:,} more, in --json and --csv", style="dim")


def _print_trend(out: Console, trend: list[Period], width: int) -> None:
    chart, most = _grid(), max(period["filed"] for period in trend) or 1
    for period in trend:
        figure = Text(f"{period['filed']:,}".rjust(len(f"{most:,}")))
        if period["rate"] is not None:
            figure.append(f"  accepted {_accepted(period)}", "dim")
        chart.add_row(
            period["start"].ljust(width), _bar(out, period["filed"] / most, "cyan"), figure
        )
    out.print(chart)


def _grid() -> Table:
    return Table.grid(padding=(0, 2))


def _bar(out: Console, share: float, colour: str) -> Text:
    full, empty = "#." if out.options.ascii_only else "█·"
    length = max(round(share * _BAR), share > 0)
    return Text.assemble((full * length, colour), (empty * (_BAR - length), "dim"), no_wrap=True)


def _accepted(found: Acceptance) -> str:
    if found["rate"] is None:
        return "none decided"
    return (
        f"{found['rate']:.0%} ({found['accepted']:,} of {found['accepted'] + found['rejected']:,})"
    )


def _durations(found: Durations) -> str:
    median, mean = found["median_seconds"] or 0, found["mean_seconds"] or 0
    return f"median {duration_text(median)}, mean {duration_text(mean)}"
