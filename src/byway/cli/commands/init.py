"""`byway init`."""

import json

import click

from byway.cli import setup
from byway.cli.context import emit_json, invocation, json_option
from byway.core.text import in_a_row, printable
from byway.hosts import table
from byway.hosts.install import plan
from byway.hosts.install.entries import mcp_server
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import SKILLS
from byway.project.project import Project


@click.command()
@click.option("--global", "everywhere", is_flag=True, help="For every project, present and future.")
@setup.host_option
@setup.yes_option
@setup.dry_run_option
@json_option
def command(
    everywhere: bool, hosts: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Connect your coding agents to this project's inbox, or with --global to every project's.

    It adds the MCP server, hooks, skills and permission to file, and keeps all other settings.
    `byway uninstall` takes them out again.
    """
    project = Project.find(".") if everywhere else invocation().desk().project
    chosen = [host for host in table.installers(project, hosts) if hosts or host.is_found()]
    steps = plan.plan_install(chosen, everywhere)
    cautions = [caution for host in chosen for caution in host.cautions()]
    setup.put_to_person(steps, cautions, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        steps = plan.install(project, chosen, everywhere)
    snippet = {"mcpServers": {"byway": mcp_server()}}
    notes = [note for host in chosen for note in host.next_steps()]
    notes += dict.fromkeys(_left_to_person(step) for step in steps if step.by_hand)
    if as_json:
        names, rows = [host.name for host in chosen], setup.as_rows(steps)
        emit_json({"hosts": names, "changes": rows, "notes": notes + cautions, "mcp": snippet})
    elif dry_run:
        click.echo("Nothing was changed.")
    else:
        click.echo(_outcome(chosen, steps, everywhere))
        click.echo("".join(f"- {printable(note, code=True)}\n" for note in notes))
        click.echo(f"For other MCP clients, started in the project:\n  {json.dumps(snippet)}")


def _left_to_person(step: plan.Step) -> str:
    path = step.target.path
    if step.target.part == "skills":
        return f"{path.parent.parent} is read-only. Add the skills yourself, from {SKILLS}."
    return f"{path} is read-only. Merge this into it yourself:\n\n{step.target.add('')}"


def _outcome(hosts: list[Installer], steps: list[plan.Step], everywhere: bool) -> str:
    if not hosts:
        looked_for = in_a_row(list(setup.TITLES.values()), "nor")
        return f"Found neither {looked_for}. Name one with --host to set it up anyway."
    names = in_a_row([host.title for host in hosts])
    names += " for every project" if everywhere else ""
    if any(step.by_hand for step in steps):
        return f"\nSet up {names}, except what is read-only. Add that, then restart open sessions."
    if setup.writes(steps):
        return f"\nSet up {names}. Restart open sessions."
    return f"Already set up: {names}."
