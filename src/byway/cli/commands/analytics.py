"""`byway analytics`."""

from typing import Any

import click

from byway.cli.context import emit_json, json_option
from byway.cli.filters import chosen_projects, project_options
from byway.core.errors import InvalidInput
from byway.inbox.monitoring import analytics


@click.command()
@click.option("--days", type=int, metavar="N", help="Only the last N days. [all time]")
@click.option("--csv", "as_csv", is_flag=True, help="Print one figure a row.")
@project_options
@json_option
def command(days: int | None, as_csv: bool, as_json: bool, **flags: Any) -> None:
    """Show what gets accepted, how fast, and what the inbox has spared you."""
    if as_csv and as_json:
        raise InvalidInput("Both --csv and --json were given.", "Choose one.")
    report = analytics.report(chosen_projects(flags), days)
    if as_json:
        emit_json(report)
    elif as_csv:
        click.echo(analytics.as_csv(report), nl=False)
    else:
        from byway.cli.charts import print_report
        from byway.cli.console import console

        print_report(console(), report)
