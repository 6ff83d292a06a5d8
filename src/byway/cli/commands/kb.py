"""`byway kb`."""

from dataclasses import asdict

import click

from byway.cli.architect.prompts import read_file
from byway.cli.context import emit, json_option, pass_desk, pass_project
from byway.cli.messages import warn
from byway.core.text import one_line
from byway.decisions import knowledge_base
from byway.inbox.desk import Desk
from byway.project.project import Project


@click.group()
def command() -> None:
    """Keep the research that decisions cite, in .kb/."""


@command.command()
@click.argument("location", metavar="TOPIC/CATEGORY/SUBJECT")
@click.argument("file", default="-")
@click.option("--replace", is_flag=True, help="Overwrite an entry of that name.")
@json_option
@pass_desk
def add(desk: Desk, location: str, file: str, replace: bool, as_json: bool) -> None:
    """File a Markdown entry and list it in the indexes."""
    added = knowledge_base.add(
        desk, location, read_file(file, knowledge_base.ENTRY_LIMIT), replace=replace
    )
    for warning in added.warnings:
        warn(warning)
    said = one_line(f"Filed {added.path}. Scores can cite #{' #'.join(added.anchors)}")
    emit(as_json, asdict(added), said)


@command.command()
@click.argument("words", nargs=-1)
@json_option
@pass_project
def search(project: Project, words: tuple[str, ...], as_json: bool) -> None:
    """Find the entries that have all of these words; with none, list every entry."""
    found = knowledge_base.search(project.root, " ".join(words))
    rows = [{"path": s.path, "title": s.title, "description": s.description} for s in found]
    lines = [one_line(f"{s.path}: {s.title}") for s in found]
    emit(as_json, rows, "\n".join(lines) or "Nothing matches.")
