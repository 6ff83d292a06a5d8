"""`byway uninstall`."""

import click

from byway.cli import setup
from byway.cli.context import emit_json, json_option, pass_project
from byway.core.text import printable
from byway.hosts import table
from byway.hosts.install import plan
from byway.project.project import Project
from byway.store.local import spool

_ENDS_GLOBAL = "This undoes `byway init --global`, for every project."
_GLOBAL_STAYS = "This project is still connected, as all are. To end that: byway uninstall --global"


@click.command()
@click.option("--global", "everywhere", is_flag=True, help="Undo `init --global`.")
@setup.host_option
@setup.yes_option
@setup.dry_run_option
@json_option
@pass_project
def command(
    project: Project,
    everywhere: bool,
    hosts: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Undo `byway init` for this project, or else `init --global`. Every inbox is kept.

    A file is restored byte for byte, or loses only Byway's entries if it was edited since.
    """
    chosen = table.installers(project, hosts)
    is_global = any(plan.is_set_up(host, everywhere=True) for host in chosen)
    if is_global and not everywhere:
        everywhere = not any(plan.is_set_up(host, everywhere=False) for host in chosen)
    steps = plan.plan_uninstall(project, chosen, everywhere)
    notes = [_ENDS_GLOBAL if everywhere else _GLOBAL_STAYS] if is_global else []
    notes += [
        f"{printable(str(step.target.path))} is read-only. Remove Byway's part yourself."
        for step in steps
        if step.by_hand
    ]
    setup.put_to_person(steps, notes, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        steps = plan.uninstall(project, chosen, everywhere)
        if not (hosts or everywhere):
            plan.remove_unused_home(project)
            spool.remove_empty_folders(project)
    if as_json:
        emit_json({"changes": setup.as_rows(steps), "global": everywhere, "notes": notes})
    elif dry_run or not setup.writes(steps):
        click.echo("Nothing was changed.")
    else:
        click.echo("\nRemoved. Restart open sessions.")
        if project.home.exists():
            click.echo(f"The inbox is kept. Its local files are in {printable(str(project.home))}.")
