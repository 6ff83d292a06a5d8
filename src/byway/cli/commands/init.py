"""`byway init`."""

import json

import click

from byway.cli import setup
from byway.cli.context import emit_json, json_option, pass_desk
from byway.hosts.claude import install
from byway.hosts.events import CLAUDE, CODEX
from byway.hosts.install import plan
from byway.hosts.install.programs import mcp_server
from byway.inbox.desk import Desk
from byway.project.project import Project


@click.command()
@setup.host_option
@setup.yes_option
@setup.dry_run_option
@json_option
@pass_desk
def command(desk: Desk, hosts: tuple[str, ...], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Connect Claude Code and Codex to this project's inbox.

    It adds the MCP server, hooks, skills and permission to file, and keeps all other settings.
    `byway uninstall` takes them out again.
    """
    project = desk.project
    chosen = list(dict.fromkeys(hosts)) or plan.hosts_found(project)
    steps = plan.plan_install(project, chosen)
    cautions = list(install.cautions(project)) if CLAUDE in chosen else []
    setup.put_to_person(steps, cautions, yes=yes, dry_run=dry_run, as_json=as_json)
    if not dry_run:
        steps = plan.install(project, chosen)
    snippet, notes = {"mcpServers": {"byway": mcp_server()}}, _next_steps(project, chosen)
    if as_json:
        notes += cautions
        emit_json(
            {"hosts": chosen, "changes": setup.as_rows(steps), "notes": notes, "mcp": snippet}
        )
    elif dry_run:
        click.echo("Nothing was changed.")
    else:
        click.echo(_outcome(chosen, changed=any(step.changes for step in steps)))
        click.echo("".join(f"- {note}\n" for note in notes))
        click.echo(f"For other MCP clients, started in the project:\n  {json.dumps(snippet)}")


def _outcome(hosts: list[str], changed: bool) -> str:
    names = " and ".join(plan.HOST_NAMES[host] for host in hosts)
    if not hosts:
        return "Found neither Claude Code nor Codex. Name one with --host to set it up anyway."
    return f"\nSet up {names}. Restart open sessions." if changed else f"Already set up: {names}."


def _next_steps(project: Project, hosts: list[str]) -> list[str]:
    notes = []
    if CODEX in hosts:
        notes.append("Codex skips hooks until you trust them: type /hooks there.")
    if CLAUDE in hosts and install.has_other_status_line(project):
        notes.append("Your status line was kept. Add `byway statusline` to it for the count.")
    return notes
