"""`byway init`."""

import json

import click

from byway.cli import setup
from byway.cli.context import emit_json, json_option, pass_desk
from byway.hosts import table
from byway.hosts.install import plan
from byway.hosts.install.entries import mcp_server
from byway.hosts.install.installer import Installer
from byway.inbox.desk import Desk


@click.command()
@setup.host_option
@setup.yes_option
@setup.dry_run_option
@json_option
@pass_desk
def command(desk: Desk, hosts: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Connect your coding agents to this project's inbox.

    It adds the MCP server, hooks, skills and permission to file, and keeps all other settings.
    `byway uninstall` takes them out again.
    """
    project = desk.project
    chosen = [host for host in table.installers(project, hosts) if hosts or host.is_found()]
    steps = plan.plan_install(chosen)
    cautions = [caution for host in chosen for caution in host.cautions()]
    setup.put_to_person(steps, cautions, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        steps = plan.install(project, chosen)
    snippet = {"mcpServers": {"byway": mcp_server()}}
    notes = [note for host in chosen for note in host.next_steps()]
    if as_json:
        names, rows = [host.name for host in chosen], setup.as_rows(steps)
        emit_json({"hosts": names, "changes": rows, "notes": notes + cautions, "mcp": snippet})
    elif dry_run:
        click.echo("Nothing was changed.")
    else:
        click.echo(_outcome(chosen, changed=any(step.changes for step in steps)))
        click.echo("".join(f"- {note}\n" for note in notes))
        click.echo(f"For other MCP clients, started in the project:\n  {json.dumps(snippet)}")


def _outcome(hosts: list[Installer], changed: bool) -> str:
    if not hosts:
        looked_for = " nor ".join(setup.TITLES.values())
        return f"Found neither {looked_for}. Name one with --host to set it up anyway."
    names = " and ".join(host.title for host in hosts)
    return f"\nSet up {names}. Restart open sessions." if changed else f"Already set up: {names}."
