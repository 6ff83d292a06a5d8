"""`byway ingest`."""

import shlex
from collections import Counter

import click

from byway.cli.adding import read_input
from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.messages import warn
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
    """File the findings in SARIF, JUnit XML or a linter's or validator's output.

    A rerun updates its items, and closes those that are gone.

    \b
      ruff check --output-format sarif | byway ingest -
    """
    texts = [("The input" if name == "-" else name, read_input(name)) for name in files]
    synced = ingest(desk, texts, source, partial=partial)
    outcomes = Counter(record["outcome"] for record in synced.filed)
    if empty := [name for name, text in texts if not text.strip()]:
        named = f" --source {shlex.quote(source)}" if source else " [--source TOOL]"
        warn(
            f"{empty[0]} is empty, as it would be after a crash, so it closed nothing. To report "
            f"a clean run of a tool that prints nothing: echo ok | byway ingest -{named}"
        )
    for tool in () if len(empty) == len(texts) else synced.unfinished:
        warn(f"The run of {tool} failed, so its report may lack findings. It closed nothing.")
    if synced.elsewhere:
        kept = plural(len(synced.elsewhere), "finding")
        warn(f"Left open: {kept} from another branch, until a report there drops them too.")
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
