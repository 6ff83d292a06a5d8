"""`byway uninstall`."""

import click

from byway.cli import setup
from byway.cli.context import emit_json, json_option, pass_project
from byway.core.text import printable
from byway.hosts import table
from byway.hosts.install import plan
from byway.project.project import Project
from byway.store.local import spool


@click.command()
@setup.host_option
@setup.yes_option
@setup.dry_run_option
@json_option
@pass_project
def command(
    project: Project, hosts: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Undo `byway init` for this project. The inbox itself is kept.

    A file is restored byte for byte, or loses only Byway's entries if it was edited since.
    """
    chosen = table.installers(project, hosts)
    steps = plan.plan_uninstall(project, chosen)
    setup.put_to_person(steps, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        steps = plan.uninstall(project, chosen)
        if not hosts:
            plan.remove_unused_home(project)
            spool.remove_empty_folders(project)
    if as_json:
        emit_json({"changes": setup.as_rows(steps)})
    elif dry_run or not any(step.changes for step in steps):
        click.echo("Nothing was changed.")
    else:
        click.echo("\nRemoved. Restart open sessions.")
        if project.home.exists():
            click.echo(f"The inbox is kept. Its local files are in {printable(str(project.home))}.")
