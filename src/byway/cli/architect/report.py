"""Prints decisions and what they are waiting for."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from byway.cli.context import emit_json
from byway.cli.messages import colour, warn
from byway.cli.table import fit, terminal_width, width_of
from byway.core.text import one_line, printable

if TYPE_CHECKING:
    from byway.decisions.confirmation import Confirmed
    from byway.decisions.engine import Need
    from byway.documents.decision_records import Decision

_WIDEST = 100


def heading(text: str) -> None:
    click.secho(one_line(text), bold=True, color=colour())


def paragraph(text: str, first: str = "") -> None:
    """Wrapped for a person; one line for a program."""
    line, rest = first + one_line(text), " " * len(first)
    if width := terminal_width():
        line = textwrap.fill(
            line,
            min(width, _WIDEST),
            subsequent_indent=rest,
            break_on_hyphens=False,
            break_long_words=False,
        )
    click.echo(line)


def print_facts(facts: Mapping[str, Sequence[str]]) -> None:
    for title, lines in facts.items():
        if lines:
            click.echo()
            heading(title)
        for line in lines:
            paragraph(line, "  - " if len(lines) > 1 else "  ")


def print_step(need: Need, progress: str = "") -> None:
    for note in need.notes:
        paragraph(note)
    click.echo()
    heading(f"{need.slug}: {need.step} {progress}")
    paragraph(need.instruction)
    print_facts(need.facts)
    click.echo()


def print_need(need: Need, as_json: bool) -> None:
    """The step, and how to answer it without prompts."""
    if as_json:
        emit_json(asdict(need))
        return
    print_step(need)
    if need.step == "deliberation":
        heading(f"To confirm: byway decide confirm {need.slug} --expect {need.digest}")
    if need.worksheet:
        heading(
            f"Fill this in, and give it to `byway decide answer {need.slug} FILE` (- for stdin):"
        )
        click.echo(printable(need.worksheet), nl=False)


def print_confirmed(result: Confirmed, as_json: bool) -> None:
    for warning in result.warnings:
        warn(warning)
    if as_json:
        emit_json(asdict(result))
        return
    heading(f"Confirmed {result.chosen}: {result.path}")
    print_facts(
        {
            "Deferred, as it does not solve them": result.deferred,
            "Not deferred, as they have a record": result.skipped,
            "Paused features that can now go on": result.paused_features,
        }
    )


def print_decisions(decisions: Sequence[Decision], as_json: bool, nothing: str) -> None:
    if as_json:
        emit_json([each.brief() for each in decisions])
        return
    status_width = max((len(each.status) for each in decisions), default=0)
    slug_width = min(max((width_of(one_line(each.slug)) for each in decisions), default=0), 40)
    columns = terminal_width()
    for each in decisions:
        slug = one_line(each.slug)  # never cut, since it is what the other commands take
        slug = fit(slug, max(slug_width, width_of(slug)))
        line = f"{each.status:<{status_width}}  {each.date:<10}  {slug}  {one_line(each.problem)}"
        click.echo(fit(line, columns).rstrip() if columns else line)
    if not decisions:
        click.echo(nothing)
