"""`byway scaffold`."""

import click

from byway.cli.context import emit, json_option, pass_project
from byway.core.text import one_line
from byway.documents.context_files import SCAFFOLD_FOLDERS
from byway.project.project import Project


@click.group()
def command() -> None:
    """Keep agents' context as linked pages, loaded when needed."""


@command.command()
@click.option("--folder", type=click.Choice(SCAFFOLD_FOLDERS), help="Where to put it. [.cai]")
@json_option
@pass_project
def init(project: Project, folder: str | None, as_json: bool) -> None:
    """Create a router, five context pages and a pattern index."""
    from byway.detectors.scaffolding import init_scaffold

    files = init_scaffold(project, folder)
    wrote = [f"Wrote {one_line(path)}" for path in files]
    hint = "Next: fill in the pages, or ask your agent to. `byway check` keeps them true."
    emit(as_json, {"files": files}, *wrote, hint if files else "The scaffold is already there.")
