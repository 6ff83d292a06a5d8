"""`byway semantic`."""

import sys

import click

from byway.cli.context import emit, json_option, pass_desk
from byway.cli.messages import warn
from byway.core.text import plural, printable
from byway.inbox.desk import Desk
from byway.inbox.memory import model_files
from byway.project.options.memory import SEMANTIC


@click.command()
@click.option("--again", is_flag=True, help="Download the model even if it is there.")
@json_option
@pass_desk
def command(desk: Desk, again: bool, as_json: bool) -> None:
    """Download the model that matches items by meaning, and index the inbox with it.

    The model is all-MiniLM-L6-v2 (24 MB, from Hugging Face), and runs on this machine. It needs
    the `semantic` extra. Run this again after a large import.
    """
    model_files.require_extra()
    if fetched := again or not model_files.is_downloaded(desk.project):
        model_files.download(desk.project, again=again)
    from byway.inbox.memory import embedder, semantic

    folder = model_files.folder(desk.project)
    embedder.load(folder)
    waiting = semantic.count_waiting(desk)
    hidden = not (waiting and sys.stderr.isatty())
    with click.progressbar(length=waiting, label="Indexing", file=sys.stderr, hidden=hidden) as bar:
        indexed = semantic.index_all(desk, bar.update)
    if not desk.project.settings.get_or_default(SEMANTIC):
        warn(f"The setting {SEMANTIC.name} is off, so filings will not use the model.")
    emit(
        as_json,
        {"folder": str(folder), "downloaded": fetched, "indexed": indexed},
        f"The model is in {printable(str(folder))}. Indexed {plural(indexed, 'item')}.",
    )
