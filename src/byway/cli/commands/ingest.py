"""`byway ingest`."""

from collections import Counter

import click

from byway.cli.adding import read_input
from byway.cli.context import emit_json, json_option, pass_desk, warn
from byway.core.text import plural
from byway.inbox.desk import Desk
from byway.inbox.filing.ingest import ingest


@click.command()
@click.argument("files", metavar="FILE|-...", nargs=-1, required=True)
@click.option("--source", metavar="NAME", help="Keeps this report apart from others by its tool.")
@click.option("--partial", is_flag=True, help="The run covered only some files: close nothing.")
@json_option
@pass_desk
def command(
    desk: Desk, files: tuple[str, ...], source: str | None, partial: bool, as_json: bool
) -> None:
    """File the findings in SARIF, JUnit XML or a validator's output.

    A rerun updates its items, and closes those that are gone.

    \b
      ruff check --output-format sarif | byway ingest -
    """
    texts = [("The input" if name == "-" else name, read_input(name)) for name in files]
    synced = ingest(desk, texts, source, partial=partial)
    outcomes = Counter(record["outcome"] for record in synced.filed)
    for tool in synced.unfinished:
        warn(f"The run of {tool} failed, so its report may lack findings. It closed nothing.")
    if outcomes["spooled"]:
        spooled = plural(outcomes["spooled"], "finding")
        warn(f"The store is unavailable: {spooled} spooled. Ingest again to close what is gone.")
    if as_json:
        emit_json(synced.filed)
    elif not synced.filed or len(synced.filed) > outcomes["spooled"]:
        click.echo(
            f"{plural(len(synced.filed), 'finding')}: {outcomes['created']:,} new, "
            f"{outcomes['repeat']:,} known, {outcomes['suppressed']:,} declined before. "
            f"Closed {len(synced.resolved):,} no longer found."
        )
