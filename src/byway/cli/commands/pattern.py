"""`byway pattern`."""

import click

from byway.cli.context import emit, json_option, pass_project
from byway.core.text import one_line
from byway.project.project import Project


@click.group()
def command() -> None:
    """Write down how a recurring task is done."""


@command.command()
@click.argument("name")
@click.option("--description", help="When an agent should use it.")
@json_option
@pass_project
def add(project: Project, name: str, description: str | None, as_json: bool) -> None:
    """Create a pattern and list it in the index. Without a scaffold, create a skill."""
    from byway.detectors.scaffolding import create_pattern

    files = create_pattern(project, name, description)
    emit(as_json, {"files": files}, "\n".join(f"Wrote {one_line(path)}" for path in files))
