"""What `init` and `uninstall` share: their options, and showing a plan before it is carried out."""

from collections.abc import Iterable
from typing import Any

import click

from byway.cli.console import confirm, is_interactive
from byway.cli.messages import colour
from byway.core.errors import NeedsConfirmation
from byway.core.text import printable
from byway.hosts.install.plan import Step
from byway.hosts.table import HOSTS

TITLES = {host.name: host.title for host in HOSTS if host.installer()}
host_option = click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(list(TITLES), case_sensitive=False),
    help="Only this host.",
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the diffs and change nothing.")
_COLOURS = {"create": "green", "edit": "yellow", "delete": "red", "skip": "yellow"}


def _show(steps: list[Step], *, diffs: bool, err: bool) -> None:
    for host, name in TITLES.items():
        shown = [step for step in steps if step.host == host and (step.changes or step.note)]
        if shown:
            click.echo(click.style(name, bold=True), err=err, color=colour())
        for step in shown:
            verb = click.style(f"{step.verb:<6}", fg=_COLOURS.get(step.verb, "bright_black"))
            path = printable(str(step.target.path), code=True)
            click.echo(f"  {verb} {path}", err=err, color=colour())
            if step.note or step.target.part != "skills":  # A skill's path says it all.
                click.echo(f"         {printable(step.note or step.target.summary)}", err=err)
            if diffs and step.changes and step.target.part != "skills":
                click.echo(printable(step.diff(), code=True), err=err)


def put_to_person(
    steps: list[Step], cautions: Iterable[str] = (), *, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Show the plan. Unless it is a dry run, raise if they do not agree to it."""
    if not (as_json and (yes or dry_run)):
        _show(steps, diffs=dry_run, err=as_json)
        for caution in cautions:
            click.echo(click.style(caution, fg="yellow"), err=as_json, color=colour())
    if yes or dry_run or not writes(steps) or confirm("Make these changes?"):
        return
    remedy = "" if is_interactive() else "Run it again with --yes to make these changes."
    raise NeedsConfirmation("Nothing was changed.", remedy)


def writes(steps: list[Step]) -> bool:
    return any(step.changes and not step.by_hand for step in steps)


def as_rows(steps: list[Step]) -> list[dict[str, Any]]:
    return [
        {
            "host": step.host,
            "path": str(step.target.path),
            "change": step.verb,
            "what": step.note or step.target.summary,
        }
        for step in steps
        if step.changes or step.note
    ]
