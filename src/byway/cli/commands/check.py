"""`byway check`."""

from itertools import groupby

import click

from byway.cli.context import emit_json, json_option, pass_project
from byway.cli.messages import colour
from byway.core.text import one_line, plural, shorten
from byway.detectors.check import Report, as_sarif, check
from byway.detectors.finding import Finding
from byway.project.project import Project

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_NOTHING_TO_READ = (
    "There are no context files to check, such as CLAUDE.md or AGENTS.md.\n"
    "`byway scaffold init` starts a set."
)


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sarif"]),
    default="text",
    show_default=True,
)
@click.option("--info", is_flag=True, help="List the info notes in text output too.")
@json_option
@pass_project
def command(project: Project, form: str, info: bool, as_json: bool) -> None:
    """Find what agents' instruction files say that is not true. Exits 1 on errors."""
    if as_json and form == "sarif":
        raise click.UsageError("--json and --format sarif are different outputs. Choose one.")
    report = check(project)
    if form == "sarif":
        emit_json(as_sarif(report))
    elif as_json or form == "json":
        emit_json(report.as_json())
    else:
        click.echo("\n".join(_lines(report, info)), color=colour())
    if report.count("error"):
        raise click.exceptions.Exit(1)


def _lines(report: Report, info: bool) -> list[str]:
    if not report.files and not report.findings:
        return [_NOTHING_TO_READ]
    shown = [finding for finding in report.findings if info or finding.severity != "info"]
    lines = []
    for _, findings in groupby(shown, key=lambda finding: finding.file):
        lines += [*(line for finding in findings for line in _finding_lines(finding)), ""]
    counts = (
        f"{plural(report.count('error'), 'error')}, {plural(report.count('warning'), 'warning')}"
    )
    lines.append(f"Score {report.score}/100: {counts} in {plural(len(report.files), 'file')}.")
    if hidden := len(report.findings) - len(shown):
        kinds = sorted({one_line(f.kind) for f in report.findings if f.severity == "info"})
        lines.append(f"`byway check --info` lists {plural(hidden, 'note')} ({', '.join(kinds)}).")
    if faults := [finding for finding in shown if finding.severity != "info" and finding.file]:
        edits = sum(finding.action is not None for finding in faults)
        ready = f", {edits:,} with the edit ready to accept" if edits else ""
        lines.append(f"`byway scan` puts them in the inbox{ready}.")
    if report.is_shallow:
        lines.append("This clone is shallow, so it finds less. `git fetch --unshallow` mends that.")
    return lines


def _finding_lines(finding: Finding) -> list[str]:
    place = one_line(":".join(str(part) for part in (finding.file, finding.line) if part))
    label = click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
    code = click.style(f"[{one_line(finding.kind)}]", dim=True)
    first = f"{label}: {shorten(one_line(finding.message), 400)} {code}"
    notes = [click.style(f"    {one_line(line)}", dim=True) for line in finding.evidence]
    return [f"{click.style(place, bold=True)}: {first}" if place else first, *notes]
